#include "coll/algorithms/run.h"

dn_block_run dn_schedule_blocks(const dn_schedule *schedule, const dn_slices *blocks, int first, int length)
{
    int before_end = dn_min(length, schedule->size - first);
    dn_block_run run = {1, {dn_span(blocks, first, before_end)}};
    if (before_end < length)
        run.parts[run.count++] = dn_span(blocks, 0, length - before_end);
    return run;
}

void dn_schedule_send_run(dn_schedule *schedule, dn_block_run run, int rank)
{
    for (int i = 0; i < run.count; i++)
        dn_schedule_send(schedule, run.parts[i], rank);
}

void dn_schedule_receive_run(dn_schedule *schedule, dn_block_run run, int rank)
{
    for (int i = 0; i < run.count; i++)
        dn_schedule_receive(schedule, run.parts[i], rank);
}
