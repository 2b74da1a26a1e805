/* memory/device/pool.h: the library's own blocks of pinned and of device memory.
 *
 * Freeing either kind waits for all of the program's kernels, and pinning takes a third of a millisecond a
 * MiB. So blocks are kept for reuse, and each pool has a limit. Any thread may call these. */
#pragma once

#include "memory/device/device.h"

typedef struct dn_device_block {
    char *start;
    size_t size;
    dn_device *device;
    dn_memory_kind kind;
    struct dn_device_block *next_spare;
} dn_device_block;

/* At least that many bytes. NULL if they would take the pool past its limit, or the driver has no room. */
dn_device_block *dn_device_block_take(dn_device *device, dn_memory_kind kind, size_t bytes);

/* The same without the limit, for memory that the caller can hardly do without. */
dn_device_block *dn_device_block_insist(dn_device *device, dn_memory_kind kind, size_t bytes);

/* No queued work may use it any more. It accepts NULL, and a block whose context has been destroyed. */
void dn_device_block_give(dn_device_block *block);
