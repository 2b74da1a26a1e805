/* Which algorithm runs a collective. A choice rests only on what all ranks agree on: where they are, how
 * many they are, the size in bytes, and the operation. choose.c chooses on one node, and levels/ across
 * nodes. */
#pragma once

#include "coll/schedule.h"
#include "coll/shm/segment.h"

/* Each of these gives a method with no algorithm when the collective is to be made of messages, as it
 * is without a team. `bytes` is the size of one rank's block. */
dn_segment_method dn_choose_segment_barrier(const dn_team *team);
dn_segment_method dn_choose_segment_bcast(const dn_team *team);
dn_segment_method dn_choose_segment_allgather(const dn_team *team, size_t bytes);
dn_segment_method dn_choose_segment_alltoall(const dn_team *team, size_t bytes);
dn_segment_method dn_choose_segment_reduction(const dn_team *team, const dn_op *op, const dn_buffer *data);
dn_segment_method dn_choose_segment_reduce_scatter(const dn_team *team, const dn_op *op,
                                                   const dn_buffer *block);

/* Each of these appends an algorithm of algorithms/algorithms.h, which describes the arguments, to a
 * schedule. `uniform` says that all ranks know all blocks to have one size. */
void dn_choose_barrier(dn_schedule *schedule);
void dn_choose_bcast(dn_schedule *schedule, dn_buffer data, int root);
void dn_choose_gather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, int root, bool uniform);
void dn_choose_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer mine, int root,
                       bool uniform);
void dn_choose_allgather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, bool uniform);
void dn_choose_alltoall(dn_schedule *schedule, const dn_buffer *send, const dn_buffer *receive, bool uniform);
void dn_choose_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_choose_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result);
void dn_choose_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive);
/* Only the counts of `shares` are set: they say how much of the result each rank gets. */
void dn_choose_reduce_scatter(dn_schedule *schedule, dn_buffer mine, dn_buffer *shares, dn_buffer result);
/* Its second half: rank 0 has the `whole` result, and the others a buffer of the same type and count. */
void dn_choose_scatter_shares(dn_schedule *schedule, dn_buffer whole, dn_buffer *shares, dn_buffer result);
