#include "coll/shm/fold.h"

#include "memory/copy.h"

enum {
    /* Partial results of this size stay in the first cache. */
    KERNEL_CHUNK = 2048,
    /* One for each halving of DN_TEAM_LIMIT, and one each to pack this rank's operand and the result. */
    SPACES = 8,
};

/* A C structure's alignment divides its size, so that is all the alignment that a user's function can need.
 */
static bool suits_users_function(const dn_type *type, const char *packed, size_t bytes)
{
    size_t alignment = dn_min(bytes & -bytes, _Alignof(max_align_t));
    return type->contiguous &&
           (((uintptr_t)packed - (uintptr_t)type->true_lower_bound) & (alignment - 1)) == 0;
}

/* out = left op right. `out` may be `right`. */
typedef void join_function(void *context, char *out, const char *left, const char *right, size_t bytes);

static void join_by_kernel(void *context, char *out, const char *left, const char *right, size_t bytes)
{
    (*(dn_kernel **)context)(out, left, right, bytes);
}

static void join_by_user(void *context, char *out, const char *left, const char *right, size_t bytes)
{
    dn_folder *folder = context;
    dn_type *type = folder->like.type;
    dn_count items = (dn_count)bytes / type->size;
    if (suits_users_function(type, left, bytes) && suits_users_function(type, out, bytes)) {
        if (out != right)
            dn_copy_run(out, right, bytes);
        dn_op_apply(folder->schedule->op, dn_displace(left, -type->true_lower_bound),
                    dn_displace(out, -type->true_lower_bound), items, type);
        return;
    }
    if (!folder->left.type) {
        folder->left = dn_schedule_scratch(folder->schedule, folder->like);
        folder->right = dn_schedule_scratch(folder->schedule, folder->like);
    }
    dn_unpack(&folder->left, 0, left, bytes);
    dn_unpack(&folder->right, 0, right, bytes);
    dn_op_apply(folder->schedule->op, folder->left.base, folder->right.base, items, type);
    dn_pack(&folder->right, 0, out, bytes);
}

/* Folds two or more operands. It goes from the last to the first,
 * and keeps a stack of the runs that still lack their left halves. So no result is written over a left
 * operand, which a user's function could not do. Only the last is written to `out`. */
DN_INLINE void fold_chunk(join_function *join, void *context, const char *const *operands, int count,
                          char *out, size_t bytes, char *spaces, size_t space_size)
{
    const char *runs[SPACES];
    size_t depth = 0;
    for (int first = count - 1; first >= 0; first--) {
        const char *left = operands[first];
        for (int length = 1; !(first & length) && first + length < count; length *= 2) {
            depth--;
            char *joined = first == 0 && depth == 0 ? out : spaces + depth * space_size;
            join(context, joined, left, runs[depth], bytes);
            left = joined;
        }
        runs[depth++] = left;
    }
}

typedef struct {
    const dn_op *op;
    const dn_buffer *like;
} small_fold;

/* A flag's bytes are not aligned for every type, and `out` may be `left` too. */
static void join_small_by_user(void *context, char *out, const char *left, const char *right, size_t bytes)
{
    const small_fold *self = context;
    _Alignas(DN_CACHE_LINE) char aligned[DN_APART];
    dn_copy_run(aligned, left, bytes);
    if (out != right)
        dn_copy_run(out, right, bytes);
    dn_op_apply(self->op, aligned, out, self->like->count, self->like->type);
}

DN_NOINLINE void dn_fold_small(const dn_op *op, const dn_buffer *like, const char *const *operands, int count,
                               char *out)
{
    _Alignas(DN_CACHE_LINE) char spaces[SPACES * DN_APART];
    size_t bytes = dn_buffer_size(like);
    dn_kernel *kernel = dn_op_kernel(op, like->type);
    if (kernel)
        fold_chunk(join_by_kernel, &kernel, operands, count, out, bytes, spaces, DN_APART);
    else
        fold_chunk(join_small_by_user, &(small_fold){op, like}, operands, count, out, bytes, spaces,
                   DN_APART);
}

/* `like` becomes one chunk. Small ones make do with the kernels' spaces. */
static char *users_spaces(dn_folder *folder, char *kernel_spaces, size_t *chunk_size)
{
    if (dn_buffer_size(&folder->like) > DN_USER_CHUNK)
        folder->like.count = dn_max((dn_count)DN_USER_CHUNK / folder->like.type->size, 1);
    *chunk_size = dn_buffer_size(&folder->like);
    if (*chunk_size <= KERNEL_CHUNK)
        return kernel_spaces;
    if (!folder->spaces)
        folder->spaces =
            dn_schedule_allocate(folder->schedule, SPACES * dn_round_up(*chunk_size, DN_CACHE_LINE));
    return folder->spaces;
}

DN_NOINLINE void dn_fold_in_chunks(dn_folder *folder, const char **operands, int count, int own,
                                   dn_buffer_tail mine, dn_buffer_tail out, size_t bytes)
{
    if (bytes == 0)
        return;
    for (int i = 0; i < count; i++)
        __builtin_prefetch(operands[i]); /* each is on a page of its own, so let those misses overlap */
    _Alignas(DN_CACHE_LINE) char kernel_spaces[SPACES * KERNEL_CHUNK];
    size_t most =
        bytes <= KERNEL_CHUNK ? bytes : KERNEL_CHUNK - KERNEL_CHUNK % (size_t)folder->like.type->size;
    char *own_space = folder->kernel ? kernel_spaces : users_spaces(folder, kernel_spaces, &most);
    size_t space_size = dn_round_up(most, DN_CACHE_LINE);
    char *out_space = own_space + space_size, *out_start = NULL;
    if (dn_buffer_is_plain(out.buffer))
        out_start = dn_buffer_start(out.buffer) + out.offset;

    bool packs_own = own < count && (!dn_buffer_is_plain(mine.buffer) ||
                                     !dn_fold_can_read(folder, operands[own], out_start, bytes));
    for (size_t done = 0;; done += most) {
        size_t chunk = dn_min(most, bytes - done);
        char *target = out_start ? out_start + done : out_space;
        if (packs_own) {
            dn_pack(mine.buffer, mine.offset + done, own_space, chunk);
            operands[own] = own_space;
        }
        char *spaces = out_space + space_size;
        if (count > 1 && folder->kernel)
            fold_chunk(join_by_kernel, &folder->kernel, operands, count, target, chunk, spaces, space_size);
        else if (count > 1)
            fold_chunk(join_by_user, folder, operands, count, target, chunk, spaces, space_size);
        const char *folded = count > 1 ? target : operands[0];
        if (!out_start || folded != target)
            dn_unpack(out.buffer, out.offset + done, folded, chunk);
        if (done + chunk == bytes)
            return;
        for (int i = 0; i < count; i++)
            operands[i] += chunk;
    }
}
