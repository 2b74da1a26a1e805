/* The data goes through in chunks, and each rank reduces one slice of every chunk, from left to right.
 * A post holds the rank's reduced slice of one chunk, and then its contribution to the next, so c chunks
 * take c + 1 rounds. Cost: n bytes copied in, n reduced and n copied out, whatever p is. */
#include "coll/shm/algorithms.h"

/* A multiple of every element's size, which also gives each cache line a single reader. */
enum { SLICE_ALIGNMENT = 64 };

typedef struct {
    size_t start, bytes;
} range;

static size_t slice_room(const dn_segment_call *call, size_t chunk)
{
    size_t lines = (chunk + SLICE_ALIGNMENT - 1) / SLICE_ALIGNMENT, ranks = (size_t)call->size;
    return (lines + ranks - 1) / ranks * SLICE_ALIGNMENT;
}

static range chunk_at(const dn_segment_call *call, size_t start)
{
    size_t total = dn_buffer_size(&call->job.send);
    return start < total ? (range){start, dn_min(call->job.method.piece, total - start)} : (range){total, 0};
}

/* Where a rank's slice lies within a chunk. */
static range slice_of(const dn_segment_call *call, range chunk, int rank)
{
    size_t room = slice_room(call, chunk.bytes), start = dn_min((size_t)rank * room, chunk.bytes);
    return (range){start, dn_min(room, chunk.bytes - start)};
}

/* Where the contribution to a chunk starts in a post. */
static size_t contribution_offset(const dn_segment_call *call, range chunk)
{
    return chunk.start > 0 ? slice_room(call, call->job.method.piece) : 0;
}

static void contribute(const dn_segment_call *call, range chunk, char *post)
{
    char *to = post + contribution_offset(call, chunk);
    const char *from = dn_buffer_start(&call->job.send) + chunk.start;
    range own = slice_of(call, chunk, call->rank);
    size_t rest = own.start + own.bytes;
    dn_copy(to, from, own.start);
    dn_copy(to + rest, from + rest, chunk.bytes - rest);
}

static const char *contribution(const dn_segment_call *call, range chunk, int rank)
{
    if (rank == call->rank)
        return dn_buffer_start(&call->job.send) + chunk.start;
    return dn_segment_read(call, rank) + contribution_offset(call, chunk);
}

static void reduce_own_slice(const dn_segment_call *call, range chunk, char *post)
{
    range own = slice_of(call, chunk, call->rank);
    const char *left = contribution(call, chunk, 0) + own.start;
    for (int rank = 1; rank < call->size; rank++, left = post)
        call->job.kernel(post, left, contribution(call, chunk, rank) + own.start, own.bytes);
    if (call->job.receive.type)
        dn_copy(dn_buffer_start(&call->job.receive) + chunk.start + own.start, post, own.bytes);
}

static void copy_other_slices(const dn_segment_call *call, range chunk)
{
    for (int rank = 0; rank < call->size && call->job.receive.type; rank++) {
        range slice = slice_of(call, chunk, rank);
        char *result = dn_buffer_start(&call->job.receive) + chunk.start + slice.start;
        if (rank != call->rank)
            dn_copy(result, dn_segment_read(call, rank), slice.bytes);
    }
}

bool dn_segment_sliced_reduce(dn_segment_call *call)
{
    size_t total = dn_buffer_size(&call->job.send);
    if (!call->stream->posted) {
        range first = chunk_at(call, 0);
        char *post = dn_segment_reserve(call, first.bytes);
        if (!post)
            return false;
        contribute(call, first, post);
        dn_segment_publish(call, total);
    }

    /* The posts being collected hold contributions to the chunk at `done`. */
    while (dn_segment_collect(call, total)) {
        bool last = call->done >= total || call->abandoned;
        range next = chunk_at(call, call->done + call->job.method.piece);
        char *post =
            last ? NULL : dn_segment_reserve(call, slice_room(call, call->job.method.piece) + next.bytes);
        if (!last && !post)
            return false;
        if (call->done > 0)
            copy_other_slices(call, chunk_at(call, call->done - call->job.method.piece));
        if (last) {
            dn_segment_release(call);
            return true;
        }
        reduce_own_slice(call, chunk_at(call, call->done), post);
        contribute(call, next, post);
        dn_segment_release(call);
        dn_segment_publish(call, total);
        call->done += call->job.method.piece;
    }
    return false;
}
