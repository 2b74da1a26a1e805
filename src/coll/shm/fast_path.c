#include "coll/shm/fast_path.h"

#include "coll/shm/fallback.h"
#include "coll/shm/reductions.h"
#include "coll/shm/watch.h"

static bool is_idle(const dn_stream *stream)
{
    /* Acquire: another thread may have taken the last step. */
    return atomic_load_explicit(&stream->turn, memory_order_acquire) == stream->next_turn;
}

static bool post(const dn_comm *comm, dn_stream *stream, dn_member_set readers, const void *data,
                 size_t bytes)
{
    int place;
    if (!is_idle(stream) || dn_slot_claim(stream, readers, 0, &place) != DN_SLOT_CLAIMED)
        return false;
    dn_flag *flag = dn_slot_flag(stream, stream->round, stream->team->rank);
    dn_copy_run(flag->bytes, data, bytes);
    dn_stream_publish(stream, flag, dn_heading_of(bytes, place, 0, comm->coll.fingerprint), readers);
    return true;
}

static DN_NOINLINE const dn_flag *wait_patiently(const dn_comm *comm, const dn_stream *stream, int rank)
{
    dn_wait_for(dn_reason_collective(dn_comm_peer(comm, rank), comm->coll.fingerprint, comm),
                dn_stream_find(stream, rank) || dn_fallbacks_exist(stream->team));
    return dn_stream_find(stream, rank);
}

/* Finds the flag of each poster. False unless all are of this call, and so have their bytes in them. */
static bool await(const dn_comm *comm, dn_stream *stream, dn_member_set posters, bool all_wait,
                  const dn_flag *flags[])
{
    dn_members_each (rank, posters) {
        const dn_flag *flag = dn_stream_watch(stream, rank, all_wait);
        flags[rank] = flag = dn_likely(flag) ? flag : wait_patiently(comm, stream, rank);
        if (!flag || flag->heading.fingerprint != comm->coll.fingerprint)
            return false;
    }
    dn_stream_heard(stream, posters);
    return true;
}

DN_FLATTEN bool dn_barrier_fast(dn_comm *comm, dn_stream *stream, bool posts_last)
{
    dn_progress_now_and_then();
    const dn_flag *flags[DN_TEAM_LIMIT];
    dn_member_set others = stream->team->others;
    if (posts_last && (!is_idle(stream) || !await(comm, stream, others, true, flags)))
        return false;
    if (!post(comm, stream, others, NULL, 0) || !await(comm, stream, others, true, flags))
        return false;
    dn_stream_release(stream, others);
    return true;
}

DN_FLATTEN bool dn_bcast_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *data, int root)
{
    size_t bytes = dn_buffer_size(data);
    if (bytes > DN_FLAG_ROOM || !dn_buffer_is_plain(data))
        return false;
    dn_progress_now_and_then();
    if (root == stream->team->rank) {
        if (!post(comm, stream, stream->team->others, dn_buffer_start(data), bytes))
            return false;
        dn_stream_release(stream, 0);
        return true;
    }
    const dn_flag *flags[DN_TEAM_LIMIT];
    if (!is_idle(stream) || !await(comm, stream, dn_only_member(root), false, flags))
        return false;
    dn_copy_run(dn_buffer_start(data), flags[root]->bytes, bytes);
    dn_stream_release(stream, dn_only_member(root));
    return true;
}

DN_FLATTEN bool dn_allgather_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine,
                                  const dn_buffer *first_block)
{
    size_t bytes = dn_buffer_size(mine);
    if (bytes == 0 || bytes > DN_FLAG_ROOM || bytes != dn_buffer_size(first_block) ||
        !dn_buffer_is_plain(mine) || !dn_buffer_is_plain(first_block))
        return false;
    dn_progress_now_and_then();
    if (!post(comm, stream, stream->team->others, dn_buffer_start(mine), bytes))
        return false;
    const dn_team *team = stream->team;
    char *blocks = dn_buffer_start(first_block);
    memmove(blocks + (size_t)team->rank * bytes, dn_buffer_start(mine), bytes); /* it is part of posting */
    const dn_flag *flags[DN_TEAM_LIMIT];
    if (!await(comm, stream, team->others, true, flags))
        return false;
    dn_members_each (rank, team->others)
        memcpy(blocks + (size_t)rank * bytes, flags[rank]->bytes, bytes);
    dn_stream_release(stream, team->others);
    return true;
}

_Static_assert((size_t)DN_FLAG_ROOM *DN_TEAM_LIMIT <= DN_FLAT_READING, "what fits a flag is one round");

DN_FLATTEN bool dn_reduce_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine, void *result,
                               const dn_op *op, int root)
{
    size_t bytes = dn_buffer_size(mine);
    if (!dn_fold_is_small(mine, op))
        return false;
    dn_progress_now_and_then();
    const dn_team *team = stream->team;
    dn_member_set readers = dn_reduction_readers(team, root), posters = dn_reduction_posters(team, root);
    if (!post(comm, stream, readers, mine->base, bytes))
        return false;
    if (posters) {
        const dn_flag *flags[DN_TEAM_LIMIT];
        dn_kernel *kernel = team->size == 2 ? dn_op_kernel(op, mine->type) : NULL;
        const char *operands[DN_TEAM_LIMIT];
        operands[team->rank] = mine->base;
        if (!await(comm, stream, posters, readers, flags))
            return false;
        dn_members_each (rank, posters)
            operands[rank] = flags[rank]->bytes;
        if (kernel)
            kernel(result, operands[0], operands[1], bytes);
        else
            dn_fold_small(op, mine, operands, team->size, result);
    }
    dn_stream_release(stream, posters);
    return true;
}
