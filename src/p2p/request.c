/* p2p/request.c: the life of a request: the pool, errors, starting, cancelling and freeing. */
#include <pthread.h>

#include "base/status.h"
#include "object/errhandler.h"
#include "p2p/protocol.h"

enum { SMALLEST_BATCH = 32 };

/* Freed by the user, perhaps on a garbage collector's thread, which must not touch the pool. */
static _Atomic(dn_request *) abandoned;

static void abandon(dn_request *request)
{
    request->next = atomic_load(&abandoned);
    while (!atomic_compare_exchange_weak(&abandoned, &request->next, request))
        continue;
}

/* Those that a sweep has found still in flight, in a queue that is linked through `next`. */
static struct {
    dn_request *first, *last;
    size_t count;
} in_flight;
static pthread_mutex_t sweeping = PTHREAD_MUTEX_INITIALIZER;

static void put_last(dn_request *request)
{
    request->next = NULL;
    *(in_flight.count++ ? &in_flight.last->next : &in_flight.first) = request;
    in_flight.last = request;
}

/* Goes once round the queue, and destroys the requests that are complete. It stops at the first that `search`
 * wants, where the next sweep begins, and then gives true. `search` may be NULL. */
static bool sweep(dn_search *search)
{
    for (dn_request *request = atomic_exchange(&abandoned, NULL), *next; request; request = next) {
        next = request->next;
        put_last(request);
    }
    for (size_t left = in_flight.count; left > 0; left--) {
        dn_request *request = in_flight.first;
        bool is_pending = request->active && !dn_request_is_complete(request);
        if (is_pending && search &&
            search->is_wanted(search, request, dn_request_reason(request), request->scope))
            return true;
        in_flight.first = request->next;
        in_flight.count--;
        if (is_pending) {
            put_last(request);
            continue;
        }
        if (request->active)
            dn_request_strip(request);
        dn_request_send_home(request);
    }
    return false;
}

bool dn_freed_requests_search(dn_search *search)
{
    pthread_mutex_lock(&sweeping);
    bool has_found = sweep(search);
    pthread_mutex_unlock(&sweeping);
    return has_found;
}

/* Gives the number that are still in flight, or 0 if a sweep is already under way. */
static size_t try_to_sweep(void)
{
    if (pthread_mutex_trylock(&sweeping) != 0)
        return 0;
    sweep(NULL);
    size_t count = in_flight.count;
    pthread_mutex_unlock(&sweeping);
    return count;
}

void dn_requests_sweep(void)
{
    try_to_sweep();
}

void dn_requests_replenish(dn_vci *vci)
{
    dn_lock_release(&vci->lock);
    size_t pending = try_to_sweep();
    dn_lock_acquire(&vci->lock);

    /* With as many spare as are in flight, sweeps cost a constant for each request. */
    size_t spare = 0;
    for (dn_request *request = vci->spare_requests; request; request = request->next)
        spare++;
    if (spare > pending)
        return;
    for (size_t count = dn_max(pending, SMALLEST_BATCH); count > 0; count--) {
        dn_request *request = dn_new(dn_request, 1);
        dn_handle_reserve(&request->object);
        request->home = vci;
        dn_request_give_back(request);
    }
}

void dn_requests_trim(dn_vci *vci)
{
    for (dn_request *request; (request = vci->spare_requests); free(request)) {
        vci->spare_requests = request->next;
        dn_handle_unreserve(&request->object);
    }
}

