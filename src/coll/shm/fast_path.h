/* The short way through a blocking collective whose data fits a flag.
 *
 * These play the same round as the algorithms of algorithms.h, so ranks need not agree on using them. Each
 * returns false at the first unusual thing, such as a pending call, a fallback or calls that differ. The
 * algorithm then takes the round up where it was left. */
#pragma once

#include "coll/shm/segment.h"

bool dn_barrier_fast(dn_comm *comm);
bool dn_bcast_fast(dn_comm *comm, const dn_buffer *data, int root);
/* In place of dn_segment_flat_reduce. `result` is NULL on a rank that wants none. */
bool dn_reduce_fast(dn_comm *comm, const void *mine, void *result, size_t bytes, dn_kernel *kernel);
