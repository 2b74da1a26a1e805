/* Collectives on the shared segments of one node. Each function does what it can without waiting, and
 * says whether the collective is done. Costs are for p ranks and n bytes from each. */
#pragma once

#include "coll/shm/segment.h"

dn_segment_algorithm dn_segment_barrier;
dn_segment_algorithm dn_segment_bcast;
dn_segment_algorithm dn_segment_allgather;
dn_segment_algorithm dn_segment_alltoall;

/* These keep rank order, and need a kernel and contiguous buffers. A rank whose receive buffer has no type
 * takes part, but wants no result. */
dn_segment_algorithm dn_segment_flat_reduce;
dn_segment_algorithm dn_segment_sliced_reduce;
dn_segment_algorithm dn_segment_reduce_scatter;