static dn_request *new_request(dn_vci *vci, const dn_request_kind *kind, dn_scope *scope)
{
    dn_lock_acquire(&vci->lock);
    dn_request *request = dn_request_take(vci, kind);
    dn_lock_release(&vci->lock);
    dn_request_reset(request);
    dn_status_set(&request->status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    request->active = !kind->start;
    request->stage = DN_UNSENT;
    request->state = NULL;
    request->scope = scope;
    if (scope)
        dn_scope_retain(scope);
    return request;
}

dn_request *dn_request_new(const dn_request_kind *kind, dn_scope *scope)
{
    return new_request(dn_main_vci, kind, scope);
}

dn_request *dn_request_new_on(const dn_request_kind *kind, dn_comm *comm)
{
    return new_request(dn_vci_of(comm->context), kind, &comm->scope);
}

int dn_request_destroy(dn_request *request)
{
    int code = dn_request_strip(request);
    dn_request_send_home(request);
    return code;
}

int dn_request_discard(dn_request *request)
{
    int code = dn_request_strip(request);
    abandon(request);
    return code;
}

void dn_request_fail(dn_request *request, int code)
{
    if (request->error != MPI_SUCCESS || code == MPI_SUCCESS)
        return;
    request->error = code;
    request->detail = dn_duplicate_text(dn_error_detail());
}

int dn_request_outcome(const dn_request *request)
{
    if (dn_likely(request->error == MPI_SUCCESS))
        return MPI_SUCCESS;
    if (request->detail)
        return dn_error(request->error, "%s", request->detail);
    if (request->error == MPI_ERR_PROC_ABORTED)
        return dn_error(MPI_ERR_PROC_ABORTED, "the peer, of a connected job, has ended without finalizing");
    if (request->error == MPI_ERR_TYPE)
        return dn_error(MPI_ERR_TYPE,
                        "rank %d sent %zu bytes, which end inside an element of the receive's type",
                        request->status.MPI_SOURCE, (size_t)dn_status_bytes(&request->status));
    return dn_error(request->error, "rank %d sent %zu bytes with tag %d, but the receive has room for %zu",
                    request->status.MPI_SOURCE, request->message_size, request->status.MPI_TAG,
                    (size_t)dn_status_bytes(&request->status));
}

/* With a fatal handler, the deadlock report that follows says more than an error would. */
DN_COLD dn_wait_reason dn_reason_on(dn_comm *comm, dn_wait_reason reason)
{
    if (reason.kind == DN_REASON_SENDER && reason.envelope.source >= 0)
        reason.peer = dn_comm_peer(comm, reason.envelope.source);
    if (reason.peer && reason.peer->job != dn_this_peer->job) {
        dn_errhandler *handler = dn_scope_get_errhandler(&comm->scope);
        if (handler != &dn_errors_are_fatal && handler != &dn_errors_abort)
            reason.failure = DN_FAILS_IF_PEER_DIES;
        dn_errhandler_release(handler);
    }
    return reason;
}

int dn_request_blame(const dn_request *request, int code)
{
    if (code != MPI_SUCCESS && request->scope)
        dn_error_blame(request->scope);
    return code;
}

static int check_startable(const dn_request *request)
{
    if (!request->kind->start)
        return dn_error(MPI_ERR_REQUEST, "the request is not persistent");
    if (request->active)
        return dn_error(MPI_ERR_REQUEST, "the request is active already: wait for it before the next start");
    return MPI_SUCCESS;
}

int dn_request_start(dn_request *request)
{
    dn_try(dn_request_blame(request, check_startable(request)));
    free(request->detail);
    dn_request_reset(request);
    dn_status_set(&request->status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    request->active = true;
    int code = request->kind->start(request);
    if (code != MPI_SUCCESS)
        request->active = false;
    return dn_request_blame(request, code);
}

int dn_request_start_all(int count, dn_request **requests)
{
    for (int index = 0; index < count; index++)
        dn_try(dn_request_start(requests[index]));
    return MPI_SUCCESS;
}

int dn_request_cancel(dn_request *request)
{
    if (!request->kind->cancel)
        return dn_request_blame(request,
                                dn_error(MPI_ERR_REQUEST, "a request of this kind cannot be cancelled"));
    if (!request->active)
        return dn_request_blame(request, dn_error(MPI_ERR_REQUEST, "the request has not been started"));
    return request->kind->cancel(request); /* after which another thread may have collected it */
}

int dn_request_free(dn_request *request)
{
    if (dn_observer.collected)
        dn_observer.collected(request, false);
    if (request->active && request->kind->abandon)
        return request->kind->abandon(request);
    if (!request->active || dn_request_is_complete(request))
        return dn_request_discard(request);
    dn_handle_close(&request->object);
    abandon(request);
    return MPI_SUCCESS;
}
