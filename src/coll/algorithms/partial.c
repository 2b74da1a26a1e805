#include "coll/algorithms/partial.h"

void dn_partial_merge(dn_schedule *schedule, dn_partial *partial, int peer)
{
    dn_buffer value = partial->value;
    dn_buffer incoming = partial->incoming.type ? partial->incoming : dn_schedule_scratch(schedule, value);
    dn_schedule_receive(schedule, incoming, peer);
    dn_schedule_wait(schedule);

    /* An operation writes over its right operand. */
    if (peer > schedule->rank) {
        dn_schedule_reduce(schedule, value, incoming);
        partial->value = incoming;
        partial->incoming = partial->writable ? value : (dn_buffer){0};
    } else {
        if (!partial->writable) {
            partial->value = dn_schedule_scratch(schedule, value);
            dn_schedule_copy(schedule, value, partial->value);
        }
        dn_schedule_reduce(schedule, incoming, partial->value);
        partial->incoming = incoming;
    }
    partial->writable = true;
}
