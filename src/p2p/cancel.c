/* p2p/cancel.c: taking back a send.
 *
 * One that has left whole, or has been matched, is past cancelling and completes as usual. An RTS can be
 * withdrawn only by its receiver, or after its receiver has exited. */
#include "base/status.h"
#include "p2p/protocol.h"

void dn_cancel_forget(dn_request *send)
{
    dn_vci *vci = dn_request_vci(send);
    dn_list_remove(&vci->sends_cancelling, &send->entry.link);
    vci->pending_work--;
    send->stage = DN_MATCHED;
}

void dn_cancel_grant(dn_request *send)
{
    if (send->stage == DN_CANCELLING) {
        dn_cancel_forget(send);
        dn_rendezvous_close(send);
    }
    dn_status_set_cancelled(&send->status, true);
    dn_request_complete(send);
}

static void cancel(dn_request *send, uint32_t condition)
{
    dn_vci *vci = dn_request_vci(send);
    dn_vci_enter(vci);
    if (!dn_request_is_complete(send) && send->stage == DN_UNSENT) {
        dn_outgoing_withdraw(send);
        dn_cancel_grant(send);
    } else if (!dn_request_is_complete(send) && send->stage == DN_AWAITING_CTS) {
        dn_rts rts = {.sender = dn_this_peer->name, .send = send->request_id, .reach = condition};
        dn_outgoing_rendezvous_info(dn_request_endpoint(send), DN_CANCEL, send->entry.envelope,
                                    (dn_rendezvous_info){rts});
        send->stage = DN_CANCELLING;
        dn_list_append(&vci->sends_cancelling, &send->entry.link);
        vci->pending_work++;
    }
    dn_vci_leave_and_tell(vci);
}

int dn_send_cancel(dn_request *send)
{
    cancel(send, DN_IN_ANY_CASE);
    return MPI_SUCCESS;
}

void dn_send_cancel_unless_probed(dn_request *send)
{
    cancel(send, DN_UNLESS_PROBED);
}

/* No doorbell announces an exit. With n such sends, one round in n looks at them all. */
bool dn_cancel_advance(dn_vci *vci, dn_look look)
{
    if (look < DN_LOOK_BEFORE_SLEEP && vci->rounds_until_cancel_check-- > 0)
        return false;
    vci->rounds_until_cancel_check = vci->pending_work;
    bool moved = false;
    dn_list_each (link, &vci->sends_cancelling) {
        dn_request *send = dn_container_of(link, dn_request, entry.link);
        if (!dn_peer_has_exited(send->peer))
            continue;
        /* It may have received the message before it exited, and said so in a packet not yet read. */
        if (!dn_receive_queues_is_exhausted(&vci->receive_queues))
            break;
        dn_cancel_grant(send);
        moved = true;
    }
    return moved;
}

void dn_request_give_up(dn_request *request, int code)
{
    dn_vci *vci = dn_request_vci(request);
    dn_vci_enter(vci);
    if (!dn_request_is_complete(request)) {
        /* Only waits for local peers of other jobs fail, so there is no shared copy, and none is DN_LEAVING.
         */
        if (request->stage == DN_POSTED)
            dn_posted_remove(&vci->matcher, &request->entry);
        else if (request->stage == DN_UNSENT || request->stage == DN_MATCHED)
            dn_outgoing_withdraw(request);
        else if (request->stage == DN_CANCELLING)
            dn_cancel_forget(request);
        if (request->stage != DN_POSTED && request->stage != DN_UNSENT)
            dn_rendezvous_close(request);
        dn_status_set(&request->status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
        request->error = code;
        dn_request_complete(request);
    }
    dn_vci_leave_and_tell(vci);
}

/* ---- The receiver's side. From its first CANCEL on, it finds unexpected RTS packets by their request id.
 * ---- */

typedef struct {
    dn_map_entry entry;
    dn_message *message;
} cancellable;

static uint64_t key_of(const dn_rts *rts)
{
    return dn_hash(rts->sender) + rts->send;
}

static cancellable *find(const dn_vci *vci, const dn_rts *rts)
{
    for (dn_map_entry *entry = dn_map_find(&vci->cancellable, key_of(rts)); entry;
         entry = dn_map_find_next(entry))
        if (dn_container_of(entry, cancellable, entry)->message->rts.sender == rts->sender)
            return dn_container_of(entry, cancellable, entry);
    return NULL;
}

void dn_cancel_note_arrival(dn_vci *vci, dn_message *message)
{
    if (!vci->has_seen_cancel)
        return;
    cancellable *added = dn_new(cancellable, 1);
    added->message = message;
    dn_map_add(&vci->cancellable, &added->entry, key_of(&message->rts));
}

void dn_cancel_note_departure(dn_vci *vci, const dn_message *message)
{
    for (dn_map_entry *entry = dn_map_find(&vci->cancellable, key_of(&message->rts)); entry;
         entry = dn_map_find_next(entry))
        if (dn_container_of(entry, cancellable, entry)->message == message) {
            dn_map_remove(&vci->cancellable, entry);
            free(dn_container_of(entry, cancellable, entry));
            return;
        }
}

void dn_cancel_serve(dn_vci *vci, dn_rts rts)
{
    if (!vci->has_seen_cancel) {
        vci->has_seen_cancel = true;
        dn_list_each (link, &vci->matcher.arrivals)
            if (dn_container_of(link, dn_message, filing.arrival)->is_rts)
                dn_cancel_note_arrival(vci, dn_container_of(link, dn_message, filing.arrival));
    }
    cancellable *found = find(vci, &rts);
    if (!found || (rts.reach == DN_UNLESS_PROBED && found->message->was_probed))
        return;
    dn_message *message = found->message;
    dn_incoming_remove(vci, message);
    dn_incoming_forget(vci, message);
    dn_peer *sender = dn_peer_acquire(rts.sender);
    if (sender) {
        dn_outgoing_rendezvous_info(dn_endpoint_to(sender, vci->number), DN_CANCELLED,
                                    dn_envelope_for_request(rts.send, 0), (dn_rendezvous_info){0});
        dn_peer_release(sender);
    }
}
