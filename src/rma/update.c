/* rma/update.c: accumulates and swaps, by atomic instructions in the zone and under a lock elsewhere. */
#include "rma/update.h"

#include "datatype/runs.h"
#include "memory/copy.h"

/* A word of any size, in the first bytes. */
typedef union {
    uint8_t of1;
    uint16_t of2;
    uint32_t of4;
    uint64_t of8;
} word_value;

static word_value read_value(const void *from, size_t size)
{
    word_value value = {.of8 = 0};
    dn_copy_short(&value, from, size < sizeof value ? size : sizeof value);
    return value;
}

static void write_value(void *to, word_value value, size_t size)
{
    dn_copy_short(to, &value, size < sizeof value ? size : sizeof value);
}

static word_value load_word(const void *word, size_t size)
{
    switch (size) {
    case 1:
        return (word_value){.of1 = atomic_load((const _Atomic uint8_t *)word)};
    case 2:
        return (word_value){.of2 = atomic_load((const _Atomic uint16_t *)word)};
    case 4:
        return (word_value){.of4 = atomic_load((const _Atomic uint32_t *)word)};
    default:
        return (word_value){.of8 = atomic_load((const _Atomic uint64_t *)word)};
    }
}

static bool exchange_word(void *word, size_t size, word_value *expected, word_value value)
{
    switch (size) {
    case 1:
        return atomic_compare_exchange_strong((_Atomic uint8_t *)word, &expected->of1, value.of1);
    case 2:
        return atomic_compare_exchange_strong((_Atomic uint16_t *)word, &expected->of2, value.of2);
    case 4:
        return atomic_compare_exchange_strong((_Atomic uint32_t *)word, &expected->of4, value.of4);
    default:
        return atomic_compare_exchange_strong((_Atomic uint64_t *)word, &expected->of8, value.of8);
    }
}

/* Without a kernel it only reads. */
static void update_word(void *word, size_t size, dn_kernel *kernel, const void *operand, void *before)
{
    word_value old = load_word(word, size), new = old;
    while (kernel) {
        kernel(&new, operand, &old, size);
        if (exchange_word(word, size, &old, new))
            break;
    }
    if (before)
        write_value(before, old, size);
}

static dn_kernel *kernel_of(const dn_op *op, const dn_type *type)
{
    return op->code == DN_OP_NO_OP ? NULL : dn_op_kernel(op, type);
}

void dn_word_update(void *word, const dn_type *type, const dn_op *op, const void *operand, void *before)
{
    update_word(word, (size_t)type->size, kernel_of(op, type), operand, before);
}

void dn_word_swap(void *word, size_t size, const void *value, const void *expected, void *before)
{
    word_value old = read_value(expected, size);
    exchange_word(word, size, &old, read_value(value, size));
    write_value(before, old, size);
}

void dn_updating_start(dn_lock_words *lock_words)
{
    for (unsigned tries = 0; atomic_exchange_explicit(&lock_words->updating, true, memory_order_acquire);)
        while (atomic_load_explicit(&lock_words->updating, memory_order_relaxed))
            dn_back_off(&tries);
}

void dn_updating_stop(dn_lock_words *lock_words)
{
    atomic_store_explicit(&lock_words->updating, false, memory_order_release);
}

void dn_zone_extend(dn_lock_words *lock_words, dn_count offset, dn_count size)
{
    dn_updating_start(lock_words);
    dn_count start = lock_words->zone_start, end = lock_words->zone_end;
    lock_words->zone_start = end > 0 ? dn_min(start, offset) : offset;
    lock_words->zone_end = dn_max(end, offset + size);
    dn_updating_stop(lock_words);
}

/* An update under way, which moves through its packed operand and result. */
typedef struct {
    dn_kernel *kernel;
    const char *operand;
    char *before;
} update_cursor;

static void advance(update_cursor *at, dn_count bytes)
{
    if (at->kernel)
        at->operand += bytes;
    if (at->before)
        at->before += bytes;
}

static void update_plainly(update_cursor *at, char *memory, dn_count bytes)
{
    if (at->before)
        memcpy(at->before, memory, (size_t)bytes);
    if (at->kernel)
        at->kernel(memory, at->operand, memory, (size_t)bytes);
    advance(at, bytes);
}

/* Splits a run of elements into the parts before, in and after the zone. */
static void update_run(update_cursor *at, const dn_target *target, char *memory, dn_count bytes,
                       dn_count size)
{
    dn_count offset = memory - target->base, start = 0, end = 0;
    if (dn_is_word(memory, size)) {
        start = dn_min(dn_max(target->lock_words->zone_start - offset, 0) / size * size, bytes);
        end = dn_min(dn_max(target->lock_words->zone_end - offset, start), bytes);
        end = dn_round_up(end, size);
    }
    update_plainly(at, memory, start);
    for (dn_count i = start; i < end; i += size) {
        update_word(memory + i, (size_t)size, at->kernel, at->operand, at->before);
        advance(at, size);
    }
    update_plainly(at, memory + end, bytes - end);
}

static bool meets_zone(const dn_target *target, const dn_buffer *memory)
{
    dn_count low, high, end = target->lock_words->zone_end;
    if (end == 0 || !memory->type->basic->contiguous)
        return false;
    dn_type_span(memory->type, memory->count, &low, &high);
    dn_count offset = (dn_count)((uintptr_t)memory->base - (uintptr_t)target->base);
    return offset + low < end && offset + high > target->lock_words->zone_start;
}

void dn_update(const dn_target *target, const dn_buffer *memory, size_t first, size_t bytes, const dn_op *op,
               const void *operand, void *before)
{
    dn_updating_start(target->lock_words);
    if (meets_zone(target, memory)) {
        update_cursor at = {kernel_of(op, memory->type), operand, before};
        dn_runs runs;
        dn_runs_start(&runs, memory->type, (dn_count)first, (dn_count)bytes);
        for (dn_run run; dn_runs_next(&runs, &run);)
            update_run(&at, target, dn_displace(memory->base, run.displacement), run.length,
                       memory->type->basic->size);
    } else {
        if (before)
            dn_pack(memory, first, before, bytes);
        dn_op_apply_packed(op, operand, memory, first, bytes);
    }
    dn_updating_stop(target->lock_words);
}

void dn_update_swap(const dn_target *target, const dn_buffer *memory, size_t size, const void *values,
                    void *before)
{
    const char *expected = (const char *)values + size;
    dn_updating_start(target->lock_words);
    if (!memory->device && dn_is_word(memory->base, (dn_count)size)) {
        dn_word_swap(memory->base, size, values, expected, before);
    } else {
        dn_pack(memory, 0, before, size);
        if (memcmp(before, expected, size) == 0)
            dn_unpack(memory, 0, values, size);
    }
    dn_updating_stop(target->lock_words);
}
