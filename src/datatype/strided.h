/* datatype/strided.h: the innermost loops of packing. Only datatype/ uses it. */
#pragma once

#include "memory/copy.h"

/* Copies `count` runs of `size` bytes, which lie a stride apart on each side. */
void dn_copy_strided(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride, size_t size,
                     size_t count);

/* Runs in rows, with a stride from one to the next in a row, and another from row to row. */
typedef struct {
    char *start;
    ptrdiff_t stride, row_stride;
} dn_grid;

/* Copies `rows` rows of `count` runs. Either side may be the transpose of the other. */
void dn_copy_grid(dn_grid to, dn_grid from, size_t size, size_t count, size_t rows);
