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

/* Looks without pausing, for about as long as a nearby peer takes to answer. Not if another rank wants the
 * core, another thread the lock, or a tool to see the wait. */
DN_INLINE dn_reader *await_packet_eagerly(dn_vci *vci)
{
    enum { EAGER_LOOKS = 48 };
    if (dn_oversubscribed || dn_observer.paused)
        return NULL;
    for (int looks = 0; looks < EAGER_LOOKS && !dn_lock_was_wanted(&vci->lock); looks++) {
        dn_reader *reader = dn_receive_queues_next_with_packet(&vci->receive_queues);
        if (reader)
            return reader;
        dn_stop_speculating();
    }
    return NULL;
}

/* Watches the queues for a moment, with the lock held but for its pauses. Gives the reader of the first
 * packet that comes, or NULL if none does, or if other work turns up. */
DN_INLINE dn_reader *await_packet(dn_vci *vci)
{
    /* Other sources are polled only once meanwhile, so this is a microsecond or two. */
    enum { LOOKS = 48, LOOKS_BEFORE_CLOCK = 6, OVERSUBSCRIBED_LOOKS = 3 };
    dn_reader *reader = await_packet_eagerly(vci);
    if (reader)
        return reader;
    for (dn_waiter waiter = {0}; dn_vci_is_idle(vci);) {
        reader = dn_receive_queues_next_with_packet(&vci->receive_queues);
        if (reader || waiter.armed || waiter.rounds == (dn_oversubscribed ? OVERSUBSCRIBED_LOOKS : LOOKS))
            return reader;
        dn_lock_release(&vci->lock);
        if (dn_unlikely(waiter.rounds == LOOKS_BEFORE_CLOCK))
            dn_progress_beside_queues();
        dn_waiter_pause(&waiter);
        dn_lock_acquire(&vci->lock);
    }
    return NULL;
}

/* Takes over the lock. */
static DN_NOINLINE int post_and_wait(dn_vci *vci, const dn_buffer *data, dn_envelope envelope, dn_comm *comm,
                                     bool is_eager, MPI_Status *status)
{
    dn_request receive;
    dn_request_reset(&receive);
    receive.buffer = *data;
    receive.entry.envelope = envelope;
    dn_incoming_expect(vci, &receive);
    bool waits = is_eager && !vci->pending_work && !dn_request_is_complete(&receive);
    dn_reader *reader = waits ? await_packet_eagerly(vci) : NULL;
    /* A round would also look at the next slot, which is a cache miss before the program can answer. */
    if (reader && reader->next->kind == DN_EAGER && !dn_reader_is_due_for_round(reader, 0)) {
        dn_incoming_take_next(vci, reader);
        dn_vci_leave_and_tell(vci);
    } else {
        dn_lock_release(&vci->lock);
    }
    int code = dn_wait_for(dn_reason_on(comm, dn_reason_sender(envelope)), dn_request_is_complete(&receive));
    if (dn_unlikely(code != MPI_SUCCESS))
        dn_request_give_up(&receive, code);
    dn_status_set(status, receive.status.MPI_SOURCE, receive.status.MPI_TAG,
                  dn_status_bytes(&receive.status));
    return code != MPI_SUCCESS ? code : dn_request_outcome(&receive);
}

static bool may_come_by_network(const dn_comm *comm, int rank)
{
    return dn_open_sources & 1U << DN_SOURCE_NETWORK &&
           (rank == MPI_ANY_SOURCE || !dn_peer_is_local(dn_comm_peer(comm, rank)));
}

/* Aligned, since where its loop falls in a cache line moves the latency by a tenth. */
__attribute__((aligned(64))) int dn_receive(const dn_buffer *data, int rank, int tag, dn_comm *comm,
                                            MPI_Status *status)
{
    if (dn_unlikely(rank == MPI_PROC_NULL)) {
        dn_status_set(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        return MPI_SUCCESS;
    }
    dn_envelope envelope = dn_envelope_from(comm, rank, tag);
    dn_vci *vci = dn_vci_of(comm->context);
    dn_sources_flush();
    dn_vci_enter(vci);
    bool is_local = !may_come_by_network(comm, rank);
    bool may_be_direct = is_local && dn_vci_is_idle(vci) && dn_buffer_is_plain(data);
    dn_reader *reader = may_be_direct ? await_packet(vci) : NULL;
    if (!reader || !dn_receive_fast(dn_buffer_start(data), dn_buffer_size(data), DN_LARGEST_PAYLOAD, reader,
                                    envelope, status))
        return post_and_wait(vci, data, envelope, comm, is_local && !may_be_direct, status);

    bool is_round_due = dn_reader_is_due_for_round(reader, -1);
    dn_lock_release(&vci->lock);
    if (dn_unlikely(is_round_due))
        dn_progress_beside_queues();
    if (dn_open_vcis != 1U << vci->number)
        dn_progress_now_and_then();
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
    dn_buffer_await_program(&receive->buffer);
    dn_vci *vci = dn_request_vci(receive);
    dn_vci_enter(vci);
    expect(vci, receive);
    dn_lock_release(&vci->lock);
    return MPI_SUCCESS;
}

static dn_wait_reason reason(const dn_request *receive)
{
    return dn_reason_on(dn_container_of(receive->scope, dn_comm, scope), dn_receive_reason(receive));
}

const dn_request_kind dn_single_receive = {.cancel = cancel, .reason = reason};
static const dn_request_kind persistent_receive = {.start = start, .cancel = cancel, .reason = reason};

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
