/* The short way through a blocking collective whose data fits a notice.
 *
 * These play the same round as the algorithms of algorithms.h, so ranks need not agree on using them. Each
 * returns false at the first unusual thing, such as a pending call, a detour or calls that differ. The
 * algorithm then takes the round up where it was left. */
#pragma once

#include "coll/board/board.h"

bool dn_quick_barrier(dn_comm *comm);
bool dn_quick_bcast(dn_comm *comm, const dn_buffer *data, int root);
/* In place of dn_board_flat_reduce. `result` is NULL on a rank that wants none. */
bool dn_quick_reduce(dn_comm *comm, const void *mine, void *result, size_t bytes, dn_kernel *kernel);
