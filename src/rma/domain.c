#include "rma/domain.h"

#include "base/memory.h"
#include "coll/coll.h"
#include "coll/state.h"
#include "comm/create.h"
#include "memory/huge_pages.h"
#include "op/op.h"
#include "rma/window.h"

#include <unistd.h>

/* Up to this size a file is mapped whole. A larger one costs a descriptor, but only the address space of the
 * parts in use. So 1,024 descriptors, the usual limit, last for 64 GiB of windows. */
#define LARGEST_MAPPED_WHOLE (64 * DN_MiB)

static size_t size_of_words(int members)
{
    return sizeof(dn_domain_words) + (size_t)members * sizeof(dn_lock_words);
}

void dn_domain_open_alone(dn_window *window)
{
    const dn_comm *comm = window->comm;
    window->domain = (dn_domain){.members = dn_group_of_range(comm->group, (dn_rank_range){comm->rank, 1, 1}),
                                 .words = dn_allocate_apart(size_of_words(1)),
                                 .number = comm->rank,
                                 .count = comm->size,
                                 .file = -1};
}

/* Lays the ranks' rooms end to end. */
static int add_up(dn_comm *node, dn_count room, dn_count *before, dn_count *total)
{
    dn_buffer sum = {total, 1, dn_type_predefined(MPI_INT64_T)};
    dn_try(dn_scan(&room, &sum, &dn_predefined_ops[DN_OP_SUM], node, DN_BLOCKING));
    *before = *total - room;
    return dn_bcast(&sum, node->size - 1, node, DN_BLOCKING);
}

static int share(dn_domain *domain, dn_comm *node, dn_count size, dn_count unit)
{
    dn_count room = domain->is_contiguous ? size : dn_round_up(size, (dn_count)domain->alignment), before,
             total;
    dn_try(add_up(node, room, &before, &total));
    size_t words = dn_round_up(size_of_words(node->size), domain->alignment), bytes = words + (size_t)total;
    dn_try(dn_comm_share_file(node, bytes, &domain->file));

    bool is_whole = domain->is_contiguous || node->size == 1 || bytes <= LARGEST_MAPPED_WHOLE;
    dn_try(dn_shared_map(domain->file, 0, is_whole ? bytes : words, domain->alignment, &domain->memory));
    if (is_whole) {
        close(domain->file);
        domain->file = -1;
    }
    domain->words = domain->memory.start;
    dn_lock_words *own = &domain->words->members[node->rank];
    own->offset = (dn_count)words + before;
    own->size = size;
    own->unit = unit;
    return MPI_SUCCESS;
}

int dn_domain_open_shared(dn_window *window, dn_count unit, size_t alignment, bool contiguous)
{
    const dn_placement *placement = dn_comm_placement(window->comm);
    dn_comm *node = dn_comm_on_this_node(window->comm);
    window->domain = (dn_domain){.members = dn_group_retain(node->group),
                                 .number = placement ? placement->own_node : 0,
                                 .count = placement ? placement->nodes : 1,
                                 .file = -1,
                                 .alignment = alignment,
                                 .is_contiguous = contiguous};
    int error = share(&window->domain, node, window->size, unit);
    dn_comm_release(node);
    return error;
}

void dn_domain_close(dn_domain *domain)
{
    if (domain->members)
        dn_group_release(domain->members);
    if (!domain->memory.start)
        free(domain->words);
    dn_shared_unmap(&domain->memory);
    if (domain->file >= 0)
        close(domain->file);
}

int dn_domain_map(const dn_domain *domain, dn_target *target)
{
    const dn_lock_words *part = target->lock_words;
    target->size = part->size;
    target->unit = part->unit;
    if (part->size == 0 && !domain->is_contiguous)
        return MPI_SUCCESS;
    if (domain->file >= 0)
        dn_try(dn_shared_map(domain->file, (size_t)part->offset, (size_t)part->size, domain->alignment,
                             &target->mapping));
    target->base = domain->file >= 0 ? target->mapping.start : (char *)domain->memory.start + part->offset;
    /* No huge page lies in two parts, since those may belong in different NUMA domains. */
    dn_huge_pages_advise(target->base, (size_t)part->size);
    return MPI_SUCCESS;
}

/* NULL if each rank is a domain. */
static const dn_placement *placement_of(const dn_window *window)
{
    return window->domain.count == window->comm->size ? NULL : dn_comm_placement(window->comm);
}

int dn_domain_of(const dn_window *window, int rank)
{
    const dn_placement *placement = placement_of(window);
    return placement ? dn_placement_node(placement, rank) : rank;
}

int dn_domain_leader(const dn_window *window, int number)
{
    const dn_placement *placement = placement_of(window);
    return placement ? dn_placement_rank(placement, number, 0) : number;
}
