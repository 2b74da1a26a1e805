#include "coll/collective.h"

static dn_hook_state advance(dn_progress_hook *hook)
{
    dn_collective *collective = dn_container_of(hook, dn_collective, hook);
    dn_hook_state state = collective->kind->advance(collective);
    /* At once, while this thread still has the error's words. */
    if (dn_unlikely(collective->error) && collective->error != collective->request->error)
        dn_request_fail(collective->request, collective->error);
    if (state == DN_HOOK_DONE)
        dn_request_complete(collective->request);
    return state;
}

static int start(dn_request *request)
{
    dn_collective *collective = request->state;
    collective->error = MPI_SUCCESS;
    collective->kind->begin(collective);
    if (advance(&collective->hook) != DN_HOOK_DONE)
        dn_progress_hook_add(&collective->hook);
    return MPI_SUCCESS;
}

static int destroy(dn_request *request)
{
    dn_collective *collective = request->state;
    collective->kind->destroy(collective);
    return MPI_SUCCESS;
}

static int abandon(dn_request *request)
{
    if (dn_request_is_complete(request))
        return dn_request_discard(request);
    return dn_error(MPI_ERR_REQUEST, "the request of a collective cannot be freed before it is complete");
}

DN_COLD dn_wait_reason dn_collective_reason(const dn_collective *collective, const dn_comm *comm)
{
    return dn_reason_collective(collective->awaited, collective->fingerprint, comm);
}

static dn_wait_reason reason(const dn_request *request)
{
    return dn_collective_reason(request->state, dn_container_of(request->scope, dn_comm, scope));
}

static const dn_request_kind nonblocking = {.destroy = destroy, .abandon = abandon, .reason = reason};
static const dn_request_kind persistent = {
    .start = start, .destroy = destroy, .abandon = abandon, .reason = reason};

void dn_collective_submit(dn_collective *collective, const dn_collective_kind *kind, dn_comm *comm,
                          dn_form form)
{
    dn_comm *owner = comm->coll.owner ? comm->coll.owner : comm;
    dn_request *request = dn_request_new(form.persistent ? &persistent : &nonblocking, &owner->scope);
    request->state = collective;
    collective->kind = kind;
    collective->request = request;
    collective->hook.advance = advance;
    *form.request = request;
    if (!form.persistent)
        start(request);
}
