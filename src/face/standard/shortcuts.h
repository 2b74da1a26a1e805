/* Calls whose whole work is a few instructions, so that checking their arguments one by one would be most of
 * their cost. Each accepts only a common case in which every argument is right, and else does nothing. */
#pragma once

#include "face/standard/checks.h"
#include "face/standard/handles.h"
#include "rma/atomics.h"

DN_INLINE bool add_to_counter(const void *origin, void *result, MPI_Datatype datatype, int rank,
                              MPI_Aint displacement, MPI_Op op, MPI_Win win)
{
    uintptr_t index = (uintptr_t)datatype - (uintptr_t)MPI_DATATYPE_NULL;
    if (dn_unlikely(op != MPI_SUM || index >= dn_length_of(dn_named_types) || !is_plain_address(origin) ||
                    !is_plain_address(result)))
        return false;
    const dn_type *type = dn_named_types[index];
    dn_window *window = find(win, DN_KIND_WINDOW);
    return dn_likely(window && type && type->family == DN_FAMILY_INTEGER) &&
           dn_add_to_counter(window, rank, displacement, type->size, origin, result);
}

DN_INLINE bool skip_flush(int rank, MPI_Win win)
{
    dn_window *window = find(win, DN_KIND_WINDOW);
    return dn_likely(window) && dn_window_skip_flush(window, rank);
}
