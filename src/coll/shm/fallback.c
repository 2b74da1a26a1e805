#include "coll/shm/fallback.h"

#include "base/memory.h"
#include "base/status.h"
#include "p2p/p2p.h"

typedef struct {
    dn_request send, receive;
    dn_flag *flag;  /* the rank's latest post that came this way */
    uint64_t round; /* that it belongs to */
} vci;

struct dn_fallbacks {
    size_t outgoing_size; /* of this rank's own flag */
    int sending, sent;    /* the sends to ranks from `sent` up to `sending` may be in flight */
    int own_rank;
    vci vcis[];
};

static dn_fallbacks *record(dn_fallbacks **fallbacks, const dn_team *team)
{
    if (!*fallbacks) {
        *fallbacks = dn_allocate_zeroed(1, sizeof **fallbacks + (size_t)team->size * sizeof(vci));
        (*fallbacks)->own_rank = team->rank;
    }
    return *fallbacks;
}

static dn_envelope envelope_of(const dn_stream *stream, int rank)
{
    dn_context context =
        stream->origin / DN_SUBCONTEXT_COUNT * DN_SUBCONTEXT_COUNT | DN_SUBCONTEXT_COLLECTIVE;
    return (dn_envelope){.context = dn_context_on_vci(context, DN_MAIN_VCI),
                         .source = rank,
                         .tag = (int)(stream->round & INT32_MAX)};
}

static dn_flag *renew_flag(vci *vci, uint64_t round, size_t size)
{
    free(vci->flag);
    vci->round = round;
    return vci->flag = dn_allocate(dn_max(size, sizeof(dn_flag)));
}

bool dn_fallback_is_sent(dn_fallbacks *fallbacks)
{
    for (; fallbacks->sent < fallbacks->sending; fallbacks->sent++)
        if (fallbacks->sent != fallbacks->own_rank &&
            !dn_request_is_complete(&fallbacks->vcis[fallbacks->sent].send))
            return false;
    return true;
}

dn_flag *dn_fallback_reserve(dn_fallbacks **fallbacks, const dn_stream *stream, uint64_t round, size_t bytes)
{
    dn_fallbacks *own = record(fallbacks, stream->team);
    own->outgoing_size = offsetof(dn_flag, bytes) + bytes;
    return renew_flag(&own->vcis[own->own_rank], round, own->outgoing_size);
}

void dn_fallback_send(dn_fallbacks *fallbacks, const dn_stream *stream, const dn_flag *flag)
{
    const dn_team *team = stream->team;
    if (flag != fallbacks->vcis[team->rank].flag)
        return;
    dn_fallbacks_count(team->size - 1);
    dn_buffer message = dn_bytes(flag, fallbacks->outgoing_size);
    for (int rank = 0; rank < team->size; rank++)
        if (rank != team->rank)
            dn_send_start(&fallbacks->vcis[rank].send, &message, team->members[rank].peer,
                          envelope_of(stream, team->rank));
    fallbacks->sent = 0;
    fallbacks->sending = team->size;
}

bool dn_fallback_receive(dn_fallbacks **fallbacks, const dn_stream *stream, int rank)
{
    if (!*fallbacks || !dn_fallback_flag(*fallbacks, stream, rank)) {
        MPI_Status status;
        dn_message *message = dn_message_take(envelope_of(stream, rank), &status);
        if (!message)
            return false;
        dn_fallbacks_count(-1);
        vci *from = &record(fallbacks, stream->team)->vcis[rank];
        size_t size = (size_t)dn_status_bytes(&status);
        dn_buffer flag = dn_bytes(renew_flag(from, stream->round, size), size);
        dn_message_receive_start(&from->receive, &flag, message);
    }
    return dn_request_is_complete(&(*fallbacks)->vcis[rank].receive);
}

const dn_flag *dn_fallback_flag(const dn_fallbacks *fallbacks, const dn_stream *stream, int rank)
{
    const vci *from = &fallbacks->vcis[rank];
    return from->round == stream->round ? from->flag : NULL;
}

void dn_fallbacks_free(dn_fallbacks *fallbacks, const dn_stream *stream)
{
    for (int rank = 0; rank < stream->team->size; rank++)
        free(fallbacks->vcis[rank].flag);
    free(fallbacks);
}
