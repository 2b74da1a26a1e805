#include "coll/shm/fast_path.h"

#define FLATTEN __attribute__((flatten))

/* About as long as a peer that arrived at the same moment takes to be seen. */
enum { EAGER_LOOKS = 256 };

static bool is_idle(const dn_stream *stream)
{
    /* Acquire: another thread may have run the last call. */
    return atomic_load_explicit(&stream->turn, memory_order_acquire) == stream->next_turn;
}

static bool post(const dn_comm *comm, dn_stream *stream, const void *data, size_t bytes)
{
    if (bytes > DN_FLAG_ROOM || !is_idle(stream) || dn_slot_claim(stream, stream->round) != DN_SLOT_CLAIMED)
        return false;
    dn_flag *flag = dn_slot_flag(stream, stream->round, stream->team->rank);
    if (dn_likely(bytes <= 32))
        dn_copy_short(flag->bytes, data, bytes);
    else
        dn_copy(flag->bytes, data, bytes);
    dn_stream_publish(stream, flag, (dn_heading){bytes, DN_IN_FLAG, comm->coll.fingerprint});
    return true;
}

static DN_NOINLINE bool wait_patiently(const dn_comm *comm, int rank, const dn_flag *flag)
{
    const dn_stream *stream = dn_segment_stream(comm);
    dn_wait_for(dn_reason_collective(dn_comm_peer(comm, rank), comm->coll.fingerprint, comm),
                dn_flag_is_current(flag, stream) || dn_fallbacks_exist());
    return dn_flag_is_current(flag, stream);
}

/* NULL unless the rank's post is of this call, and so lies in its flag. */
static const char *await(const dn_comm *comm, const dn_stream *stream, int rank, size_t bytes)
{
    const dn_flag *flag = dn_slot_flag(stream, stream->round, rank);
    for (int looks = dn_oversubscribed ? 0 : EAGER_LOOKS; !dn_flag_is_current(flag, stream); looks--) {
        __builtin_prefetch(flag->bytes + bytes - 1); /* so that a second line arrives with the first */
        if (looks == 0 && !wait_patiently(comm, rank, flag))
            return NULL;
    }
    return flag->heading.fingerprint == comm->coll.fingerprint ? flag->bytes : NULL;
}

static void release_all(dn_stream *stream)
{
    const dn_team *team = stream->team;
    for (int rank = 0; rank < team->size; rank++)
        if (rank != team->rank)
            dn_slot_acknowledge(stream, rank);
    stream->settled = stream->round;
    dn_stream_pass(stream);
}

FLATTEN bool dn_barrier_fast(dn_comm *comm)
{
    dn_progress_now_and_then();
    dn_stream *stream = dn_segment_stream(comm);
    if (!post(comm, stream, NULL, 0))
        return false;
    const dn_team *team = stream->team;
    for (int rank = 0; rank < team->size; rank++)
        if (rank != team->rank && !await(comm, stream, rank, 0))
            return false;
    release_all(stream);
    return true;
}

FLATTEN bool dn_bcast_fast(dn_comm *comm, const dn_buffer *data, int root)
{
    dn_progress_now_and_then();
    dn_stream *stream = dn_segment_stream(comm);
    size_t bytes = dn_buffer_size(data);
    if (!dn_buffer_is_contiguous(data))
        return false;
    if (root == stream->team->rank) {
        if (!post(comm, stream, dn_buffer_start(data), bytes))
            return false;
    } else {
        const char *theirs =
            bytes <= DN_FLAG_ROOM && is_idle(stream) ? await(comm, stream, root, bytes) : NULL;
        if (!theirs)
            return false;
        dn_copy(dn_buffer_start(data), theirs, bytes);
        dn_slot_acknowledge(stream, root);
        if (stream->team->size == 2)
            stream->settled = stream->round;
    }
    dn_stream_pass(stream);
    return true;
}

FLATTEN bool dn_reduce_fast(dn_comm *comm, const void *mine, void *result, size_t bytes, dn_kernel *kernel)
{
    dn_progress_now_and_then();
    dn_stream *stream = dn_segment_stream(comm);
    if (bytes == 0 || !post(comm, stream, mine, bytes))
        return false;
    const dn_team *team = stream->team;
    char partial[DN_FLAG_ROOM];
    const char *left = NULL;
    for (int rank = 0; rank < team->size; rank++) {
        const char *right = rank == team->rank ? mine : await(comm, stream, rank, bytes);
        if (!right)
            return false;
        /* The result, which in place is also `mine`, is written only when nothing can go wrong any more. */
        if (rank > 0 && result)
            kernel(rank < team->size - 1 ? partial : result, left, right, bytes);
        left = rank > 0 ? partial : right;
    }
    release_all(stream);
    return true;
}
