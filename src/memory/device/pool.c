#include "memory/device/pool.h"

#include "base/memory.h"
#include "memory/device/driver.h"

#define SMALLEST_BLOCK (4 * DN_KiB)
#define POOL_LIMIT (512 * DN_MiB)

static dn_block_pool *pool_of(dn_device *device, dn_memory_kind kind)
{
    return kind == DN_PINNED_MEMORY ? &device->pinned_pool : &device->device_pool;
}

static int class_of(size_t bytes)
{
    return DN_BLOCK_CLASSES - __builtin_clzll(dn_max(bytes, SMALLEST_BLOCK) - 1);
}

static dn_device_block *take_spare(dn_block_pool *pool, int class)
{
    dn_device_block *block = pool->spare[class];
    if (block)
        pool->spare[class] = block->next_spare;
    return block;
}

static dn_device_block *take(dn_device *device, dn_memory_kind kind, size_t bytes, size_t limit)
{
    dn_block_pool *pool = pool_of(device, kind);
    int class = class_of(bytes);
    size_t size = (size_t)1 << class;
    pthread_mutex_lock(&device->mutex);
    dn_device_block *block = take_spare(pool, class);
    char *start =
        !block && pool->bytes + size <= limit ? dn_device_driver->allocate(device->queue, kind, size) : NULL;
    if (start) {
        block = dn_duplicate(&(dn_device_block){start, size, device, kind}, sizeof *block);
        pool->bytes += size;
    }
    while (!block && ++class < DN_BLOCK_CLASSES)
        block = take_spare(pool, class);
    pthread_mutex_unlock(&device->mutex);
    return block;
}

dn_device_block *dn_device_block_take(dn_device *device, dn_memory_kind kind, size_t bytes)
{
    size_t limit = kind == DN_DEVICE_MEMORY ? dn_min(POOL_LIMIT, dn_device_share(device)) : POOL_LIMIT;
    return take(device, kind, bytes, limit);
}

dn_device_block *dn_device_block_insist(dn_device *device, dn_memory_kind kind, size_t bytes)
{
    return take(device, kind, bytes, SIZE_MAX);
}

void dn_device_block_give(dn_device_block *block)
{
    if (!block)
        return;
    dn_device_block **spare = &pool_of(block->device, block->kind)->spare[class_of(block->size)];
    pthread_mutex_t *mutex = &block->device->mutex;
    pthread_mutex_lock(mutex);
    block->next_spare = *spare;
    *spare = block;
    pthread_mutex_unlock(mutex);
}
