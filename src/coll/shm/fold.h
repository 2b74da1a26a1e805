/* Reducing the packed operands of a team's members, with any operation and type.
 *
 * Operands are joined in pairs, then pairs of pairs, and so on: ((a b) (c d)) e. So the bits of a result
 * depend only on the members' order. They are the same however the data is cut, the same as a binomial tree
 * of messages gives, and the same for one wide team as for its runs of DN_TEAM_WIDTH under a team of their
 * leaders. */
#pragma once

#include "coll/schedule.h"

/* A user's function is given data of up to this size in one call, and larger data in parts of about this
 * size. */
#define DN_USER_CHUNK (32 * DN_KiB)

typedef struct {
    dn_schedule *schedule;
    dn_kernel *kernel; /* NULL for a user's operation */
    dn_buffer like;    /* the type of the data, and the most of it that is folded at once */

    /* fold.c's scratch space for a user's operation, from its first use. */
    char *spaces;
    dn_buffer left, right;
} dn_folder;

static inline void dn_folder_init(dn_folder *folder, dn_schedule *schedule, const dn_buffer *like)
{
    folder->schedule = schedule;
    folder->kernel = dn_op_kernel(schedule->op, like->type);
    folder->like = *like;
    folder->spaces = NULL;
}

/* A buffer from some offset on, which is a whole number of items. */
typedef struct {
    const dn_buffer *buffer;
    size_t offset;
} dn_buffer_tail;

/* Folds `bytes` of each of `count` operands into `out`. Operand number `own`, if there is one, is taken from
 * `mine` and not from the array. `out` may be that operand too, or overlap it from a lower address. */
void dn_fold(dn_folder *folder, const char *const *operands, int count, int own, dn_buffer_tail mine,
             dn_buffer_tail out, size_t bytes);

/* The same for two or more operands that are all packed and fit in a flag. */
void dn_fold_small(dn_kernel *kernel, const char *const *operands, int count, char *out, size_t bytes);
