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
    folder->left.type = NULL;
}

/* A buffer from some offset on, which is a whole number of items. */
typedef struct {
    const dn_buffer *buffer;
    size_t offset;
} dn_buffer_tail;

/* Whether an operand can be read where it lies while `out` is written. A kernel may write over one, but only
 * exactly. */
static inline bool dn_fold_can_read(const dn_folder *folder, const char *operand, const char *out,
                                    size_t bytes)
{
    return (uintptr_t)operand - (uintptr_t)out >= bytes || (folder->kernel && operand == out);
}

/* Whether data of this size and type suits dn_fold_small. A pair such as MPI_DOUBLE_INT has a gap only at its
 * end, so a single one is packed as it lies. */
DN_INLINE bool dn_fold_is_small(const dn_buffer *data, const dn_op *op)
{
    const dn_type *type = data->type;
    bool is_packed =
        type->contiguous || (op->predefined && data->count == 1 && type->size == type->true_extent);
    return dn_buffer_size(data) - 1 < DN_FLAG_ROOM && is_packed && type->true_lower_bound == 0 &&
           !data->device;
}

/* Folds two or more operands, each of them the packed form of such a buffer. `out` may be one of them. */
void dn_fold_small(const dn_op *op, const dn_buffer *like, const char *const *operands, int count, char *out);

void dn_fold_in_chunks(dn_folder *folder, const char **operands, int count, int own, dn_buffer_tail mine,
                       dn_buffer_tail out, size_t bytes);

/* Folds `bytes` of each of `count` operands into `out`, and uses up the array. Its entry `own`, which may be
 * past the count, is taken from `mine`. `out` may be that operand too, or overlap it from a lower address. */
DN_INLINE void dn_fold(dn_folder *folder, const char **operands, int count, int own, dn_buffer_tail mine,
                       dn_buffer_tail out, size_t bytes)
{
    char *to = dn_displace(dn_buffer_start(out.buffer), (dn_count)out.offset);
    operands[own] = dn_displace(dn_buffer_start(mine.buffer), (dn_count)mine.offset);
    const dn_op *op = folder->schedule->op;
    if (count == 2 && folder->kernel && bytes > 0 && dn_buffer_is_plain(mine.buffer) &&
        dn_buffer_is_plain(out.buffer) && dn_fold_can_read(folder, operands[own], to, bytes))
        folder->kernel(to, operands[0], operands[1], bytes);
    else if (count >= 2 && bytes == dn_buffer_size(mine.buffer) && dn_fold_is_small(mine.buffer, op) &&
             dn_fold_is_small(out.buffer, op) &&
             (operands[own] == to || dn_fold_can_read(folder, operands[own], to, bytes)))
        dn_fold_small(op, mine.buffer, operands, count, to);
    else
        dn_fold_in_chunks(folder, operands, count, own, mine, out, bytes);
}
