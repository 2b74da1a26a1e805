/* p2p/send.c: the sending side of point-to-point messages. */
#include "p2p/buffered.h"
#include "p2p/fast_path.h"

DN_INLINE bool send_now(const dn_buffer *data, dn_peer *peer, dn_envelope envelope)
{
    dn_endpoint *endpoint = dn_endpoint_to(peer, dn_context_vci(envelope.context));
    return dn_likely(dn_buffer_is_plain(data) && !dn_observer.wants_signature &&
                     dn_send_fast(dn_buffer_start(data), dn_buffer_size(data), endpoint, envelope)) ||
           dn_outgoing_eager(data, endpoint, envelope, DN_EAGER_LIMIT);
}

bool dn_send_now(const dn_buffer *data, dn_peer *peer, dn_envelope envelope)
{
    dn_vci *vci = dn_vci_of(envelope.context);
    dn_lock_acquire(&vci->lock);
    bool sent = send_now(data, peer, envelope);
    dn_lock_release(&vci->lock);
    return sent;
}

bool dn_send_now_to_spare_copy(const dn_buffer *data, dn_peer *peer, dn_envelope envelope)
{
    if (dn_buffer_size(data) <= DN_EAGER_LIMIT)
        return dn_send_now(data, peer, envelope);
    dn_vci *vci = dn_vci_of(envelope.context);
    dn_lock_acquire(&vci->lock);
    dn_endpoint *endpoint = dn_endpoint_to(peer, vci->number);
    bool sent = dn_outgoing_eager(data, endpoint, envelope, endpoint->largest_packet);
    dn_lock_release(&vci->lock);
    return sent;
}

static void describe(dn_request *send, dn_send_mode mode, const dn_buffer *data, dn_peer *peer,
                     dn_envelope envelope)
{
    send->mode = (uint8_t)mode;
    send->buffer = *data;
    send->peer = peer;
    send->entry.envelope = envelope;
}

/* The envelope is the send's own. Read back from there, its fields would first have to leave the store
 * buffer, behind the packet before. */
static void launch(dn_request *send, dn_envelope envelope)
{
    dn_vci *vci = dn_vci_of(envelope.context);
    dn_vci_enter(vci);
    if (send->mode == DN_STANDARD && !dn_observer.wants_signature &&
        send_now(&send->buffer, send->peer, envelope))
        dn_request_complete(send);
    else
        dn_outgoing_message(send);
    dn_lock_release(&vci->lock);
}

void dn_send_start_in_mode(dn_request *request, dn_send_mode mode, const dn_buffer *data, dn_peer *peer,
                           dn_envelope envelope)
{
    dn_request_reset(request);
    describe(request, mode, data, peer, envelope);
    launch(request, envelope);
}

void dn_send_start(dn_request *request, const dn_buffer *data, dn_peer *peer, dn_envelope envelope)
{
    dn_send_start_in_mode(request, DN_STANDARD, data, peer, envelope);
}

DN_COLD dn_wait_reason dn_send_reason(const dn_request *send)
{
    return (dn_wait_reason){DN_REASON_RECEIVER, send->entry.envelope, send->peer,
                            .bytes = dn_buffer_size(&send->buffer)};
}

int dn_send_await(dn_request *send, dn_comm *comm)
{
    int code = dn_wait_for(dn_reason_on(comm, dn_send_reason(send)), dn_request_is_complete(send));
    if (dn_unlikely(code != MPI_SUCCESS))
        dn_request_give_up(send, code);
    return code;
}

static DN_NOINLINE int send_and_wait(dn_send_mode mode, const dn_buffer *data, dn_peer *peer,
                                     dn_envelope envelope, dn_comm *comm)
{
    dn_request send;
    dn_send_start_in_mode(&send, mode, data, peer, envelope);
    return dn_send_await(&send, comm);
}

int dn_send(const dn_buffer *data, int rank, int tag, dn_comm *comm)
{
    if (dn_unlikely(rank == MPI_PROC_NULL))
        return MPI_SUCCESS;
    dn_peer *peer = dn_comm_peer(comm, rank);
    dn_envelope envelope = dn_envelope_from(comm, comm->rank, tag);
    if (!dn_send_now(data, peer, envelope))
        dn_try(send_and_wait(DN_STANDARD, data, peer, envelope, comm));
    dn_progress_between_sends();
    return MPI_SUCCESS;
}

int dn_send_in_mode(dn_send_mode mode, const dn_buffer *data, int rank, int tag, dn_comm *comm)
{
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    dn_peer *peer = dn_comm_peer(comm, rank);
    dn_envelope envelope = dn_envelope_from(comm, comm->rank, tag);
    return mode == DN_BUFFERED ? dn_send_buffered(data, peer, envelope, comm)
                               : send_and_wait(mode, data, peer, envelope, comm);
}

static int start(dn_request *send)
{
    if (send->peer && send->mode != DN_BUFFERED) {
        launch(send, send->entry.envelope);
        return MPI_SUCCESS;
    }
    if (send->peer)
        dn_try(dn_send_buffered(&send->buffer, send->peer, send->entry.envelope,
                                dn_container_of(send->scope, dn_comm, scope)));
    dn_request_complete(send);
    return MPI_SUCCESS;
}

static int start_again(dn_request *send)
{
    dn_buffer_await_program(&send->buffer);
    return start(send);
}

static dn_wait_reason reason(const dn_request *send)
{
    return dn_reason_on(dn_container_of(send->scope, dn_comm, scope), dn_send_reason(send));
}

const dn_request_kind dn_single_send = {.cancel = dn_send_cancel, .reason = reason};
const dn_request_kind dn_persistent_send = {.start = start_again, .cancel = dn_send_cancel, .reason = reason};

static dn_request *new_send(const dn_request_kind *kind, dn_send_mode mode, const dn_buffer *data, int rank,
                            int tag, dn_comm *comm)
{
    dn_request *send = dn_request_new_on(kind, comm);
    describe(send, mode, data, rank == MPI_PROC_NULL ? NULL : dn_comm_peer(comm, rank),
             dn_envelope_from(comm, comm->rank, tag));
    dn_type_retain(data->type);
    return send;
}

DN_INLINE dn_request *send_at_once(const dn_buffer *data, int rank, int tag, dn_comm *comm)
{
    dn_request *send = NULL;
    dn_vci *vci = dn_vci_of(comm->context);
    dn_lock_acquire(&vci->lock);
    if (send_now(data, dn_comm_peer(comm, rank), dn_envelope_from(comm, comm->rank, tag)))
        send = dn_send_note_done(dn_request_take(vci, &dn_single_send));
    dn_lock_release(&vci->lock);
    return send;
}

int dn_isend(dn_send_mode mode, const dn_buffer *data, int rank, int tag, dn_comm *comm, dn_request **request)
{
    if (dn_likely(mode == DN_STANDARD && rank != MPI_PROC_NULL && !dn_observer.wants_signature &&
                  (*request = send_at_once(data, rank, tag, comm))))
        return MPI_SUCCESS;
    dn_request *send = new_send(&dn_single_send, mode, data, rank, tag, comm);
    int code = start(send);
    if (code == MPI_SUCCESS)
        *request = send;
    else
        dn_request_destroy(send);
    return code;
}

int dn_send_init(dn_send_mode mode, const dn_buffer *data, int rank, int tag, dn_comm *comm,
                 dn_request **request)
{
    *request = new_send(&dn_persistent_send, mode, data, rank, tag, comm);
    return MPI_SUCCESS;
}
