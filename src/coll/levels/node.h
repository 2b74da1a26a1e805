/* The first level: steps among the ranks of one node. Their leader is the first of them. Each function
 * leaves the schedule addressing the leaders, among whom only a leader may take steps. */
#pragma once

#include "coll/schedule.h"

static inline dn_placement *dn_schedule_placement(const dn_schedule *schedule)
{
    return dn_comm_placement(schedule->comm);
}

/* This node's, as a rank of the communicator. */
static inline int dn_schedule_leader(const dn_schedule *schedule)
{
    return dn_schedule_placement(schedule)->local.ranks[0];
}

static inline bool dn_schedule_leads(const dn_schedule *schedule)
{
    return dn_schedule_placement(schedule)->local.rank == 0;
}

/* `root` is a rank of the communicator, on this node. */
void dn_node_bcast(dn_schedule *schedule, dn_buffer data, int root);

/* Gives the leader the node's result: `mine` if it is alone, and otherwise `total`, or scratch space if
 * that has no type. */
dn_buffer dn_node_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer total);

/* The leader has `blocks` for the node's ranks. */
void dn_node_gather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks);
void dn_node_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer mine);

/* Passes data from one rank of the communicator to another, unless they are the same. */
void dn_node_pass(dn_schedule *schedule, dn_buffer data, int from, int to);
