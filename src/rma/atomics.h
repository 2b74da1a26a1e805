/* rma/atomics.h: MPI_Fetch_and_op and MPI_Compare_and_swap. */
#pragma once

#include "rma/access.h"
#include "rma/epoch.h"
#include "rma/update.h"

#include <string.h>

int dn_compare_and_swap(const void *origin, const void *expected, void *result, const dn_place *place,
                        dn_window *window);

/* MPI_Fetch_and_op in every case. */
int dn_fetch_and_apply(const void *origin, void *result, const dn_place *place, const dn_op *op,
                       dn_window *window);

/* An element's address when it is a word of the zone and its epoch is open, or else NULL. The zone lies
 * inside the window, so this checks the range too. */
DN_INLINE void *dn_find_word(dn_window *window, int rank, MPI_Aint displacement, dn_count size)
{
    if (dn_unlikely(rank < 0))
        return NULL;
    const dn_target *target = &window->targets[rank];
    const dn_guard *guard = target->guard;
    char *base = target->base;
    dn_count offset;
    if (dn_unlikely(!guard || __builtin_mul_overflow(displacement, target->unit, &offset) ||
                    !dn_target_is_open(window, target) || !dn_zone_holds(guard, offset, size) ||
                    !dn_is_word(base + offset, size)))
        return NULL;
    return base + offset;
}

/* Adding to a counter is one instruction, so a call would be most of its cost. */
DN_INLINE int dn_fetch_and_op(const void *origin, void *result, dn_type *type, int rank,
                              MPI_Aint displacement, const dn_op *op, dn_window *window)
{
    if (dn_likely(op->code == DN_OP_SUM && type->family == DN_FAMILY_INTEGER)) {
        void *word;
        if (dn_likely(type->size == 8 && (word = dn_find_word(window, rank, displacement, 8)))) {
            uint64_t value;
            memcpy(&value, origin, sizeof value);
            value = atomic_fetch_add((_Atomic uint64_t *)word, value);
            memcpy(result, &value, sizeof value);
            return MPI_SUCCESS;
        }
        if (type->size == 4 && (word = dn_find_word(window, rank, displacement, 4))) {
            uint32_t value;
            memcpy(&value, origin, sizeof value);
            value = atomic_fetch_add((_Atomic uint32_t *)word, value);
            memcpy(result, &value, sizeof value);
            return MPI_SUCCESS;
        }
    }
    return dn_fetch_and_apply(origin, result, &(dn_place){rank, displacement, 1, type}, op, window);
}
