/* The first level: steps among the ranks of one machine. Their leader is the first of them. Each function
 * leaves the plan addressing the leaders, among whom only a leader may take steps. */
#pragma once

#include "coll/plan.h"

static inline dn_placement *dn_plan_placement(const dn_plan *plan)
{
    return dn_comm_placement(plan->comm);
}

/* This machine's, as a rank of the communicator. */
static inline int dn_plan_leader(const dn_plan *plan)
{
    return dn_plan_placement(plan)->local.ranks[0];
}

static inline bool dn_plan_leads(const dn_plan *plan)
{
    return dn_plan_placement(plan)->local.rank == 0;
}

/* `root` is a rank of the communicator, on this machine. */
void dn_machine_bcast(dn_plan *plan, dn_buffer data, int root);

/* Gives the leader the machine's result: `mine` if it is alone, and otherwise `total`, or scratch space if
 * that has no type. */
dn_buffer dn_machine_reduce(dn_plan *plan, dn_buffer mine, dn_buffer total);

/* The leader has `blocks` for the machine's ranks. */
void dn_machine_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks);
void dn_machine_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine);

/* Passes data from one rank of the communicator to another, unless they are the same. */
void dn_machine_pass(dn_plan *plan, dn_buffer data, int from, int to);
