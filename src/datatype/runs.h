/* datatype/runs.h: where a type's bytes lie, for files and windows.
 *
 *     dn_runs runs;
 *     dn_runs_start(&runs, type, offset, bytes);
 *     for (dn_run run; dn_runs_next(&runs, &run);)
 *         ...
 *
 * The type repeats at its extent for as long as bytes are wanted, so count items are count * size bytes. */
#ifndef DN_DATATYPE_RUNS_H
#define DN_DATATYPE_RUNS_H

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

/* Gives the runs in packing order: none is empty, and those that touch are joined. False at the end. */
bool dn_runs_next(dn_runs *runs, dn_run *run);

#endif
