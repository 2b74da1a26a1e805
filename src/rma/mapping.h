/* rma/mapping.h: the shared memory of allocated and shared windows. Each node has its own: the
 * lock words of its ranks, and then their parts. */
#pragma once

#include "rma/window.h"

/* Collective. The targets' sizes must be known; it fills in the bases and lock words of those on this node.
 * Every part starts at a multiple of `alignment`, or with `contiguous` only the first. Otherwise an empty
 * part has no address. */
int dn_window_map(dn_window *window, size_t alignment, bool contiguous);
