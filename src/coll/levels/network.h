/* The cost model that chooses algorithms between nodes. It knows only the number of ranks and of bytes,
 * on which all ranks agree however their nodes differ. */
#pragma once

#include "coll/schedule.h"

/* Each of these appends the cheapest algorithm to a schedule that addresses the leaders. */
void dn_network_bcast(dn_schedule *schedule, dn_buffer data, int root);
/* Each rank's own block is already filled. */
void dn_network_allgather(dn_schedule *schedule, const dn_buffer *blocks);
void dn_network_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_network_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result);

/* Whether passing blocks on costs less than sending each straight to its place: in a gather or scatter, and
 * in an alltoall. */
bool dn_network_suits_tree(int ranks, dn_count block);
bool dn_network_suits_bruck_alltoall(int ranks, dn_count block);
