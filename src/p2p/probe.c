/* p2p/probe.c: looking at a message before receiving it, and receiving one that was set aside. */
#include "base/status.h"
#include "object/errhandler.h"
#include "p2p/protocol.h"

static dn_message from_nobody;

static DN_CONSTRUCTOR void predefine_message(void)
{
    dn_handle_predefine(&from_nobody.object, DN_KIND_MESSAGE, (uintptr_t)MPI_MESSAGE_NO_PROC);
}

typedef enum { NOT_FOUND, FOUND, FOUND_AGAIN } finding;

/* With `taken`, the message is removed from matching. */
static finding find(dn_envelope envelope, dn_message **taken, MPI_Status *status)
{
    dn_vci *vci = dn_vci_of(envelope.context);
    dn_vci_enter(vci);
    dn_filing *filing = dn_unexpected_find(&vci->matcher, envelope);
    finding result = NOT_FOUND;
    if (filing) {
        dn_message *message = dn_container_of(filing, dn_message, filing);
        result = message->was_probed && !taken ? FOUND_AGAIN : FOUND;
        message->was_probed = true;
        dn_envelope actual = filing->entries[0].envelope;
        dn_status_set(status, actual.source, actual.tag, (dn_count)message->size);
        if (taken) {
            dn_incoming_remove(vci, message);
            *taken = message;
        }
    } else {
        vci->sought = envelope;
    }
    dn_lock_release(&vci->lock);
    return result;
}

dn_message *dn_message_take(dn_envelope envelope, MPI_Status *status)
{
    dn_message *message = NULL;
    find(envelope, &message, status);
    return message;
}

size_t dn_messages_list(size_t room, dn_envelope envelopes[])
{
    size_t count = 0;
    dn_vcis_each (vci, dn_open_vcis) {
        dn_lock_acquire(&vci->lock);
        for (dn_list_link *link = vci->matcher.arrivals.first; link && count < room; link = link->next)
            envelopes[count++] = dn_container_of(link, dn_filing, arrival)->entries[0].envelope;
        dn_lock_release(&vci->lock);
    }
    return count;
}

static bool find_or_poll(dn_envelope envelope, dn_message **taken, MPI_Status *status)
{
    /* A round may end at the message that completes the last receive, just before the one that is sought. */
    enum { MOST_ROUNDS = 2 };
    /* A message that is only looked at stays. A loop that finds it again and again waits for something else.
     */
    if (find(envelope, taken, status) == FOUND) {
        dn_sources_flush();
        return true;
    }
    for (int round = 1;; round++) {
        bool moved = dn_progress_poll(), is_found = find(envelope, taken, status);
        if (is_found || !moved || round == MOST_ROUNDS)
            return is_found;
    }
}

int dn_probe(int rank, int tag, dn_comm *comm, int *flag, dn_message **message, MPI_Status *status)
{
    dn_envelope envelope = dn_envelope_from(comm, rank, tag);
    bool found = true;
    if (rank == MPI_PROC_NULL)
        dn_status_set(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    else if (flag)
        found = find_or_poll(envelope, message, status);
    else
        dn_try(dn_wait_for(dn_reason_on(comm, dn_reason_sender(envelope)), find(envelope, message, status)));

    if (flag)
        *flag = found;
    if (message && rank == MPI_PROC_NULL) {
        *message = &from_nobody;
    } else if (message && found) {
        dn_object_init(&(*message)->object);
        (*message)->comm = dn_comm_retain(comm);
    }
    return MPI_SUCCESS;
}

void dn_message_receive_start(dn_request *request, const dn_buffer *data, dn_message *message)
{
    dn_request_reset(request);
    request->buffer = *data;
    request->entry.envelope = message->filing.entries[0].envelope;
    dn_vci *vci = dn_request_vci(request);
    dn_vci_enter(vci);
    dn_incoming_claim(vci, request, message);
    dn_lock_release(&vci->lock);
}

int dn_message_ireceive(const dn_buffer *data, dn_message **place, dn_request **request)
{
    dn_message *message = *place;
    dn_request *receive;
    if (message == &from_nobody) {
        receive = dn_request_new(&dn_single_receive, NULL);
        dn_status_set(&receive->status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
        dn_request_complete(receive);
    } else {
        receive = dn_request_new_on(&dn_single_receive, message->comm);
        dn_comm_release(message->comm);
        dn_handle_retire(&message->object);
        dn_type_retain(data->type);
        dn_message_receive_start(receive, data, message);
    }
    *place = NULL;
    *request = receive;
    return MPI_SUCCESS;
}

int dn_message_receive(const dn_buffer *data, dn_message **place, MPI_Status *status)
{
    dn_request *receive;
    dn_try(dn_message_ireceive(data, place, &receive));
    return dn_wait(&receive, status);
}
