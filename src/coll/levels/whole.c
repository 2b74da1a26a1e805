/* The two-level collectives in which every rank's data is of a piece: barrier, broadcast and reductions. */
#include "coll/algorithms/algorithms.h"
#include "coll/levels/levels.h"
#include "coll/levels/node.h"

void dn_two_level_barrier(dn_schedule *schedule)
{
    dn_node_reduce(schedule, dn_no_data(), dn_no_data());
    if (dn_schedule_leads(schedule))
        dn_dissemination_barrier(schedule);
    dn_node_bcast(schedule, dn_no_data(), dn_schedule_leader(schedule));
}

void dn_two_level_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    int source = placement->node_of[root];
    bool node_goes_first = source == placement->leaders.rank && root != dn_schedule_leader(schedule);
    if (node_goes_first)
        dn_node_bcast(schedule, data, root);
    dn_schedule_among(schedule, &placement->leaders);
    if (dn_schedule_leads(schedule))
        dn_network_bcast(schedule, data, source);
    if (!node_goes_first)
        dn_node_bcast(schedule, data, dn_schedule_leader(schedule));
}

bool dn_two_levels_can_reduce(const dn_schedule *schedule)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    return placement && (schedule->op->commutative || placement->keeps_order);
}

void dn_two_level_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    int destination = placement->node_of[root], leader = placement->leaders.ranks[destination];
    bool is_root = schedule->comm->rank == root;
    dn_buffer total = dn_node_reduce(schedule, mine, is_root ? result : (dn_buffer){0});
    if (dn_schedule_leads(schedule)) {
        /* The root is on the leader's node, so that has scratch space. */
        if (!is_root)
            result = total;
        dn_network_reduce(schedule, total, result, destination);
    }
    dn_node_pass(schedule, result, leader, root);
}

void dn_two_level_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    dn_buffer total = dn_node_reduce(schedule, mine, result);
    if (dn_schedule_leads(schedule))
        dn_network_allreduce(schedule, total, result);
    dn_node_bcast(schedule, result, dn_schedule_leader(schedule));
}

/* The leaders find what all earlier nodes come to, and each puts that in front of its own data. */
void dn_two_level_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    dn_buffer total = dn_node_reduce(schedule, mine, (dn_buffer){0}), before = {0};
    if (dn_schedule_leads(schedule)) {
        before = dn_schedule_scratch(schedule, mine);
        dn_doubling_exscan(schedule, total, before);
    }
    bool has_earlier = dn_schedule_leads(schedule) && placement->leaders.rank > 0;
    if (has_earlier) {
        dn_buffer own = mine;
        mine = dn_schedule_scratch(schedule, own);
        dn_schedule_copy(schedule, own, mine);
        dn_schedule_reduce(schedule, before, mine);
    }
    dn_schedule_among(schedule, &placement->local);
    (inclusive ? dn_doubling_scan : dn_doubling_exscan)(schedule, mine, result);
    if (has_earlier && !inclusive)
        dn_schedule_copy(schedule, before, result);
}
