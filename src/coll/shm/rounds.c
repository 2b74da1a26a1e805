/* Posting, reading and releasing: the steps that algorithms are made of. */
#include "base/error.h"
#include "coll/blocks.h"
#include "coll/shm/fallback.h"
#include "coll/shm/segment.h"

void *dn_segment_reserve(dn_segment_call *call, size_t bytes)
{
    const dn_stream *stream = call->stream;
    uint64_t round = stream->round + call->stream->posted;
    if (dn_unlikely(call->fallbacks) && !dn_fallback_is_sent(call->fallbacks))
        return NULL;
    dn_slot_verdict claim = dn_slot_claim(stream, round);
    if (claim == DN_SLOT_BEHIND)
        return NULL;

    call->reserved_place = DN_IN_FLAG;
    if (dn_unlikely(claim == DN_SLOT_TAKEN)) {
        call->reserved = dn_fallback_reserve(&call->fallbacks, stream, round, bytes);
        return (char *)call->reserved + offsetof(dn_flag, bytes);
    }
    call->reserved = dn_slot_flag(stream, round, call->rank);
    if (bytes <= DN_FLAG_ROOM)
        return call->reserved->bytes;
    call->reserved_place = dn_place_choose(stream);
    return dn_place_address(stream, round, call->rank, call->reserved_place);
}

void dn_segment_publish(dn_segment_call *call, size_t total)
{
    dn_stream_publish(call->stream, call->reserved,
                      (dn_heading){total, call->reserved_place, call->collective.fingerprint});
    if (dn_unlikely(call->fallbacks))
        dn_fallback_send(call->fallbacks, call->stream, call->reserved);
}

static void write_piece(dn_segment_call *call, void *space, const dn_buffer *data, size_t bytes)
{
    if (bytes >= DN_GAUGED_FROM && dn_buffer_is_contiguous(data))
        dn_publish(&call->stream->gauge, space, dn_buffer_start(data) + call->done, bytes);
    else
        dn_pack(data, call->done, space, bytes);
}

bool dn_segment_post_piece(dn_segment_call *call, size_t bytes)
{
    void *space = dn_segment_reserve(call, bytes);
    if (!space)
        return false;
    write_piece(call, space, &call->job.send, bytes);
    dn_segment_publish(call, dn_buffer_size(&call->job.send) - call->collective.shortfall);
    return true;
}

static size_t place_in_post(int reader, int writer)
{
    return (size_t)(reader - (reader > writer));
}

bool dn_segment_post_blocks(dn_segment_call *call, size_t bytes)
{
    char *space = dn_segment_reserve(call, bytes * (size_t)(call->size - 1));
    if (!space)
        return false;
    for (int rank = 0; rank < call->size; rank++) {
        dn_buffer block = dn_block_in_row(&call->job.send, rank);
        if (rank != call->rank)
            write_piece(call, space + bytes * place_in_post(rank, call->rank), &block, bytes);
    }
    dn_segment_publish(call, dn_buffer_size(&call->job.send));
    return true;
}

/* Of a post that is known to be there. */
static const dn_flag *flag_of(const dn_segment_call *call, int rank)
{
    const dn_flag *flag =
        dn_unlikely(call->fallbacks) ? dn_fallback_flag(call->fallbacks, call->stream, rank) : NULL;
    return flag ? flag : dn_slot_flag(call->stream, call->stream->round, rank);
}

const dn_heading *dn_segment_await(dn_segment_call *call, int rank)
{
    dn_stream *stream = call->stream;
    const dn_flag *flag = dn_slot_flag(stream, stream->round, rank);
    if (!dn_flag_is_current(flag, stream)) {
        if (dn_likely(!call->fallbacks && !dn_fallbacks_exist()) ||
            !dn_fallback_receive(&call->fallbacks, stream, rank)) {
            dn_collective_note_awaited(&call->collective, stream->team->members[rank].peer);
            return NULL;
        }
        flag = flag_of(call, rank);
    }
    /* A rank posts only after it has released the rounds before. */
    if (call->size == 2)
        stream->settled = stream->round;
    return &flag->heading;
}

