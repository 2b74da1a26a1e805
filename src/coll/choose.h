/* Which algorithm runs a collective. A choice rests only on what all ranks agree on: where they are, how many
 * they are, the size in bytes, and the operation. This file chooses the method as a whole, shm/ chooses
 * within a team, and levels/network.c between nodes.
 *
 * Each function appends to a schedule. algorithms/algorithms.h describes the arguments. */
#pragma once

#include "coll/schedule.h"

void dn_choose_barrier(dn_schedule *schedule);
void dn_choose_bcast(dn_schedule *schedule, dn_buffer data, int root);
void dn_choose_gather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks, int root);
void dn_choose_scatter(dn_schedule *schedule, const dn_row *blocks, const dn_buffer *mine, int root);
void dn_choose_allgather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks);
/* In place, `send` is `receive`. */
void dn_choose_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive);
void dn_choose_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_choose_allreduce(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result);
void dn_choose_scan(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result, bool inclusive);
/* The slices of `mine` say how much of the result each rank gets. */
void dn_choose_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result);
