/* After round k a rank holds the result of the 2^(k+1) ranks that end with itself: it has put that of
 * the rank 2^k behind in front of its own. Cost: log p rounds of n bytes. */
#include "coll/message/algorithms.h"

/* Scans `running` in place over the ranks from `first` on. */
static void scan_from(dn_plan *plan, dn_buffer running, int first)
{
    dn_buffer incoming = dn_plan_scratch(plan, running);
    for (int distance = 1; distance < plan->size - first; distance *= 2) {
        bool receives = plan->rank - distance >= first;
        if (receives)
            dn_plan_receive(plan, incoming, plan->rank - distance);
        if (distance < plan->size - plan->rank)
            dn_plan_send(plan, running, plan->rank + distance);
        dn_plan_wait(plan);
        if (receives)
            dn_plan_reduce(plan, incoming, running);
    }
}

void dn_doubling_scan(dn_plan *plan, dn_buffer mine, dn_buffer result)
{
    dn_plan_copy(plan, mine, result);
    scan_from(plan, result, 0);
}

/* The data moves up one rank first. */
void dn_doubling_exscan(dn_plan *plan, dn_buffer mine, dn_buffer result)
{
    if (plan->rank + 1 < plan->size)
        dn_plan_send(plan, mine, plan->rank + 1);
    if (plan->rank == 0) {
        dn_plan_wait(plan);
        return;
    }
    dn_buffer moved = mine.base == result.base ? dn_plan_scratch(plan, mine) : result;
    dn_plan_receive(plan, moved, plan->rank - 1);
    dn_plan_wait(plan);
    dn_plan_copy(plan, moved, result);
    scan_from(plan, result, 1);
}
