/* Collectives over the hierarchy (hierarchy.h): steps in each of this rank's teams, and between them the
 * messages of the nodes' leaders. A level that a communicator lacks costs nothing, so these serve one team, a
 * large node and a cluster alike.
 *
 * Each function appends to a schedule that addresses a whole intracommunicator, unless it says otherwise, and
 * leaves it so. The arguments are as in algorithms/algorithms.h. */
#pragma once

#include "coll/schedule.h"

/* ---- whole.c: every rank's data is of one piece ---- */

void dn_tree_barrier(dn_schedule *schedule);
void dn_tree_bcast(dn_schedule *schedule, dn_buffer data, int root);
void dn_tree_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_tree_allreduce(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result);
void dn_tree_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive);

/* Parts of those. The first gives the node's leader the node's result, which is `mine` if it is alone. */
dn_buffer dn_reduce_within_node(dn_schedule *schedule, dn_buffer mine);
void dn_bcast_within_node(dn_schedule *schedule, dn_buffer data);

/* ---- blockwise.c: each rank has a block, whose size all know ---- */

void dn_tree_allgather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks);
/* The slices of `mine` say how much of the result each rank gets. */
void dn_tree_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result);
/* Its second half. Only rank 0 has data in `sums`. */
void dn_tree_scatter_sums(dn_schedule *schedule, const dn_slices *sums, dn_buffer result);

/* ---- bundles.c: blocks of any size, to or from a root. These serve intercommunicators too ---- */

void dn_tree_gather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks, int root);
void dn_tree_scatter(dn_schedule *schedule, const dn_row *blocks, dn_buffer mine, int root);

/* ---- alltoall.c: for blocks of one size, on several nodes. `send` may be `receive` ---- */

void dn_alltoall_by_nodes(dn_schedule *schedule, const dn_row *send, const dn_row *receive);

/* How many of a node's ranks share its traffic in that. */
static inline int dn_alltoall_agents(int node_size, int nodes)
{
    return dn_min(dn_min(node_size, nodes), DN_TEAM_WIDTH);
}

/* ---- between_groups.c: on an intercommunicator ---- */

void dn_inter_bcast(dn_schedule *schedule, dn_buffer data, int root);
/* For blocks of one size. */
void dn_inter_allgather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks);
void dn_inter_direct_allgather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks);
void dn_inter_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_inter_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result);
void dn_inter_barrier(dn_schedule *schedule);
void dn_inter_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result);

/* ---- for these files ---- */

static inline const dn_placement *dn_schedule_nodes(const dn_schedule *schedule)
{
    return &dn_schedule_hierarchy(schedule)->nodes;
}

/* Turns to the nodes' leaders, if this rank is one. dn_schedule_among turns back. */
static inline bool dn_schedule_among_leaders(dn_schedule *schedule)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    if (nodes->own_index == 0)
        dn_schedule_among(schedule, &(dn_circle){nodes->nodes, nodes->own_node, NULL, nodes});
    return nodes->own_index == 0;
}

/* Copies each rank's block into its slice of `arranged`, which is in node order, or out of it. */
void dn_schedule_arrange(dn_schedule *schedule, const dn_row *blocks, const dn_slices *arranged, bool inward);
