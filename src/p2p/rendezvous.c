/* p2p/rendezvous.c: moving a message once its receive is known, by whichever copy is cheapest. */
#include "base/counters.h"
#include "p2p/protocol.h"

/* Each side copying half through the kernel is fastest for data that is not in a cache. For data that was
 * just written and is about to be read, it takes 1.6 times as long as the queue does (at 1 MiB). */
#define DIRECT_FROM (16 * DN_MiB)

static void note_matched(dn_request *request)
{
    if (request->stage == DN_ASKED_BACK)
        dn_cancel_forget(request);
    request->stage = DN_MATCHED;
}

void dn_rendezvous_credit(dn_request *request, size_t size)
{
    note_matched(request);
    request->remaining -= size;
    if (request->remaining == 0)
        dn_request_complete(request);
}

static void send_credit(dn_peer *peer, uint64_t request, size_t size)
{
    dn_outgoing_note(peer, DN_CREDIT, dn_address_to(request, 0), &(dn_range){.size = size});
}

static void pull(dn_request *receive, const dn_offer *offer, size_t offset, size_t size, const void *address)
{
    dn_range range = {(uintptr_t)receive, offset, size, (uintptr_t)address};
    dn_outgoing_note(receive->peer, DN_PULL, dn_address_to(offer->send, 0), &range);
}

/* How many of the first bytes the receiver should read for itself. With 0, all go through the queue. */
static size_t own_share(const dn_request *receive, const dn_offer *offer, size_t size)
{
    if (!offer->address || !dn_buffer_is_dense(&receive->buffer) || !dn_peer_may_be_reachable(receive->peer))
        return 0;
    if (dn_crowded || receive->peer == dn_this_peer)
        return size; /* the sender may not be running */
    return size >= DIRECT_FROM ? size / 2 : 0;
}

void dn_rendezvous_accept(dn_request *receive, const dn_offer *offer, size_t size)
{
    dn_peer *peer = receive->peer = dn_peer_find(offer->sender);
    char *start = dn_buffer_start(&receive->buffer);
    size_t share = own_share(receive, offer, size);
    receive->remaining = size;
    if (share < size)
        pull(receive, offer, share, size - share, share ? start : NULL);
    if (share && !dn_peer_read(peer, start, offer->address, share)) {
        pull(receive, offer, 0, share, NULL);
        share = 0;
    }
    dn_counter_add(DN_COUNT_DIRECT_BYTES, (int64_t)share);
    size_t settled = share + (offer->size - size);
    if (settled || size == 0)
        send_credit(peer, offer->send, settled);
    dn_rendezvous_credit(receive, share);
}

void dn_rendezvous_serve(dn_request *send, dn_range range)
{
    note_matched(send);
    if (range.address && dn_peer_write(send->peer, range.address + range.offset,
                                       dn_buffer_start(&send->buffer) + range.offset, range.size)) {
        dn_counter_add(DN_COUNT_DIRECT_BYTES, (int64_t)range.size);
        send_credit(send->peer, range.receive, range.size);
        dn_rendezvous_credit(send, range.size);
    } else {
        dn_outgoing_data(send, range);
    }
}
