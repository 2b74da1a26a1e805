/* rma/regions.h: the memory that is attached to a dynamic window. Any thread may call these. */
#pragma once

#include "base/lock.h"
#include "datatype/buffer.h"

/* Zeroed, it is empty. */
typedef struct {
    dn_lock lock;
    void *tree;
} dn_regions;

void dn_regions_clear(dn_regions *regions);

/* Each takes time that grows with the logarithm of the number of regions. */
int dn_regions_add(dn_regions *regions, const void *base, dn_count size);
int dn_regions_remove(dn_regions *regions, const void *base);

/* Whether the packed bytes [first, first + bytes) of a buffer are all attached. Its gaps need not be. */
bool dn_regions_hold(dn_regions *regions, const dn_buffer *buffer, size_t first, size_t bytes);
