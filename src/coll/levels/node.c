#include "coll/levels/node.h"

#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"

static dn_placement *turn_to_node(dn_schedule *schedule)
{
    dn_placement *placement = dn_schedule_placement(schedule);
    dn_schedule_among(schedule, &placement->local);
    return placement;
}

static void turn_to_leaders(dn_schedule *schedule)
{
    dn_schedule_among(schedule, &dn_schedule_placement(schedule)->leaders);
}

void dn_node_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    dn_placement *placement = turn_to_node(schedule);
    int place = 0;
    while (placement->local.ranks[place] != root)
        place++;
    dn_segment_method method = dn_choose_segment_bcast(placement->stream.team);
    if (method.algorithm)
        dn_schedule_segment(schedule, &(dn_segment_job){method, data, data, .root = place},
                            &placement->stream);
    else
        dn_binomial_bcast(schedule, data, place);
    turn_to_leaders(schedule);
}

dn_buffer dn_node_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer total)
{
    dn_placement *placement = turn_to_node(schedule);
    if (schedule->size == 1)
        total = mine;
    else if (schedule->rank > 0)
        total = (dn_buffer){0};
    else if (!total.type)
        total = dn_schedule_scratch(schedule, mine);

    dn_segment_method method = dn_choose_segment_reduction(placement->stream.team, schedule->op, &mine);
    if (method.algorithm)
        dn_schedule_segment(
            schedule, &(dn_segment_job){method, mine, total, .kernel = dn_op_kernel(schedule->op, mine.type)},
            &placement->stream);
    else
        dn_binomial_reduce(schedule, mine, total, 0);
    turn_to_leaders(schedule);
    return total;
}

void dn_node_gather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks)
{
    turn_to_node(schedule);
    dn_linear_gather(schedule, mine, blocks, 0);
    turn_to_leaders(schedule);
}

void dn_node_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer mine)
{
    turn_to_node(schedule);
    dn_linear_scatter(schedule, blocks, mine, 0);
    turn_to_leaders(schedule);
}

void dn_node_pass(dn_schedule *schedule, dn_buffer data, int from, int to)
{
    dn_schedule_among(schedule, NULL);
    if (from != to && schedule->rank == from)
        dn_schedule_send(schedule, data, to);
    if (from != to && schedule->rank == to)
        dn_schedule_receive(schedule, data, from);
    dn_schedule_wait(schedule);
    turn_to_leaders(schedule);
}
