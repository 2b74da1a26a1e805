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
    if (dn_likely(bytes <= 32))
        dn_copy_short(flag->bytes, data, bytes);
    else
        dn_copy(flag->bytes, data, bytes);
    dn_stream_publish(stream, flag, dn_heading_of(bytes, DN_IN_FLAG, comm->coll.fingerprint), team->others);
    return true;
}

static DN_NOINLINE bool wait_patiently(const dn_comm *comm, const dn_stream *stream, int rank,
                                       const dn_flag *flag)
{
    dn_wait_for(dn_reason_collective(dn_comm_peer(comm, rank), comm->coll.fingerprint, comm),
                dn_flag_is_current(flag, stream) || dn_fallbacks_exist(stream->team));
    return dn_flag_is_current(flag, stream);
}

/* NULL unless the rank's post is of this call, and so lies in its flag. */
static const char *await(const dn_comm *comm, const dn_stream *stream, int rank, size_t bytes)
{
    const dn_flag *flag = dn_slot_flag(stream, stream->round, rank);
    for (int looks = dn_oversubscribed ? 0 : EAGER_LOOKS; !dn_flag_is_current(flag, stream); looks--) {
        __builtin_prefetch(flag->bytes + bytes - 1); /* so that a second line arrives with the first */
        if (looks == 0 && !wait_patiently(comm, stream, rank, flag))
            return NULL;
    }
    return flag->heading.fingerprint == comm->coll.fingerprint ? flag->bytes : NULL;
}

static void release(dn_stream *stream, dn_member_set posters)
{
    dn_members_each (poster, posters)
        dn_slot_acknowledge(stream, poster);
    dn_stream_heard(stream, posters);
    dn_stream_pass(stream);
}

FLATTEN bool dn_barrier_fast(dn_comm *comm, dn_stream *stream)
{
    dn_progress_now_and_then();
    if (!post(comm, stream, NULL, 0))
        return false;
    dn_members_each (rank, stream->team->others)
        if (!await(comm, stream, rank, 0))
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
    const char *theirs = is_idle(stream) ? await(comm, stream, root, bytes) : NULL;
    if (!theirs)
        return false;
    dn_copy(dn_buffer_start(data), theirs, bytes);
    release(stream, dn_only_member(root));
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
    dn_members_each (rank, team->others)
        if (!(operands[rank] = await(comm, stream, rank, bytes)))
            return false;
    if (result && team->size == 2)
        kernel(result, operands[0], operands[1], bytes);
    else if (result)
        dn_fold_small(kernel, operands, team->size, result, bytes);
    release(stream, team->others);
    return true;
}
