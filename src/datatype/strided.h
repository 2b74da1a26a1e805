/* datatype/strided.h: the innermost loops of packing. Only datatype/ uses it. */
#pragma once

#include "memory/copy.h"

DN_INLINE void dn_copy_run(char *to, const char *from, size_t size)
{
    if (size <= 32)
        dn_copy_short(to, from, size);
    else
        dn_copy(to, from, size);
}

/* Copies `count` runs of `size` bytes, which lie a stride apart on each side. */
void dn_copy_strided(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, size_t size,
                     size_t count);
