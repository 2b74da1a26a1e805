/* rma/atomics.h: MPI_Fetch_and_op and MPI_Compare_and_swap. */
#pragma once

#include "rma/access.h"
#include "rma/epoch.h"
#include "rma/update.h"

#include <string.h>

int dn_compare_and_swap(const void *origin, const void *expected, void *result, const dn_target_place *place,
                        dn_window *window);

int dn_fetch_and_op(const void *origin, void *result, const dn_target_place *place, const dn_op *op,
                    dn_window *window);

/* Whether an element is a word of the zone, and its epoch is open. The zone lies inside the window, so this
 * checks the range too. Any rank may be asked about; one that is not among the recent targets gives false. */
DN_INLINE bool dn_find_word(dn_window *window, int rank, MPI_Aint displacement, dn_count size, void **word)
{
    const dn_target *target = dn_window_recent_target(window, rank);
    if (dn_unlikely(!target || target->reach != DN_REACH_MAPPED))
        return false;
    const dn_lock_words *lock_words = target->lock_words;
    dn_count offset;
    if (dn_unlikely(__builtin_mul_overflow(displacement, target->unit, &offset)))
        return false;
    *word = dn_displace(target->base, offset);
    return dn_likely(dn_is_word(*word, size)) && dn_likely(dn_target_is_open(window, target)) &&
           dn_likely(dn_zone_holds(lock_words, offset, size));
}

/* MPI_Fetch_and_op with MPI_SUM on an integer of `size` bytes, when that is one instruction. Otherwise it
 * does nothing and gives false. */
DN_INLINE bool dn_add_to_counter(dn_window *window, int rank, MPI_Aint displacement, dn_count size,
                                 const void *origin, void *result)
{
    void *word;
    if (dn_likely(size == 8)) {
        uint64_t value;
        if (!dn_find_word(window, rank, displacement, sizeof value, &word))
            return false;
        memcpy(&value, origin, sizeof value);
        value = atomic_fetch_add((_Atomic uint64_t *)word, value);
        memcpy(result, &value, sizeof value);
    } else {
        uint32_t value;
        if (size != 4 || !dn_find_word(window, rank, displacement, sizeof value, &word))
            return false;
        memcpy(&value, origin, sizeof value);
        value = atomic_fetch_add((_Atomic uint32_t *)word, value);
        memcpy(result, &value, sizeof value);
    }
    return true;
}
