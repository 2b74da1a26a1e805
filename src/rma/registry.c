#include "rma/registry.h"

#include "base/memory.h"
#include "coll/coll.h"
#include "comm/mapping_cache.h"
#include "rma/command.h"
#include "rma/epoch.h"
#include "rma/server.h"

static dn_map windows; /* by context */
static struct {
    dn_context context;
    dn_name name;
    dn_target *target;
} latest_sender;        /* commands come in runs */
static dn_list unfreed; /* those that no finalizing has dealt with, oldest first */

void dn_registry_add(dn_window *window)
{
    dn_am_lock();
    dn_map_add(&windows, &window->entry, window->comm->context);
    dn_list_append(&unfreed, &window->unfreed);
    dn_am_unlock();
}

void dn_registry_remove(dn_window *window)
{
    dn_am_lock();
    if (dn_registry_find(window->comm->context)) {
        latest_sender.target = NULL;
        dn_map_remove(&windows, &window->entry);
        if (!window->is_finalized)
            dn_list_remove(&unfreed, &window->unfreed);
    }
    dn_am_unlock();
}

dn_window *dn_registry_find(dn_context context)
{
    dn_map_entry *entry = dn_map_find(&windows, context);
    return entry ? dn_container_of(entry, dn_window, entry) : NULL;
}

dn_target *dn_registry_find_sender(dn_context context, dn_name name)
{
    if (dn_likely(latest_sender.target && latest_sender.context == context && latest_sender.name == name))
        return latest_sender.target;
    dn_window *window = dn_registry_find(context);
    int rank = window ? dn_group_rank_of(window->comm->group, name) : MPI_UNDEFINED;
    latest_sender.context = context;
    latest_sender.name = name;
    return latest_sender.target = rank == MPI_UNDEFINED ? NULL : dn_window_target(window, rank);
}

/* Gives how many it has moved. */
static int take_windows(const dn_session *session, dn_list *taken)
{
    int count = 0;
    dn_am_lock();
    dn_list_each (link, &unfreed) {
        dn_window *window = dn_container_of(link, dn_window, unfreed);
        if (window->comm->session != session)
            continue;
        dn_list_remove(&unfreed, link);
        window->is_finalized = true;
        dn_list_append(taken, link);
        count++;
    }
    dn_am_unlock();
    return count;
}

/* In a context of its own, or it would pair up with a fence that this rank has left out. */
static int start_barrier(dn_window *window, dn_request **request)
{
    dn_comm *comm = dn_comm_alias(window->comm, dn_context_derive(window->comm->context, 0));
    dn_scope_set_name(&comm->scope, "a window that was never freed");
    int error = dn_barrier(comm, dn_nonblocking(request));
    dn_comm_release(comm);
    return error;
}

/* The barriers run side by side, since threads may have made the windows in another order on each rank. */
int dn_unfreed_windows_finish(const dn_session *session)
{
    dn_mapping_cache_clear();
    dn_list taken = {0};
    int count = take_windows(session, &taken), error = MPI_SUCCESS;
    if (count == 0)
        return MPI_SUCCESS;
    dn_request **barriers = dn_new(dn_request *, count), **next = barriers;
    dn_list_each (link, &taken) {
        dn_window *window = dn_container_of(link, dn_window, unfreed);
        error = dn_first_error(error, dn_epoch_end(window));
        error = dn_first_error(error, start_barrier(window, next++));
    }
    error = dn_first_error(error, dn_wait_all(count, barriers, MPI_STATUSES_IGNORE));
    dn_list_each (link, &taken)
        error = dn_first_error(error, dn_server_await_idle(dn_container_of(link, dn_window, unfreed)));
    free(barriers);
    return error;
}