/* Of several errors, a truncation is the one to report. */
static DN_COLD bool tolerates(dn_segment_call *call, int rank, const dn_heading *theirs, size_t total)
{
    if (theirs->total < total && call->collective.error == MPI_ERR_TRUNCATE)
        return false;
    int poster = dn_name_rank(call->stream->team->members[rank].peer->name);
    int code = dn_fingerprints_compare(call->collective.fingerprint, theirs->fingerprint, poster);
    if (code == MPI_SUCCESS && theirs->total != total)
        code = dn_error(theirs->total > total ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT,
                        "rank %d has a block of %zu bytes, but this rank's has %zu", poster,
                        (size_t)theirs->total, total);
    if (code != MPI_SUCCESS)
        call->collective.error = code;
    return code == MPI_SUCCESS;
}

bool dn_segment_agrees(dn_segment_call *call, int rank, const dn_heading *theirs, size_t total)
{
    return dn_likely(theirs->fingerprint == call->collective.fingerprint && theirs->total == total) ||
           tolerates(call, rank, theirs, total);
}

bool dn_segment_collect(dn_segment_call *call, size_t total)
{
    for (; call->arrived < call->size; call->arrived++) {
        if (call->arrived == call->rank)
            continue;
        const dn_heading *theirs = dn_segment_await(call, call->arrived);
        if (!theirs)
            return false;
        if (!dn_segment_agrees(call, call->arrived, theirs, total))
            call->abandoned = true;
    }
    call->stream->settled = call->stream->round;
    return true;
}

const char *dn_segment_read(const dn_segment_call *call, int rank)
{
    const dn_flag *flag = flag_of(call, rank);
    if (flag->heading.place == DN_IN_FLAG)
        return (const char *)flag + offsetof(dn_flag, bytes);
    return dn_place_address(call->stream, call->stream->round, rank, flag->heading.place);
}

const char *dn_segment_read_block(const dn_segment_call *call, int rank, size_t bytes)
{
    return dn_segment_read(call, rank) + bytes * place_in_post(call->rank, rank);
}

static void release_post(const dn_segment_call *call, int rank)
{
    const dn_stream *stream = call->stream;
    if (dn_unlikely(call->fallbacks) && dn_fallback_flag(call->fallbacks, stream, rank))
        return;
    int place = dn_slot_flag(stream, stream->round, rank)->heading.place;
    if (place >= 0)
        dn_place_keep(place);
    dn_slot_acknowledge(stream, rank);
}

void dn_segment_release_one(dn_segment_call *call, int rank)
{
    release_post(call, rank);
    dn_stream_pass(call->stream);
}

void dn_segment_release(dn_segment_call *call)
{
    for (int rank = 0; rank < call->size; rank++)
        if (rank != call->rank)
            release_post(call, rank);
    dn_stream_pass(call->stream);
    call->arrived = 0;
}

/* How many of a piece's bytes a block of the receive buffer has room for. */
static size_t fitting(dn_segment_call *call, size_t bytes)
{
    size_t room = dn_buffer_size(&call->job.receive);
    if (dn_likely(call->done + bytes <= room))
        return bytes;
    if (!call->collective.error)
        call->collective.error = dn_error(MPI_ERR_TRUNCATE,
                                          "a block is sent that is larger than the %zu "
                                          "bytes that there is room for",
                                          room);
    return room - dn_min(call->done, room);
}

void dn_segment_deliver(dn_segment_call *call, int block, const void *piece, size_t bytes)
{
    dn_buffer target = dn_block_in_row(&call->job.receive, block);
    dn_unpack(&target, call->done, piece, fitting(call, bytes));
}

void dn_segment_deliver_own(dn_segment_call *call, const dn_buffer *own, size_t bytes)
{
    dn_buffer target = dn_block_in_row(&call->job.receive, call->rank);
    dn_buffer_copy_at(&target, call->done, own, call->done, fitting(call, bytes));
}
