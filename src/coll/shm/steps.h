/* The steps of a schedule in which a team meets in shared memory. All members add the same ones, in the same
 * order. Ranks, roots and the blocks of rows are numbered by member. Costs are for p members with n bytes
 * each.
 *
 * In a pipeline, broadcasts and reductions follow the stage before them piece by piece. */
#pragma once

#include "coll/schedule.h"

/* In a team this wide, an alltoall's posts have less than 64 KiB of each block (rounds.h). Among 16 ranks of
 * a Xeon, messages nearly halve the time for blocks of 256 KiB. Between two they can take 8% longer. */
enum { DN_WIDE_TEAM = 6 };

void dn_team_barrier(dn_schedule *schedule, const dn_level *level);
void dn_team_bcast(dn_schedule *schedule, const dn_level *level, const dn_buffer *data, int root);

/* Blocks are in place if `mine`, or each block of `send`, is the very buffer that it would be copied to. */
void dn_team_allgather(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine,
                       const dn_row *blocks);
/* For blocks of one size. */
void dn_team_alltoall(dn_schedule *schedule, const dn_level *level, const dn_row *send,
                      const dn_row *receive);

/* For blocks of any sizes, on which the members need not agree. Only the root has `blocks`. */
void dn_team_gather(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine, const dn_row *blocks,
                    int root);
void dn_team_scatter(dn_schedule *schedule, const dn_level *level, const dn_row *blocks,
                     const dn_buffer *mine, int root);
/* Not in place. */
void dn_team_alltoallv(dn_schedule *schedule, const dn_level *level, const dn_row *send,
                       const dn_row *receive);

/* Reductions take any operation and type, and keep the members' order (fold.h). */

enum { DN_EVERY_MEMBER = -1 };

/* `root` may be DN_EVERY_MEMBER. Only those who get the result need a `result`. */
void dn_team_reduce(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine,
                    const dn_buffer *result, int root);
void dn_team_reduce_scatter(dn_schedule *schedule, const dn_level *level, const dn_slices *mine,
                            dn_buffer result);
void dn_team_scan(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine,
                  const dn_buffer *result, bool inclusive);
