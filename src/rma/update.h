/* rma/update.h: atomic changes to window memory that is in this process.
 *
 * Counters want the processor's atomic instructions, arrays want vector loops, and the two do not exclude
 * each other. So each target has an atomic zone: the least range that covers the words on which
 * MPI_Fetch_and_op or MPI_Compare_and_swap has been used. Inside it, words are changed only by atomic
 * instructions. All else is changed with plain code, under the lock word `updating`. The zone grows
 * only under that lock and never shrinks, so whoever finds a word inside it needs no lock.
 *
 * A word is an element of 1, 2, 4 or 8 bytes that is aligned to its size. */
#pragma once

#include "op/op.h"
#include "rma/window.h"

/* Take and free the lock word `updating`. Unlike a dn_lock, it keeps out other processes too. */
void dn_updating_start(dn_lock_words *lock_words);
void dn_updating_stop(dn_lock_words *lock_words);

/* Applies an operation to the packed bytes [first, first + bytes) of `memory`, which lies in the target.
 * `operand` and `before` are packed. The first is not read for MPI_NO_OP, and the second may be NULL. */
void dn_update(const dn_target *target, const dn_buffer *memory, size_t first, size_t bytes, const dn_op *op,
               const void *operand, void *before);

/* Compare-and-swap of `size` bytes. `values` holds the new value, then the expected one. */
void dn_update_swap(const dn_target *target, const dn_buffer *memory, size_t size, const void *values,
                    void *before);

/* The same two on a word in the zone. */
void dn_word_update(void *word, const dn_type *type, const dn_op *op, const void *operand, void *before);
void dn_word_swap(void *word, size_t size, const void *value, const void *expected, void *before);

DN_INLINE bool dn_is_word(const void *address, dn_count size)
{
    return size <= 8 && ((size | (dn_count)(uintptr_t)address) & (size - 1)) == 0;
}

DN_INLINE bool dn_zone_holds(const dn_lock_words *lock_words, dn_count offset, dn_count size)
{
    /* Acquire: what plain code wrote to the word before the zone took it in is seen. The end is read first
     * because it is written last, which matters while the zone is empty. */
    return offset <= atomic_load_explicit(&lock_words->zone_end, memory_order_acquire) - size &&
           offset >= atomic_load_explicit(&lock_words->zone_start, memory_order_acquire);
}

void dn_zone_extend(dn_lock_words *lock_words, dn_count offset, dn_count size);
