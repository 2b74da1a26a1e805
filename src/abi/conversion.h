/* What the generated values.h of each ABI is written with. A handle of the standard ABI is the engine's own
 * number, cast to a pointer. */
#pragma once

#include <mpi.h>

#include "base/handle.h"

DN_INLINE void *handle_of(dn_handle number)
{
    return (void *)(uintptr_t)number;
}

DN_INLINE int number_of(const void *handle)
{
    return (int)(uintptr_t)handle;
}

/* For an ABI in which a predefined handle is the address of an object. The object starts with its handle in
 * the standard ABI, so it may be copied anywhere. No object lies in the first pages, nor in the fourth GiB,
 * where the handles made at run time are: a program's own data ends below it, and libraries lie far above. */
DN_INLINE void *handle_in_object(void *handle)
{
    uintptr_t value = (uintptr_t)handle;

    return value >> 30 == 3 || value < DN_HANDLE_PREDEFINED_LIMIT ? handle : handle_of(*(dn_handle *)handle);
}
