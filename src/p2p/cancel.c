/* p2p/cancel.c: taking back a send.
 *
 * One that has left whole, or has been matched, is past cancelling and completes as usual. An RTS can be
 * withdrawn only by its receiver, or after its receiver has exited. */
#include "base/status.h"
#include "p2p/protocol.h"

void dn_cancel_forget(dn_request *send)
{
    dn_vci *vci = dn_request_vci(send);
    dn_list_remove(&vci->sends_asked_back, &send->entry.link);
    vci->pending_work--;
    send->stage = DN_MATCHED;
}

void dn_cancel_grant(dn_request *send)
{
    if (send->stage == DN_ASKED_BACK) {
        dn_cancel_forget(send);
        dn_rendezvous_close(send);
    }
    dn_status_set_cancelled(&send->status, true);
    dn_request_complete(send);
}

int dn_send_cancel(dn_request *send)
{
    dn_vci *vci = dn_request_vci(send);
    dn_vci_enter(vci);
    if (!dn_request_is_complete(send) && send->stage == DN_UNSENT) {
        dn_outgoing_withdraw(send);
        dn_cancel_grant(send);
    } else if (!dn_request_is_complete(send) && send->stage == DN_AWAITING_CTS) {
        dn_rts rts = {.sender = dn_this_peer->name, .send = send->request_id};
        dn_outgoing_note(dn_request_endpoint(send), DN_CANCEL, send->entry.envelope, (dn_note){rts});
        send->stage = DN_ASKED_BACK;
        dn_list_append(&vci->sends_asked_back, &send->entry.link);
        vci->pending_work++;
    }
    dn_vci_leave_and_tell(vci);
    return MPI_SUCCESS;
}

bool dn_cancel_advance(dn_vci *vci)
{
    bool moved = false;
    dn_list_each (link, &vci->sends_asked_back) {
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
