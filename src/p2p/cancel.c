/* p2p/cancel.c: taking back a send.
 *
 * One that has left whole, or has been matched, is past cancelling and completes as usual. An offer can be
 * withdrawn only by its receiver, or after its receiver has exited. */
#include "base/status.h"
#include "p2p/protocol.h"

void dn_cancel_forget(dn_request *send)
{
    dn_channel *channel = dn_request_channel(send);
    dn_list_remove(&channel->sends_asked_back, &send->entry.link);
    channel->chores--;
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
    dn_channel *channel = dn_request_channel(send);
    dn_channel_enter(channel);
    if (!dn_request_is_complete(send) && send->stage == DN_UNSENT) {
        dn_outgoing_withdraw(send);
        dn_cancel_grant(send);
    } else if (!dn_request_is_complete(send) && send->stage == DN_OFFERED) {
        dn_offer offer = {.sender = dn_this_peer->name, .send = send->ticket};
        dn_outgoing_note(dn_request_outlet(send), DN_CANCEL, send->entry.envelope, (dn_note){offer});
        send->stage = DN_ASKED_BACK;
        dn_list_append(&channel->sends_asked_back, &send->entry.link);
        channel->chores++;
    }
    dn_channel_leave_and_tell(channel);
    return MPI_SUCCESS;
}

bool dn_cancel_advance(dn_channel *channel)
{
    bool moved = false;
    dn_list_each (link, &channel->sends_asked_back) {
        dn_request *send = dn_container_of(link, dn_request, entry.link);
        if (!dn_peer_has_exited(send->peer))
            continue;
        /* It may have received the message before it exited, and said so in a packet not yet read. */
        if (!dn_inlet_is_exhausted(&channel->inlet))
            break;
        dn_cancel_grant(send);
        moved = true;
    }
    return moved;
}
