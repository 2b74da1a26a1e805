/* A partial result of a reduction: that of a run of ranks, which grows by merging with its neighbours. */
#pragma once

#include "coll/schedule.h"

typedef struct {
    dn_buffer value;    /* the caller's own data, which is never written, until the first merge */
    bool writable;      /* `value` is scratch space */
    dn_buffer incoming; /* scratch space, once it has a type */
} dn_partial;

static inline dn_partial dn_partial_start(dn_buffer mine)
{
    return (dn_partial){.value = mine};
}

/* Receives the partial result of the run next to this one from `peer`, waits, and joins the two with the
 * lower ranks on the left. */
void dn_partial_merge(dn_schedule *schedule, dn_partial *partial, int peer);
