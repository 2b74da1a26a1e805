#include "coll/message/partial.h"

void dn_partial_merge(dn_plan *plan, dn_partial *partial, int peer)
{
    dn_buffer value = partial->value;
    dn_buffer incoming = partial->incoming.type ? partial->incoming : dn_plan_scratch(plan, value);
    dn_plan_receive(plan, incoming, peer);
    dn_plan_wait(plan);

    /* An operation writes over its right operand. */
    if (peer > plan->rank) {
        dn_plan_reduce(plan, value, incoming);
        partial->value = incoming;
        partial->incoming = partial->writable ? value : (dn_buffer){0};
    } else {
        if (!partial->writable) {
            partial->value = dn_plan_scratch(plan, value);
            dn_plan_copy(plan, value, partial->value);
        }
        dn_plan_reduce(plan, incoming, partial->value);
        partial->incoming = incoming;
    }
    partial->writable = true;
}
