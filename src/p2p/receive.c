/* p2p/receive.c: the receiving side of point-to-point messages. */
#include "p2p/fast_path.h"

static void post(dn_request *receive)
{
    dn_vci *vci = dn_request_vci(receive);
    dn_vci_enter(vci);
    dn_incoming_expect(vci, receive);
    dn_lock_release(&vci->lock);
}

void dn_receive_start(dn_request *request, const dn_buffer *data, dn_envelope envelope)
{
    dn_request_reset(request);
    request->buffer = *data;
    request->entry.envelope = envelope;
    post(request);
}

DN_COLD dn_wait_reason dn_receive_reason(const dn_request *receive)
{
    return dn_reason_sender(receive->entry.envelope);
}

static int finish(dn_request *request, MPI_Status *status)
{
    dn_wait_for(dn_receive_reason(request), dn_request_is_complete(request));
    dn_status_set(status, request->status.MPI_SOURCE, request->status.MPI_TAG,
                  dn_status_bytes(&request->status));
    return dn_request_outcome(request);
}

static DN_NOINLINE int post_and_wait(const dn_buffer *data, dn_envelope envelope, MPI_Status *status)
{
    dn_request receive;
    dn_receive_start(&receive, data, envelope);
    return finish(&receive, status);
}

typedef enum { RECEIVED, NOTHING_YET, MUST_POST } look;

/* A short message may end inside an element of a scattered buffer, which a posted receive reports. */
DN_INLINE bool surely_fits(const dn_buffer *data, size_t size)
{
    return size == dn_buffer_size(data) || (size < dn_buffer_size(data) && dn_buffer_is_contiguous(data));
}

/* While nothing else is going on, the next packet can go from its queue to the buffer without a request. */
DN_INLINE look look_in_queues(dn_vci *vci, const dn_buffer *data, dn_envelope envelope, MPI_Status *status)
{
    if (dn_unlikely(!dn_vci_is_idle(vci)))
        return MUST_POST;
    dn_reader *reader = dn_receive_queues_next_with_packet(&vci->receive_queues);
    if (!reader)
        return NOTHING_YET;
    const dn_packet *packet = reader->next;
    if (dn_unlikely(!dn_packet_is_message_for(packet, envelope) || !surely_fits(data, packet->size)))
        return MUST_POST;
    dn_status_set(status, packet->envelope.source, packet->envelope.tag, packet->size);
    dn_payload_read(data, 0, dn_reader_payload(reader), packet->size);
    dn_reader_consume(reader);
    return RECEIVED;
}

DN_INLINE int receive_from(const dn_buffer *data, dn_envelope envelope, MPI_Status *status)
{
    dn_vci *vci = dn_vci_of(envelope.context);
    for (dn_waiter waiter = {0};; dn_waiter_pause(&waiter, dn_this_doorbell)) {
        dn_lock_acquire(&vci->lock);
        look result = look_in_queues(vci, data, envelope, status);
        dn_lock_release(&vci->lock);
        if (dn_likely(result == RECEIVED)) {
            if (dn_open_vcis != 1U << vci->number)
                dn_progress_now_and_then();
            return MPI_SUCCESS;
        }
        /* A long wait is better made with a request, which can say what it needs. */
        if (result == MUST_POST || waiter.nap || dn_progress_beside(vci, &waiter))
            return post_and_wait(data, envelope, status);
    }
}

int dn_receive(const dn_buffer *data, int rank, int tag, dn_comm *comm, MPI_Status *status)
{
    if (dn_likely(rank != MPI_PROC_NULL))
        return receive_from(data, dn_envelope_from(comm, rank, tag), status);
    dn_status_set(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    return MPI_SUCCESS;
}

bool dn_receive_cancel(dn_request *request)
{
    dn_vci *vci = dn_request_vci(request);
    dn_lock_acquire(&vci->lock);
    bool unmatched = !dn_request_is_complete(request) && request->stage == DN_POSTED;
    if (unmatched) {
        dn_posted_remove(&vci->matcher, &request->entry);
        dn_status_set(&request->status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
        dn_status_set_cancelled(&request->status, true);
        dn_request_complete(request);
    }
    dn_vci_leave_and_tell(vci);
    return unmatched;
}

static int cancel(dn_request *receive)
{
    dn_receive_cancel(receive);
    return MPI_SUCCESS;
}

/* With the lock held. */
DN_INLINE void expect(dn_vci *vci, dn_request *receive)
{
    if (dn_likely(receive->entry.envelope.source != MPI_PROC_NULL)) {
        dn_incoming_expect(vci, receive);
    } else {
        dn_status_set(&receive->status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        dn_request_complete(receive);
    }
}

static int start(dn_request *receive)
{
    dn_vci *vci = dn_request_vci(receive);
    dn_vci_enter(vci);
    expect(vci, receive);
    dn_lock_release(&vci->lock);
    return MPI_SUCCESS;
}

const dn_request_kind dn_single_receive = {.cancel = cancel, .reason = dn_receive_reason};
static const dn_request_kind persistent_receive = {
    .start = start, .cancel = cancel, .reason = dn_receive_reason};

DN_INLINE void describe(dn_request *receive, const dn_buffer *data, int rank, int tag, const dn_comm *comm)
{
    receive->buffer = *data;
    receive->entry.envelope = dn_envelope_from(comm, rank, tag);
    dn_type_retain(data->type);
}

int dn_ireceive(const dn_buffer *data, int rank, int tag, dn_comm *comm, dn_request **request)
{
    dn_vci *vci = dn_vci_of(comm->context);
    dn_vci_enter(vci);
    dn_request *receive = dn_request_take(vci, &dn_single_receive);
    dn_request_reset(receive);
    receive->scope = &dn_comm_retain(comm)->scope;
    describe(receive, data, rank, tag, comm);
    expect(vci, receive);
    dn_lock_release(&vci->lock);
    *request = receive;
    return MPI_SUCCESS;
}

int dn_receive_init(const dn_buffer *data, int rank, int tag, dn_comm *comm, dn_request **request)
{
    *request = dn_request_new_on(&persistent_receive, comm);
    describe(*request, data, rank, tag, comm);
    return MPI_SUCCESS;
}
