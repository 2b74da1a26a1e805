#include "coll/shm/fold.h"

#include "memory/copy.h"

enum {
    /* Partial results of this size stay in the first cache. */
    KERNEL_CHUNK = 2048,
    /* One for each halving of DN_TEAM_LIMIT, and one each to pack this rank's operand and the result. */
    SPACES = 8,
};

/* One chunk of a fold. */
typedef struct {
    dn_kernel *kernel;
    dn_folder *folder;
    const char *const *operands;
    size_t bytes, space_size;
} chunk;

/* A C structure's alignment divides its size, so that is all the alignment that a user's function can need.
 */
static bool suits_users_function(const dn_type *type, const char *packed, size_t bytes)
{
    size_t alignment = dn_min(bytes & -bytes, _Alignof(max_align_t));
    return type->contiguous && ((uintptr_t)packed - (uintptr_t)type->true_lower_bound) % alignment == 0;
}

static void apply_users(dn_folder *folder, char *out, const char *left, const char *right, size_t bytes)
{
    dn_type *type = folder->like.type;
    dn_count items = (dn_count)bytes / type->size;
    if (suits_users_function(type, left, bytes) && suits_users_function(type, out, bytes)) {
        if (out != right)
            dn_copy(out, right, bytes);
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

/* Folds two or more operands. Only its last operation writes `out`, and never over its left operand, since a
 * user's function cannot do that. */
static void fold_run(const chunk *self, int first, int count, char *out, char *spaces)
{
    int half = 1 << (31 - __builtin_clz((unsigned)count - 1));
    const char *left = self->operands[first], *right = self->operands[first + half];
    if (count - half > 1) {
        fold_run(self, first + half, count - half, spaces, spaces);
        right = spaces;
    }
    if (half > 1) {
        spaces += self->space_size;
        fold_run(self, first, half, spaces, spaces);
        left = spaces;
    }
    if (self->kernel)
        self->kernel(out, left, right, self->bytes);
    else
        apply_users(self->folder, out, left, right, self->bytes);
}

void dn_fold_small(dn_kernel *kernel, const char *const *operands, int count, char *out, size_t bytes)
{
    _Alignas(DN_CACHE_LINE) char spaces[SPACES * DN_APART];
    fold_run(&(chunk){kernel, NULL, operands, bytes, DN_APART}, 0, count, out, spaces);
}

static char *packed_start(dn_buffer_tail tail)
{
    return dn_buffer_is_plain(tail.buffer) ? dn_buffer_start(tail.buffer) + tail.offset : NULL;
}

/* A kernel may write over an operand, but only exactly. */
static bool is_usable_in_place(const dn_folder *folder, const char *operand, const char *out, size_t bytes)
{
    return operand && ((uintptr_t)operand - (uintptr_t)out >= bytes || (folder->kernel && operand == out));
}

/* `like` becomes one chunk. */
static char *users_spaces(dn_folder *folder, size_t *chunk_size)
{
    dn_count items = dn_max((dn_count)DN_USER_CHUNK / folder->like.type->size, 1);
    folder->like.count = dn_min(folder->like.count, items);
    *chunk_size = dn_buffer_size(&folder->like);
    if (!folder->spaces) {
        folder->spaces =
            dn_schedule_allocate(folder->schedule, SPACES * dn_round_up(*chunk_size, _Alignof(max_align_t)));
        folder->left.type = NULL;
    }
    return folder->spaces;
}

static DN_NOINLINE void fold_in_chunks(dn_folder *folder, const char *const *operands, int count, int own,
                                       dn_buffer_tail mine, dn_buffer_tail out, size_t bytes)
{
    _Alignas(DN_CACHE_LINE) char kernel_spaces[SPACES * KERNEL_CHUNK];
    size_t most = KERNEL_CHUNK - KERNEL_CHUNK % (size_t)folder->like.type->size;
    char *own_space = folder->kernel ? kernel_spaces : users_spaces(folder, &most);
    const char *current[DN_TEAM_LIMIT];
    chunk self = {folder->kernel, folder, current, 0, dn_round_up(most, _Alignof(max_align_t))};
    char *out_space = own_space + self.space_size;

    const char *own_start = packed_start(mine);
    char *out_start = packed_start(out);
    bool packs_own = own < count && !is_usable_in_place(folder, own_start, out_start, bytes);
    for (size_t done = 0; done < bytes; done += most) {
        self.bytes = dn_min(most, bytes - done);
        if (packs_own)
            dn_pack(mine.buffer, mine.offset + done, own_space, self.bytes);
        for (int i = 0; i < count; i++)
            current[i] = i != own ? operands[i] + done : packs_own ? own_space : own_start + done;
        if (count > 1)
            fold_run(&self, 0, count, out_start ? out_start + done : out_space, out_space + self.space_size);
        if (count == 1 ? current[0] != dn_displace(out_start, (dn_count)done) : !out_start)
            dn_unpack(out.buffer, out.offset + done, count == 1 ? current[0] : out_space, self.bytes);
    }
}

void dn_fold(dn_folder *folder, const char *const *operands, int count, int own, dn_buffer_tail mine,
             dn_buffer_tail out, size_t bytes)
{
    const char *own_start = packed_start(mine);
    char *out_start = packed_start(out);
    if (bytes == 0)
        return;
    if (count == 2 && folder->kernel && out_start && is_usable_in_place(folder, own_start, out_start, bytes))
        folder->kernel(out_start, own == 0 ? own_start : operands[0], own == 1 ? own_start : operands[1],
                       bytes);
    else
        fold_in_chunks(folder, operands, count, own, mine, out, bytes);
}
