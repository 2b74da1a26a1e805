/* Collectives across nodes, in two levels: the ranks of a node work together on their segments, and only
 * their leader uses the network. With one rank on a node, the first level costs nothing.
 *
 * Each function appends to a schedule whose communicator has a placement. The arguments are as in
 * algorithms/algorithms.h and choose.h. */
#pragma once

#include "coll/levels/network.h"

void dn_two_level_barrier(dn_schedule *schedule);
void dn_two_level_bcast(dn_schedule *schedule, dn_buffer data, int root);
void dn_two_level_allgather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks);
/* These need blocks of one size. */
void dn_two_level_gather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, int root);
void dn_two_level_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer mine, int root);

/* Whether the communicator has a placement, and the schedule's operation allows reducing node by node. */
bool dn_two_levels_can_reduce(const dn_schedule *schedule);
void dn_two_level_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_two_level_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result);
/* For a placement that keeps order. */
void dn_two_level_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive);

/* For operations that commute. */
void dn_two_level_reduce_scatter(dn_schedule *schedule, dn_buffer mine, dn_buffer *shares, dn_buffer result);
void dn_two_level_scatter_shares(dn_schedule *schedule, dn_buffer whole, dn_buffer *shares, dn_buffer result);
