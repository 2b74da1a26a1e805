/* p2p/exchange.c: a send and a receive in one call. */
#include "base/status.h"
#include "p2p/protocol.h"

typedef struct {
    dn_request send, receive;
    void *copy; /* of the outgoing data, when the incoming replaces it */
    dn_type *send_type;
    dn_request *request;
    dn_progress_hook hook;
} exchange;

static void start_send(exchange *exchange, const dn_buffer *out, bool replaced, int target, int tag,
                       dn_comm *comm)
{
    dn_envelope envelope = dn_envelope_from(comm, comm->rank, tag);
    dn_buffer data = *out;
    exchange->copy = NULL;
    if (target == MPI_PROC_NULL ||
        (replaced ? dn_send_now_to_spare_copy : dn_send_now)(out, dn_comm_peer(comm, target), envelope)) {
        dn_request_complete(&exchange->send);
        return;
    }
    if (replaced) {
        size_t size = dn_buffer_size(out);
        exchange->copy = dn_allocate(size);
        dn_pack(out, 0, exchange->copy, size);
        data = dn_bytes(exchange->copy, size);
    }
    dn_send_start(&exchange->send, &data, dn_comm_peer(comm, target), envelope);
}

int dn_exchange(const dn_buffer *out, int target, int send_tag, const dn_buffer *in, int source,
                int receive_tag, dn_comm *comm, MPI_Status *status)
{
    exchange exchange;
    start_send(&exchange, out, out == in, target, send_tag, comm);
    int code = dn_receive(in, source, receive_tag, comm, status);
    int code_of_send = dn_send_await(&exchange.send, comm);
    free(exchange.copy);
    return code_of_send != MPI_SUCCESS ? code_of_send : code;
}

static dn_hook_state advance(dn_progress_hook *hook)
{
    exchange *both = dn_container_of(hook, exchange, hook);
    if (!dn_request_is_complete(&both->send) || !dn_request_is_complete(&both->receive))
        return DN_HOOK_IDLE;
    both->request->status = both->receive.status;
    dn_request_fail(both->request, dn_request_outcome(&both->receive));
    dn_request_complete(both->request);
    return DN_HOOK_DONE;
}

static int destroy(dn_request *request)
{
    exchange *both = request->state;
    dn_type_release(both->send_type);
    dn_type_release(both->receive.buffer.type);
    free(both->copy);
    free(both);
    return MPI_SUCCESS;
}

static dn_wait_reason reason(const dn_request *request)
{
    const exchange *both = request->state;
    if (!dn_request_is_complete(&both->receive))
        return dn_receive_reason(&both->receive);
    return dn_request_is_complete(&both->send) ? (dn_wait_reason){0} : dn_send_reason(&both->send);
}

int dn_iexchange(const dn_buffer *out, int target, int send_tag, const dn_buffer *in, int source,
                 int receive_tag, dn_comm *comm, dn_request **request)
{
    static const dn_request_kind kind = {.destroy = destroy, .reason = reason};
    exchange *both = dn_new(exchange, 1);
    both->request = *request = dn_request_new(&kind, &comm->scope);
    both->request->state = both;
    both->send_type = out->type;
    dn_type_retain(out->type);
    dn_type_retain(in->type);

    start_send(both, out, out == in, target, send_tag, comm);
    if (source == MPI_PROC_NULL) {
        both->receive.buffer = *in;
        dn_status_set(&both->receive.status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        dn_request_complete(&both->receive);
    } else {
        dn_receive_start(&both->receive, in, dn_envelope_from(comm, source, receive_tag));
    }
    both->hook.advance = advance;
    dn_progress_hook_add(&both->hook);
    return MPI_SUCCESS;
}
