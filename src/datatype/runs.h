/* datatype/runs.h: where a type's bytes lie, for files and windows.
 *
 *     dn_runs runs;
 *     dn_runs_start(&runs, type, offset, bytes);
 *     for (dn_run run; dn_runs_next(&runs, &run);)
 *         ...
 *
 * The type repeats at its extent for as long as bytes are wanted, so count items are count * size bytes. */
#pragma once

#include "datatype/type.h"

typedef struct {
    dn_count displacement, length;
} dn_run;

enum { DN_RUNS_BATCH = 64 };

typedef struct {
    const dn_type *type;
    dn_count offset, end; /* the packed bytes that are not yet in the batch */
    int next, filled;
    dn_run batch[DN_RUNS_BATCH];
} dn_runs;

/* Covers the packed bytes [offset, offset + bytes). It holds no resource: drop it at any point. */
void dn_runs_start(dn_runs *runs, const dn_type *type, dn_count offset, dn_count bytes);

/* For dn_runs_next. False at the end. */
bool dn_runs_refill(dn_runs *runs);

/* Gives the runs in packing order: none is empty, and those that touch are joined. False at the end. */
static inline bool dn_runs_next(dn_runs *runs, dn_run *run)
{
    if (runs->next == runs->filled && !dn_runs_refill(runs))
        return false;
    *run = runs->batch[runs->next++];
    return true;
}

/* For a type that holds data: about how long its runs are, if those of two items never touch. */
static inline dn_count dn_runs_mean_length(const dn_type *type)
{
    return type->size / dn_max(type->compiled.whole.runs, 1);
}

/* For packing: fills the batch with the runs of a loop's body, which has at most DN_RUNS_BATCH. */
void dn_runs_of_unit(dn_runs *runs, const dn_loop *loop);
