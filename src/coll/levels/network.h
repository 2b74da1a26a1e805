/* The cost model that chooses algorithms between nodes. It knows only the numbers of nodes, ranks and bytes,
 * on which all ranks agree however their nodes differ. */
#pragma once

#include "coll/schedule.h"

/* Each of these appends the cheapest algorithm to a schedule that addresses the leaders. */
/* Each leader's own slice is already filled. */
void dn_network_allgather(dn_schedule *schedule, const dn_slices *blocks);
void dn_network_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_network_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result);

/* Whether a broadcast should be scattered and then gathered by all, and not go down a tree whole. */
bool dn_network_cuts_bcast(int nodes, dn_count bytes);

/* Into how many chunks to cut data, so that the nodes can work on one while the next crosses the network. */
int dn_network_chunks(const dn_placement *placement, dn_count bytes);

typedef enum { DN_ALLTOALL_DIRECT, DN_ALLTOALL_BRUCK, DN_ALLTOALL_BY_NODES } dn_alltoall_method;

dn_alltoall_method dn_network_alltoall_method(const dn_placement *placement, dn_count block);
