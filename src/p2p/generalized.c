/* p2p/generalized.c: requests for the user's own operations. */
#include "base/memory.h"
#include "base/status.h"
#include "p2p/p2p.h"

typedef struct {
    dn_callback query, free, cancel;
    void *state;
    atomic_bool half_over; /* it has been completed or freed: whichever comes second destroys it */
} generalized;

atomic_int dn_generalized_pending;

static int passed_on(int code, const char *function)
{
    return code == MPI_SUCCESS
               ? code
               : dn_error(code, "the %s function of a generalized request returned %d", function, code);
}

static int query(dn_request *request, MPI_Status *status)
{
    generalized *own = request->state;
    MPI_Status result = {.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG};
    int code = own->query.abi->query_request(own->query.function, own->state, &result);
    if (status) {
        result.MPI_ERROR = status->MPI_ERROR;
        *status = result;
    }
    return passed_on(code, "query");
}

static int cancel(dn_request *request)
{
    generalized *own = request->state;
    return passed_on(
        own->cancel.abi->cancel_request(own->cancel.function, own->state, dn_request_is_complete(request)),
        "cancel");
}

static int destroy(dn_request *request)
{
    generalized *own = request->state;
    int code = own->free.abi->free_request(own->free.function, own->state);
    free(own);
    return passed_on(code, "free");
}

/* The handle stays valid, for MPI_Grequest_complete. */
static int abandon(dn_request *request)
{
    generalized *own = request->state;
    if (!atomic_exchange(&own->half_over, true))
        return MPI_SUCCESS;
    for (unsigned tries = 0; !dn_request_is_complete(request);) /* another thread is about to say so */
        dn_back_off(&tries);
    return dn_request_discard(request);
}

static dn_wait_reason reason(const dn_request *request)
{
    (void)request;
    return dn_reason_action(dn_this_peer, "call MPI_Grequest_complete");
}

static const dn_request_kind kind = {
    .query = query, .cancel = cancel, .destroy = destroy, .abandon = abandon, .reason = reason};

int dn_generalized_start(dn_callback query, dn_callback free, dn_callback cancel, void *state,
                         dn_request **request)
{
    generalized *own = dn_allocate(sizeof *own);
    *own = (generalized){query, free, cancel, state, false};
    *request = dn_request_new(&kind, NULL);
    (*request)->state = own;
    dn_generalized_pending++;
    return MPI_SUCCESS;
}

int dn_generalized_complete(dn_request *request)
{
    if (request->kind != &kind)
        return dn_error(MPI_ERR_REQUEST, "the request is not a generalized one");
    if (dn_request_is_complete(request))
        return dn_error(MPI_ERR_REQUEST, "the request is complete already");
    generalized *own = request->state;
    if (atomic_exchange(&own->half_over, true)) {
        dn_generalized_pending--;
        return dn_request_discard(request);
    }
    dn_request_complete(request);
    dn_generalized_pending--; /* afterwards, or a waiter would seem to have no hope */
    dn_doorbell_ring(dn_this_doorbell);
    return MPI_SUCCESS;
}
