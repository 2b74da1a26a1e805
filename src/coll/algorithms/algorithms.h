/* Collectives made of messages, which work on any transport. Each function appends to a schedule what this
 * rank does, and ends with nothing in flight, so that they can follow one another.
 *
 * Rows and slices have a block for each rank. Data is in place when `mine` is the very buffer that it would
 * be copied to. Costs are for p ranks and n bytes in all. */
#pragma once

#include "coll/schedule.h"

void dn_dissemination_barrier(dn_schedule *schedule);

void dn_binomial_bcast(dn_schedule *schedule, dn_buffer data, int root);

/* Only the root has `blocks`. */
void dn_linear_gather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks, int root);
void dn_linear_scatter(dn_schedule *schedule, const dn_row *blocks, dn_buffer mine, int root);

/* In these, every rank has all the `blocks`, and works in place in them. A rank that `has_all` is sent
 * nothing; it may be MPI_PROC_NULL. */
void dn_binomial_gather(dn_schedule *schedule, const dn_slices *blocks, int root);
void dn_binomial_scatter(dn_schedule *schedule, const dn_slices *blocks, int root);
void dn_doubling_allgather(dn_schedule *schedule, const dn_slices *blocks, int has_all);
void dn_ring_allgather(dn_schedule *schedule, const dn_slices *blocks);

/* Bruck's needs blocks of one size, and allows `send` to be `receive`. */
void dn_direct_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive);
void dn_bruck_alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive, int radix);
void dn_swapping_alltoall(dn_schedule *schedule, const dn_row *blocks);
void dn_neighbor_exchange(dn_schedule *schedule, const dn_row *send, const dn_row *receive);

/* These keep rank order. */
void dn_binomial_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root);
void dn_doubling_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result);
void dn_doubling_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result);
void dn_doubling_exscan(dn_schedule *schedule, dn_buffer mine, dn_buffer result);

/* For predefined operations. */
void dn_ring_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result);

/* For operations that commute, and several ranks. The two sets of slices are either the same or apart. The
 * result is the rank's own slice of `sums`, whose others are overwritten. */
void dn_halving_reduce_scatter(dn_schedule *schedule, const dn_slices *blocks, const dn_slices *sums);
