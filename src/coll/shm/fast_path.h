/* A blocking collective of a single team, whose data fits a flag, without a schedule.
 *
 * These play the same round as the steps of steps.h, so ranks need not agree on using them. Each returns
 * false at the first unusual thing, such as a pending call, a fallback or calls that differ. The schedule
 * then takes the round up where it was left. `stream` is the communicator's flat one (state.h). */
#pragma once

#include "coll/shm/steps.h"

/* A rank that has nobody to meet at most copies its data, if it has any. */
static inline bool dn_is_alone(const dn_comm *comm, dn_form form)
{
    return comm->size == 1 && !dn_comm_is_inter(comm) && !form.request;
}

static inline int dn_finish_alone(const dn_buffer *mine, const dn_buffer *result)
{
    dn_progress_now_and_then();
    if (mine && !dn_same_place(mine, result))
        dn_buffer_move(*result, *mine, 0, dn_buffer_size(mine));
    return MPI_SUCCESS;
}

/* A rank that `posts_last` does so only when it has seen all the others' posts, and so leaves first. */
bool dn_barrier_fast(dn_comm *comm, dn_stream *stream, bool posts_last);
bool dn_bcast_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *data, int root);
bool dn_allgather_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine, const dn_buffer *first_block);
/* `root` may be DN_EVERY_MEMBER. */
bool dn_reduce_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine, void *result, const dn_op *op,
                    int root);
