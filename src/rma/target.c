#include "rma/target.h"

#include "base/memory.h"
#include "rma/window.h"

#include <string.h>

static dn_target *make(dn_window *window, int rank)
{
    dn_target *target = dn_new(dn_target, 1);
    target->rank = rank;
    target->window = window;
    int member = dn_group_rank_of(window->domain.members, dn_comm_peer_name(window->comm, rank));
    if (member != MPI_UNDEFINED)
        target->lock_words = &window->domain.words->members[member];
    dn_map_add(&window->targets, &target->entry, (uint64_t)rank);
    return target;
}

dn_target *dn_target_find(dn_window *window, int rank)
{
    dn_lock_acquire(&window->lock);
    dn_map_entry *entry = dn_map_find(&window->targets, (uint64_t)rank);
    dn_target *target = entry ? dn_container_of(entry, dn_target, entry) : make(window, rank);
    dn_lock_release(&window->lock);
    /* Release: a thread that finds it there also sees it filled in. */
    atomic_store_explicit(&window->recent[(unsigned)rank % DN_RECENT_TARGETS], target, memory_order_release);
    return target;
}

static void destroy(dn_map_entry *entry, void *unused)
{
    (void)unused;
    dn_target *target = dn_container_of(entry, dn_target, entry);
    dn_shared_unmap(&target->mapping);
    dn_type_cache_discard(&target->described);
    dn_type_cache_discard(&target->service.types);
    free(target);
}

void dn_targets_free(dn_window *window)
{
    dn_map_visit(&window->targets, destroy, NULL);
    dn_map_clear(&window->targets);
    memset(window->recent, 0, sizeof window->recent);
}
