/* In round k each rank signals the one 2^k ahead of it, and so has heard, directly or not, from the
 * 2^(k+1) - 1 behind it. Cost: log p rounds of an empty message. */
#include "coll/message/algorithms.h"

void dn_dissemination_barrier(dn_plan *plan)
{
    for (int distance = 1; distance < plan->size; distance *= 2) {
        dn_plan_receive(plan, dn_no_data(), dn_plan_ahead(plan, -distance));
        dn_plan_send(plan, dn_no_data(), dn_plan_ahead(plan, distance));
        dn_plan_wait(plan);
    }
}
