#include "coll/shm/fallback.h"

#include "base/memory.h"
#include "base/status.h"
#include "p2p/p2p.h"

typedef struct {
    dn_request send, receive;
    dn_flag *flag;  /* the member's latest post that went as a message */
    uint64_t round; /* that it belongs to */
} mailbox;

struct dn_fallbacks {
    size_t outgoing_size;  /* of this rank's own flag */
    dn_member_set sending; /* the sends to these may be in flight */
    mailbox members[];
};

static dn_fallbacks *record(dn_fallbacks **fallbacks, const dn_team *team)
{
    if (!*fallbacks)
        *fallbacks = dn_allocate_zeroed(1, sizeof **fallbacks + (size_t)team->size * sizeof(mailbox));
    return *fallbacks;
}

static dn_envelope envelope_of(const dn_stream *stream, int poster)
{
    dn_context context =
        stream->origin / DN_SUBCONTEXT_COUNT * DN_SUBCONTEXT_COUNT | DN_SUBCONTEXT_COLLECTIVE;
    return (dn_envelope){.context = dn_context_on_vci(context, DN_MAIN_VCI),
                         .source = poster,
                         .tag = (int)(stream->round & INT32_MAX)};
}

static dn_flag *renew_flag(mailbox *box, uint64_t round, size_t size)
{
    free(box->flag);
    box->round = round;
    return box->flag = dn_allocate(dn_max(size, sizeof(dn_flag)));
}

DN_NOINLINE bool dn_fallback_is_sent(dn_fallbacks *fallbacks)
{
    dn_members_each (reader, fallbacks->sending)
        if (dn_request_is_complete(&fallbacks->members[reader].send))
            fallbacks->sending &= ~dn_only_member(reader);
    return !fallbacks->sending;
}

DN_NOINLINE dn_flag *dn_fallback_reserve(dn_fallbacks **fallbacks, const dn_stream *stream, size_t bytes)
{
    dn_fallbacks *own = record(fallbacks, stream->team);
    own->outgoing_size = offsetof(dn_flag, bytes) + bytes;
    return renew_flag(&own->members[stream->team->rank], stream->round, own->outgoing_size);
}

DN_NOINLINE void dn_fallback_send(dn_fallbacks *fallbacks, const dn_stream *stream, const dn_flag *flag,
                                  dn_member_set readers)
{
    const dn_team *team = stream->team;
    if (flag != fallbacks->members[team->rank].flag)
        return;
    *team->fallbacks += __builtin_popcountll(readers);
    dn_buffer message = dn_bytes(flag, fallbacks->outgoing_size);
    dn_members_each (reader, readers)
        dn_send_start(&fallbacks->members[reader].send, &message, team->members[reader].peer,
                      envelope_of(stream, team->rank));
    fallbacks->sending = readers;
}

DN_NOINLINE bool dn_fallback_receive(dn_fallbacks **fallbacks, const dn_stream *stream, int member)
{
    if (!*fallbacks || !dn_fallback_flag(*fallbacks, stream, member)) {
        MPI_Status status;
        dn_message *message = dn_message_take(envelope_of(stream, member), &status);
        if (!message)
            return false;
        --*stream->team->fallbacks;
        mailbox *from = &record(fallbacks, stream->team)->members[member];
        size_t size = (size_t)dn_status_bytes(&status);
        dn_buffer flag = dn_bytes(renew_flag(from, stream->round, size), size);
        dn_message_receive_start(&from->receive, &flag, message);
    }
    return dn_request_is_complete(&(*fallbacks)->members[member].receive);
}

const dn_flag *dn_fallback_flag(const dn_fallbacks *fallbacks, const dn_stream *stream, int member)
{
    const mailbox *from = &fallbacks->members[member];
    return from->round == stream->round ? from->flag : NULL;
}

void dn_fallbacks_free(dn_fallbacks *fallbacks, const dn_stream *stream)
{
    for (int member = 0; member < stream->team->size; member++)
        free(fallbacks->members[member].flag);
    free(fallbacks);
}
