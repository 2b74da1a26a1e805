/* Collectives on the shared boards of one machine. Each function does what it can without waiting, and
 * says whether the collective is done. Costs are for p ranks and n bytes from each. */
#pragma once

#include "coll/board/board.h"

dn_board_algorithm dn_board_barrier;
dn_board_algorithm dn_board_bcast;
dn_board_algorithm dn_board_allgather;
dn_board_algorithm dn_board_alltoall;

/* These keep rank order, and need a kernel and dense buffers. A rank whose receive buffer has no type
 * takes part, but wants no result. */
dn_board_algorithm dn_board_flat_reduce;
dn_board_algorithm dn_board_sliced_reduce;
dn_board_algorithm dn_board_reduce_scatter;
