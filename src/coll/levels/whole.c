/* The two-level collectives in which every rank's data is of a piece: barrier, broadcast and reductions. */
#include "coll/levels/levels.h"
#include "coll/levels/machine.h"
#include "coll/message/algorithms.h"

void dn_two_level_barrier(dn_plan *plan)
{
    dn_machine_reduce(plan, dn_no_data(), dn_no_data());
    if (dn_plan_leads(plan))
        dn_dissemination_barrier(plan);
    dn_machine_bcast(plan, dn_no_data(), dn_plan_leader(plan));
}

void dn_two_level_bcast(dn_plan *plan, dn_buffer data, int root)
{
    const dn_placement *placement = dn_plan_placement(plan);
    int source = placement->machine_of[root];
    bool machine_goes_first = source == placement->leaders.rank && root != dn_plan_leader(plan);
    if (machine_goes_first)
        dn_machine_bcast(plan, data, root);
    dn_plan_among(plan, &placement->leaders);
    if (dn_plan_leads(plan))
        dn_network_bcast(plan, data, source);
    if (!machine_goes_first)
        dn_machine_bcast(plan, data, dn_plan_leader(plan));
}

bool dn_two_levels_can_reduce(const dn_plan *plan)
{
    const dn_placement *placement = dn_plan_placement(plan);
    return placement && (plan->op->commutative || placement->keeps_order);
}

void dn_two_level_reduce(dn_plan *plan, dn_buffer mine, dn_buffer result, int root)
{
    const dn_placement *placement = dn_plan_placement(plan);
    int destination = placement->machine_of[root], relay = placement->leaders.ranks[destination];
    bool is_root = plan->comm->rank == root;
    dn_buffer total = dn_machine_reduce(plan, mine, is_root ? result : (dn_buffer){0});
    if (dn_plan_leads(plan)) {
        /* The root is on the relay's machine, so that has scratch space. */
        if (!is_root)
            result = total;
        dn_network_reduce(plan, total, result, destination);
    }
    dn_machine_pass(plan, result, relay, root);
}

void dn_two_level_allreduce(dn_plan *plan, dn_buffer mine, dn_buffer result)
{
    dn_buffer total = dn_machine_reduce(plan, mine, result);
    if (dn_plan_leads(plan))
        dn_network_allreduce(plan, total, result);
    dn_machine_bcast(plan, result, dn_plan_leader(plan));
}

/* The leaders find what all earlier machines come to, and each puts that in front of its own data. */
void dn_two_level_scan(dn_plan *plan, dn_buffer mine, dn_buffer result, bool inclusive)
{
    const dn_placement *placement = dn_plan_placement(plan);
    dn_buffer total = dn_machine_reduce(plan, mine, (dn_buffer){0}), before = {0};
    if (dn_plan_leads(plan)) {
        before = dn_plan_scratch(plan, mine);
        dn_doubling_exscan(plan, total, before);
    }
    bool has_earlier = dn_plan_leads(plan) && placement->leaders.rank > 0;
    if (has_earlier) {
        dn_buffer own = mine;
        mine = dn_plan_scratch(plan, own);
        dn_plan_copy(plan, own, mine);
        dn_plan_reduce(plan, before, mine);
    }
    dn_plan_among(plan, &placement->local);
    (inclusive ? dn_doubling_scan : dn_doubling_exscan)(plan, mine, result);
    if (has_earlier && !inclusive)
        dn_plan_copy(plan, before, result);
}
