/* A blocking collective of a single team, whose data fits a flag, without a schedule.
 *
 * These play the same round as the steps of steps.h, so ranks need not agree on using them. Each returns
 * false at the first unusual thing, such as a pending call, a fallback or calls that differ. The schedule
 * then takes the round up where it was left. `stream` is the communicator's flat one (state.h). */
#pragma once

#include "coll/shm/steps.h"

bool dn_barrier_fast(dn_comm *comm, dn_stream *stream);
bool dn_bcast_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *data, int root);
bool dn_allgather_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine, const dn_buffer *first_block);
/* `root` may be DN_EVERY_MEMBER. */
bool dn_reduce_fast(dn_comm *comm, dn_stream *stream, const dn_buffer *mine, void *result, const dn_op *op,
                    int root);
