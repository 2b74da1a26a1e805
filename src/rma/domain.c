#include "rma/domain.h"

#include "base/memory.h"
#include "coll/coll.h"
#include "coll/state.h"
#include "comm/create.h"
#include "memory/huge_pages.h"
#include "op/op.h"
#include "rma/window.h"

#include <string.h>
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
static int add_up(dn_comm *node, dn_count room, bool are_equal, dn_count *before, dn_count *total)
{
    *before = node->rank * room;
    *total = node->size * room;
    if (are_equal)
        return MPI_SUCCESS;
    dn_buffer sum = {total, 1, dn_type_predefined(MPI_INT64_T)};
    dn_try(dn_scan(&room, &sum, &dn_predefined_ops[DN_OP_SUM], node, DN_BLOCKING));
    *before = *total - room;
    return dn_bcast(&sum, node->size - 1, node, DN_BLOCKING);
}

static int map_new_file(dn_domain *domain, dn_comm *node, size_t words)
{
    size_t bytes = domain->shape.bytes;
    dn_try(domain->has_parts ? dn_comm_share_file(node, bytes, &domain->file)
                             : dn_comm_share_file_by_path(node, bytes, &domain->file));
    bool is_whole = domain->is_contiguous || node->size == 1 || bytes <= LARGEST_MAPPED_WHOLE;
    dn_try(
        dn_shared_map(domain->file, 0, is_whole ? bytes : words, domain->shape.alignment, &domain->memory));
    if (is_whole) {
        close(domain->file);
        domain->file = -1;
    }
    domain->words = domain->memory.start;
    if (node->rank == 0)
        domain->words->name = dn_context_fresh();
    return MPI_SUCCESS;
}

/* Programs count on a new window being zeroed, though the standard does not say that it is. */
static void clear_old_memory(dn_domain *domain, int member, dn_count offset, dn_count size)
{
    domain->words = domain->memory.start;
    if (member == 0) {
        domain->words->sharers = 0;
        domain->words->is_lent = false;
    }
    memset(&domain->words->members[member], 0, sizeof(dn_lock_words));
    memset((char *)domain->memory.start + offset, 0, (size_t)size);
}

static int share(dn_window *window, dn_comm *node)
{
    dn_domain *domain = &window->domain;
    size_t alignment = domain->shape.alignment, words = dn_round_up(size_of_words(node->size), alignment);
    dn_count size = domain->has_parts ? window->size : 0, before, total;
    dn_count room = domain->is_contiguous ? size : dn_round_up(size, (dn_count)alignment);
    dn_try(add_up(node, room, !domain->has_parts || window->common_size >= 0, &before, &total));
    dn_count offset = (dn_count)words + before;
    domain->shape.bytes = dn_mapping_cache_round(words + (size_t)total, node->size);

    dn_try(dn_mapping_cache_take(node, domain->shape, &domain->memory));
    if (domain->memory.start)
        clear_old_memory(domain, node->rank, offset, room);
    else
        dn_try(map_new_file(domain, node, words));
    domain->words->members[node->rank].offset = offset;
    return MPI_SUCCESS;
}

int dn_domain_open(dn_window *window, dn_domain_layout layout)
{
    const dn_placement *placement = dn_comm_placement(window->comm);
    dn_comm *node = dn_comm_on_this_node(window->comm);
    window->domain =
        (dn_domain){.members = dn_group_retain(node->group),
                    .number = placement ? placement->own_node : 0,
                    .count = placement ? placement->nodes : 1,
                    .file = -1,
                    .shape = {.alignment = dn_max(layout.alignment, DN_APART), .ranks = node->size},
                    .has_parts = layout.has_parts,
                    .is_contiguous = layout.is_contiguous};
    int error = MPI_SUCCESS;
    if (layout.has_parts || node->size > 1)
        error = share(window, node);
    else
        window->domain.words = dn_allocate_apart(size_of_words(1));
    dn_comm_release(node);
    return error;
}

void dn_domain_close(dn_domain *domain)
{
    if (domain->members)
        dn_group_release(domain->members);
    if (domain->memory.start)
        dn_mapping_cache_keep(domain->shape, domain->file < 0 ? domain->words->name : 0, domain->memory);
    else
        free(domain->words);
    if (domain->file >= 0)
        close(domain->file);
}

int dn_domain_map(const dn_domain *domain, dn_target *target)
{
    const dn_lock_words *part = target->lock_words;
    if (part->size == 0 && !domain->is_contiguous)
        return MPI_SUCCESS;
    if (domain->file >= 0)
        dn_try(dn_shared_map(domain->file, (size_t)part->offset, (size_t)part->size, domain->shape.alignment,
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
