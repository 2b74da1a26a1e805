#include "coll/shm/fast_path.h"

#include "coll/shm/fallback.h"
#include "coll/shm/reductions.h"

#define FLATTEN __attribute__((flatten))

/* About as long as a peer that arrived at the same moment takes to be seen. */
enum { EAGER_LOOKS = 256 };

static bool is_idle(const dn_stream *stream)
{
    /* Acquire: another thread may have taken the last step. */
    return atomic_load_explicit(&stream->turn, memory_order_acquire) == stream->next_turn;
}

static bool post(const dn_comm *comm, dn_stream *stream, const void *data, size_t bytes)
{
    const dn_team *team = stream->team;
    if (!is_idle(stream) || dn_slot_claim(stream, stream->round, team->others) != DN_SLOT_CLAIMED)
        return false;
    dn_flag *flag = dn_slot_flag(stream, stream->round, team->rank);
    dn_copy_run(flag->bytes, data, bytes);
    dn_stream_publish(stream, flag, dn_heading_of(bytes, DN_IN_FLAG, 0, comm->coll.fingerprint),
                      team->others);
    return true;
}

static DN_NOINLINE bool wait_patiently(const dn_comm *comm, const dn_stream *stream, int rank,
                                       const dn_flag *flag)
{
    dn_wait_for(dn_reason_collective(dn_comm_peer(comm, rank), comm->coll.fingerprint, comm),
                dn_flag_is_current(flag, stream) || dn_fallbacks_exist(stream->team));
    return dn_flag_is_current(flag, stream);
}

/* Finds the bytes of each poster. False unless all are of this call, and so lie in their flags. */
static bool await(const dn_comm *comm, const dn_stream *stream, dn_member_set posters, size_t bytes,
                  const char *posts[])
{
    const dn_member *members = stream->team->members;
    const dn_flag *flags = dn_slot_flags(stream, stream->round);
    dn_members_each (rank, posters) {
        const dn_flag *flag = &flags[members[rank].place];
        for (int looks = 0; !dn_flag_is_current(flag, stream); looks++) {
            __builtin_prefetch(flag->bytes + bytes - 1); /* so that a second line arrives with the first */
            dn_stop_speculating();
            if ((looks == EAGER_LOOKS || dn_oversubscribed) && !wait_patiently(comm, stream, rank, flag))
                return false;
        }
        if (flag->heading.fingerprint != comm->coll.fingerprint)
            return false;
        posts[rank] = flag->bytes;
    }
    return true;
}

static void release(dn_stream *stream, dn_member_set posters)
{
    dn_slot_acknowledge(stream, posters);
    dn_stream_heard(stream, posters);
    dn_stream_pass(stream);
}

FLATTEN bool dn_barrier_fast(dn_comm *comm, dn_stream *stream)
{
    dn_progress_now_and_then();
    const char *posts[DN_TEAM_LIMIT];
    if (!post(comm, stream, NULL, 0) || !await(comm, stream, stream->team->others, 0, posts))
        return false;
    release(stream, stream->team->others);
    return true;
}

FLATTEN bool dn_bcast_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *data, int root)
{
    size_t bytes = dn_buffer_size(data);
    if (bytes > DN_FLAG_ROOM || !dn_buffer_is_plain(data))
        return false;
    dn_progress_now_and_then();
    if (root == stream->team->rank) {
        if (!post(comm, stream, dn_buffer_start(data), bytes))
            return false;
        dn_stream_pass(stream);
        return true;
    }
    const char *posts[DN_TEAM_LIMIT];
    if (!is_idle(stream) || !await(comm, stream, dn_only_member(root), bytes, posts))
        return false;
    /* The root is free to go on, and may already be waiting for this rank's next post. */
    dn_prefetch_to_write(dn_slot_flag(stream, stream->round + 1, stream->team->rank));
    dn_copy_run(dn_buffer_start(data), posts[root], bytes);
    release(stream, dn_only_member(root));
    return true;
}

FLATTEN bool dn_allgather_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine,
                               const dn_buffer *first_block)
{
    size_t bytes = dn_buffer_size(mine);
    if (bytes == 0 || bytes > DN_FLAG_ROOM || bytes != dn_buffer_size(first_block) ||
        !dn_buffer_is_plain(mine) || !dn_buffer_is_plain(first_block))
        return false;
    dn_progress_now_and_then();
    if (!post(comm, stream, dn_buffer_start(mine), bytes))
        return false;
    const dn_team *team = stream->team;
    char *blocks = dn_buffer_start(first_block);
    memmove(blocks + (size_t)team->rank * bytes, dn_buffer_start(mine), bytes); /* it is part of posting */
    const char *posts[DN_TEAM_LIMIT];
    if (!await(comm, stream, team->others, bytes, posts))
        return false;
    dn_members_each (rank, team->others)
        memcpy(blocks + (size_t)rank * bytes, posts[rank], bytes);
    release(stream, team->others);
    return true;
}

_Static_assert((size_t)DN_FLAG_ROOM *DN_TEAM_LIMIT <= DN_FLAT_READING, "what fits a flag is one round");

/* Under a predefined operation, all ranks have the same predefined type, whose data starts at its base. */
FLATTEN bool dn_reduce_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine, void *result,
                            const dn_op *op)
{
    size_t bytes = dn_buffer_size(mine);
    if (bytes == 0 || bytes > DN_FLAG_ROOM || !op->predefined || !dn_buffer_is_plain(mine))
        return false;
    dn_progress_now_and_then();
    if (!post(comm, stream, mine->base, bytes))
        return false;
    dn_kernel *kernel = dn_op_kernel(op, mine->type);
    const dn_team *team = stream->team;
    const char *operands[DN_TEAM_LIMIT];
    operands[team->rank] = mine->base;
    if (!await(comm, stream, team->others, bytes, operands))
        return false;
    if (result && team->size == 2)
        kernel(result, operands[0], operands[1], bytes);
    else if (result)
        dn_fold_small(kernel, operands, team->size, result, bytes);
    release(stream, team->others);
    return true;
}
