/* rma/mapping.h: the shared memory of allocated and shared windows: every guard, then every rank's part. */
#pragma once

#include "rma/window.h"

/* Collective. The targets' sizes must be known; it fills in their bases and guards. Every part starts at a
 * multiple of `alignment`, or with `contiguous` only the first. Otherwise an empty part has no address. */
int dn_window_map(dn_window *window, size_t alignment, bool contiguous);
