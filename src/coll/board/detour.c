#include "coll/board/detour.h"

#include "base/memory.h"
#include "base/status.h"
#include "p2p/p2p.h"

typedef struct {
    dn_request send, receive;
    dn_notice *notice; /* the rank's latest post that came this way */
    uint64_t round;    /* that it belongs to */
} channel;

struct dn_detours {
    size_t outgoing_size; /* of this rank's own notice */
    int sending, sent;    /* the sends to ranks from `sent` up to `sending` may be in flight */
    int own_rank;
    channel channels[];
};

static dn_detours *record(dn_detours **detours, const dn_team *team)
{
    if (!*detours) {
        *detours = dn_allocate_zeroed(1, sizeof **detours + (size_t)team->size * sizeof(channel));
        (*detours)->own_rank = team->rank;
    }
    return *detours;
}

static dn_envelope envelope_of(const dn_stream *stream, int rank)
{
    dn_context context = stream->origin / DN_LANE_COUNT * DN_LANE_COUNT | DN_LANE_COLLECTIVE;
    return (dn_envelope){.context = dn_context_on_channel(context, DN_MAIN_CHANNEL),
                         .source = rank,
                         .tag = (int)(stream->round & INT32_MAX)};
}

static dn_notice *renew_notice(channel *channel, uint64_t round, size_t size)
{
    free(channel->notice);
    channel->round = round;
    return channel->notice = dn_allocate(dn_max(size, sizeof(dn_notice)));
}

bool dn_detour_is_sent(dn_detours *detours)
{
    for (; detours->sent < detours->sending; detours->sent++)
        if (detours->sent != detours->own_rank &&
            !dn_request_is_complete(&detours->channels[detours->sent].send))
            return false;
    return true;
}

dn_notice *dn_detour_reserve(dn_detours **detours, const dn_stream *stream, uint64_t round, size_t bytes)
{
    dn_detours *own = record(detours, stream->team);
    own->outgoing_size = offsetof(dn_notice, bytes) + bytes;
    return renew_notice(&own->channels[own->own_rank], round, own->outgoing_size);
}

void dn_detour_send(dn_detours *detours, const dn_stream *stream, const dn_notice *notice)
{
    const dn_team *team = stream->team;
    if (notice != detours->channels[team->rank].notice)
        return;
    dn_detours_count(team->size - 1);
    dn_buffer message = dn_bytes(notice, detours->outgoing_size);
    for (int rank = 0; rank < team->size; rank++)
        if (rank != team->rank)
            dn_send_start(&detours->channels[rank].send, &message, team->members[rank].peer,
                          envelope_of(stream, team->rank));
    detours->sent = 0;
    detours->sending = team->size;
}

bool dn_detour_receive(dn_detours **detours, const dn_stream *stream, int rank)
{
    if (!*detours || !dn_detour_notice(*detours, stream, rank)) {
        MPI_Status status;
        dn_message *message = dn_message_take(envelope_of(stream, rank), &status);
        if (!message)
            return false;
        dn_detours_count(-1);
        channel *from = &record(detours, stream->team)->channels[rank];
        size_t size = (size_t)dn_status_bytes(&status);
        dn_buffer notice = dn_bytes(renew_notice(from, stream->round, size), size);
        dn_message_receive_start(&from->receive, &notice, message);
    }
    return dn_request_is_complete(&(*detours)->channels[rank].receive);
}

const dn_notice *dn_detour_notice(const dn_detours *detours, const dn_stream *stream, int rank)
{
    const channel *from = &detours->channels[rank];
    return from->round == stream->round ? from->notice : NULL;
}

void dn_detours_free(dn_detours *detours, const dn_stream *stream)
{
    for (int rank = 0; rank < stream->team->size; rank++)
        free(detours->channels[rank].notice);
    free(detours);
}
