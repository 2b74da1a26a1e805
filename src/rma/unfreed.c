#include "rma/unfreed.h"

#include "base/memory.h"
#include "coll/coll.h"
#include "rma/epoch.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static dn_list unfreed;

void dn_unfreed_windows_add(dn_window *window)
{
    pthread_mutex_lock(&mutex);
    dn_list_append(&unfreed, &window->unfreed);
    window->is_listed = true;
    pthread_mutex_unlock(&mutex);
}

void dn_unfreed_windows_remove(dn_window *window)
{
    pthread_mutex_lock(&mutex);
    if (window->is_listed)
        dn_list_remove(&unfreed, &window->unfreed);
    window->is_listed = false;
    pthread_mutex_unlock(&mutex);
}

/* Gives how many it has moved. */
static int take_windows(const dn_session *session, dn_list *taken)
{
    int count = 0;
    pthread_mutex_lock(&mutex);
    dn_list_each (link, &unfreed) {
        dn_window *window = dn_container_of(link, dn_window, unfreed);
        if (window->comm->session != session)
            continue;
        dn_list_remove(&unfreed, link);
        window->is_listed = false;
        dn_list_append(taken, link);
        count++;
    }
    pthread_mutex_unlock(&mutex);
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

static int first_error(int earlier, int later)
{
    return earlier ? earlier : later;
}

/* The barriers run side by side, since threads may have made the windows in another order on each rank. */
int dn_unfreed_windows_finish(const dn_session *session)
{
    dn_list windows = {0};
    int count = take_windows(session, &windows), error = MPI_SUCCESS;
    if (count == 0)
        return MPI_SUCCESS;
    dn_request **barriers = dn_new(dn_request *, count), **next = barriers;
    dn_list_each (link, &windows) {
        dn_window *window = dn_container_of(link, dn_window, unfreed);
        error = first_error(error, dn_epoch_release_all(window));
        error = first_error(error, start_barrier(window, next++));
    }
    error = first_error(error, dn_wait_all(count, barriers, MPI_STATUSES_IGNORE));
    free(barriers);
    return error;
}
