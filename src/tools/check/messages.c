/* tools/check/messages.c: the signature on each of the user's messages, and messages that nobody receives. */
#include <string.h>

#include "base/memory.h"
#include "boot/boot.h"
#include "p2p/p2p.h"
#include "tools/check/parts.h"

_Static_assert(sizeof(dn_use) <= DN_LONGEST_SEND_SIGNATURE, "a send is signed with its description");

static _Atomic int *was_sent_to; /* 1 or 0 for each rank of the job */

void dn_messages_note(const dn_peer *peer)
{
    if (peer->job == dn_this_peer->job)
        atomic_store_explicit(&was_sent_to[dn_name_rank(peer->name)], 1, memory_order_relaxed);
}

/* The library's own sends, which progress may start at any time, are on other contexts. */
static bool wants(dn_envelope envelope)
{
    if (!dn_checking)
        return false;
    const dn_checked_call *call = dn_checked_call_now();
    for (int i = 0; i < call->starting_count; i++)
        if (call->starting[i] && call->starting[i]->kind == &dn_persistent_send &&
            call->starting[i]->entry.envelope.context == envelope.context)
            return true;
    return call->sent && call->context == envelope.context;
}

/* The request of a buffered send has only a copy, as bytes. */
static void signature(const dn_request *send, dn_send_signature *made)
{
    const dn_checked_call *call = dn_checked_call_now();
    const dn_buffer *data = call->sent ? call->sent : &send->buffer;
    made->size = dn_use_fill((dn_use *)(void *)made->bytes, call->caller,
                             dn_signature_of(data->type, (dn_count)dn_buffer_size(data)));
    dn_messages_note(send->peer);
}

static void match(const dn_request *receive, dn_envelope envelope, const char *bytes, size_t size)
{
    const dn_buffer *room = &receive->buffer;
    dn_signature sent;
    if (!dn_checking || size < sizeof sent)
        return;
    memcpy(&sent, bytes, sizeof sent);
    bool fits = (size_t)sent.bytes <= dn_buffer_size(room);
    if (fits && (sent.is_raw || room->type == dn_byte_type()))
        return;
    if (fits && dn_signatures_match(sent, dn_signature_of(room->type, sent.bytes)))
        return;
    dn_use sender = dn_use_from(bytes, size);
    dn_finding_start("error", "a message with tag %d %s", envelope.tag,
                     fits ? "is received as other types than it was sent" : "is longer than its receive");
    dn_finding_add(&sender, "sends");
    dn_finding_add_own(dn_claimant_of(room), room, "receives");
    dn_finding_end_job();
}

void dn_messages_start(void)
{
    was_sent_to = dn_new(_Atomic int, dn_boot.size);
    dn_observer.wants_signature = wants;
    dn_observer.sign = signature;
    dn_observer.matched = match;
    dn_observer.collected = dn_request_collected;
}

/* Packets between two ranks keep their order, so a last one shows that the others have come. */
void dn_messages_flush(dn_comm *world)
{
    int senders = 0;
    dn_reduce_scatter_block(was_sent_to, &(dn_buffer){&senders, 1, dn_type_predefined(MPI_INT)},
                            &dn_predefined_ops[DN_OP_SUM], world, DN_BLOCKING);
    dn_buffer nothing = dn_bytes(NULL, 0);
    size_t count = 0;
    for (int rank = 0; rank < world->size; rank++)
        count += (size_t)was_sent_to[rank];
    dn_request *sends = dn_new(dn_request, count);
    for (int rank = 0, i = 0; rank < world->size; rank++)
        if (was_sent_to[rank])
            dn_send_start(&sends[i++], &nothing, dn_comm_peer(world, rank),
                          (dn_envelope){world->context, world->rank, DN_TAG_LAST});
    while (senders-- > 0)
        dn_receive(&nothing, MPI_ANY_SOURCE, DN_TAG_LAST, world, NULL);
    for (size_t i = 0; i < count; i++)
        dn_wait_for(dn_send_reason(&sends[i]), dn_request_is_complete(&sends[i]));
    free(sends);
}

static int unreceived;

static void report(dn_envelope envelope, const char *bytes, size_t size)
{
    if (unreceived++ >= DN_MOST_FINDINGS)
        return;
    dn_use sender = dn_use_from(bytes, size);
    dn_finding_start("error", "rank %d never received a message with tag %d", dn_boot.rank, envelope.tag);
    dn_finding_add(&sender, "sends");
    dn_finding_print();
}

int dn_messages_report_unreceived(void)
{
    dn_send_signatures_visit(report);
    if (unreceived > DN_MOST_FINDINGS) {
        dn_finding_start("error", "rank %d left %d more unreceived", dn_boot.rank,
                         unreceived - DN_MOST_FINDINGS);
        dn_finding_print();
    }
    return unreceived;
}
