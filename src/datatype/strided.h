/* datatype/strided.h: the innermost loops of packing. Only datatype/ uses it. */
#pragma once

#include "memory/copy.h"

/* Copies `count` runs of `size` bytes, which lie a stride apart on each side. */
void dn_copy_strided(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, size_t size,
                     size_t count);
