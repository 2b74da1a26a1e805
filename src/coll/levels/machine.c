#include "coll/levels/machine.h"

#include "coll/choose.h"
#include "coll/message/algorithms.h"

static dn_placement *turn_to_machine(dn_plan *plan)
{
    dn_placement *placement = dn_plan_placement(plan);
    dn_plan_among(plan, &placement->local);
    return placement;
}

static void turn_to_leaders(dn_plan *plan)
{
    dn_plan_among(plan, &dn_plan_placement(plan)->leaders);
}

void dn_machine_bcast(dn_plan *plan, dn_buffer data, int root)
{
    dn_placement *placement = turn_to_machine(plan);
    int place = 0;
    while (placement->local.ranks[place] != root)
        place++;
    dn_board_method method = dn_choose_board_bcast(placement->stream.team);
    if (method.algorithm)
        dn_plan_board(plan, &(dn_board_job){method, data, data, .root = place}, &placement->stream);
    else
        dn_binomial_bcast(plan, data, place);
    turn_to_leaders(plan);
}

dn_buffer dn_machine_reduce(dn_plan *plan, dn_buffer mine, dn_buffer total)
{
    dn_placement *placement = turn_to_machine(plan);
    if (plan->size == 1)
        total = mine;
    else if (plan->rank > 0)
        total = (dn_buffer){0};
    else if (!total.type)
        total = dn_plan_scratch(plan, mine);

    dn_board_method method = dn_choose_board_reduction(placement->stream.team, plan->op, &mine);
    if (method.algorithm)
        dn_plan_board(plan, &(dn_board_job){method, mine, total, .kernel = dn_op_kernel(plan->op, mine.type)},
                      &placement->stream);
    else
        dn_binomial_reduce(plan, mine, total, 0);
    turn_to_leaders(plan);
    return total;
}

void dn_machine_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks)
{
    turn_to_machine(plan);
    dn_linear_gather(plan, mine, blocks, 0);
    turn_to_leaders(plan);
}

void dn_machine_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine)
{
    turn_to_machine(plan);
    dn_linear_scatter(plan, blocks, mine, 0);
    turn_to_leaders(plan);
}

void dn_machine_pass(dn_plan *plan, dn_buffer data, int from, int to)
{
    dn_plan_among(plan, NULL);
    if (from != to && plan->rank == from)
        dn_plan_send(plan, data, to);
    if (from != to && plan->rank == to)
        dn_plan_receive(plan, data, from);
    dn_plan_wait(plan);
    turn_to_leaders(plan);
}
