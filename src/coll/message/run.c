#include "coll/message/run.h"

dn_block_run dn_plan_blocks(const dn_plan *plan, const dn_buffer *blocks, int first, int length)
{
    int before_end = dn_min(length, plan->size - first);
    dn_block_run run = {1, {dn_join(blocks + first, before_end)}};
    if (before_end < length)
        run.parts[run.count++] = dn_join(blocks, length - before_end);
    return run;
}

void dn_plan_send_run(dn_plan *plan, dn_block_run run, int rank)
{
    for (int i = 0; i < run.count; i++)
        dn_plan_send(plan, run.parts[i], rank);
}

void dn_plan_receive_run(dn_plan *plan, dn_block_run run, int rank)
{
    for (int i = 0; i < run.count; i++)
        dn_plan_receive(plan, run.parts[i], rank);
}
