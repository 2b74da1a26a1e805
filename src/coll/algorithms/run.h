/* A run is the slices of several ranks that follow one another round the ring. It is one stretch of memory,
 * or two if it passes the last rank. Every rank cuts a run at the same place, so runs travel without a copy.
 */
#pragma once

#include "coll/schedule.h"

enum { DN_RUN_PARTS = 2 };

typedef struct {
    int count;
    dn_buffer parts[DN_RUN_PARTS];
} dn_block_run;

/* The `length` blocks from that of rank `first` on. */
dn_block_run dn_schedule_blocks(const dn_schedule *schedule, const dn_slices *blocks, int first, int length);

void dn_schedule_send_run(dn_schedule *schedule, dn_block_run run, int rank);
void dn_schedule_receive_run(dn_schedule *schedule, dn_block_run run, int rank);
