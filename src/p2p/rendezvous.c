/* p2p/rendezvous.c: moving a message once its receive is known, by whichever copy is cheapest. */
#include "base/counters.h"
#include "base/status.h"
#include "p2p/protocol.h"

/* A message this large will not stay in the cache, so fetching the lines that it overwrites is a waste. */
#define UNCACHED_FROM (16 * DN_MiB)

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

void dn_rendezvous_store(dn_request *receive, size_t offset, const char *piece, size_t size)
{
    const dn_buffer *data = &receive->buffer;
    if (dn_buffer_is_dense(data) && (size_t)dn_status_bytes(&receive->status) >= UNCACHED_FROM)
        dn_stream_copy(dn_buffer_start(data) + offset, piece, size);
    else
        dn_payload_read(data, offset, piece, size);
    dn_rendezvous_credit(receive, size);
}

/* With a core each, two copies through the queue overlap and beat the kernel's one: at 64 MiB, 7 ms against 9
 * with each side moving half. Crowded ranks cannot overlap, and the sender may not even be running. */
static bool read_directly(dn_request *receive, dn_peer *sender, const dn_offer *offer, size_t size)
{
    if (!(dn_crowded || sender == dn_this_peer) || !offer->address || !dn_buffer_is_dense(&receive->buffer) ||
        !dn_peer_read(sender, dn_buffer_start(&receive->buffer), offer->address, size))
        return false;
    dn_counter_add(DN_COUNT_DIRECT_BYTES, (int64_t)size);
    return true;
}

void dn_rendezvous_accept(dn_request *receive, const dn_offer *offer, size_t size)
{
    dn_peer *sender = dn_peer_find(offer->sender);
    size_t pulled = size == 0 || read_directly(receive, sender, offer, size) ? 0 : size;
    receive->remaining = pulled;
    dn_outgoing_note(sender, DN_ACCEPT, dn_address_to(offer->send, 0),
                     (dn_note){.range = {.receive = (uintptr_t)receive, .size = pulled}});
    dn_rendezvous_credit(receive, 0);
}

void dn_rendezvous_serve(dn_request *send, dn_range range)
{
    send->remaining = range.size;
    if (range.size > 0) {
        note_matched(send);
        dn_outgoing_data(send, range);
    } else {
        dn_rendezvous_credit(send, 0);
    }
}
