/* datatype/deep.h: walking a layout that is nested too deeply for recursion.
 *
 * Packing and listing runs recurse once for each level of a layout, which is fastest. A thread's stack may be
 * small, so a deep layout is walked here, with its levels on the heap. Only datatype/ uses it. */
#pragma once

#include "datatype/layout.h"

/* A level takes a few hundred bytes of stack. */
enum { DN_LAYOUT_RECURSION_LIMIT = 32 };

static inline bool dn_sweep_is_deep(const dn_sweep *sweep)
{
    return sweep->loop.body && sweep->loop.body->depth > DN_LAYOUT_RECURSION_LIMIT;
}

/* False refuses the run, and ends the walk. */
typedef bool dn_run_visitor(void *state, dn_count displacement, dn_count length);

/* Visits the runs of the packed bytes [offset, offset + bytes) in order. Gives the bytes that were taken. */
dn_count dn_sweep_walk(const dn_sweep *sweep, dn_count offset, dn_count bytes, dn_run_visitor *visit,
                       void *state);
