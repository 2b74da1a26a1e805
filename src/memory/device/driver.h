/* memory/device/driver.h: what the library asks of a vendor's driver. Private to memory/device/.
 *
 * Any thread may call an operation, whichever context is current there, and finds that unchanged afterwards.
 * One that has no way to fail ends the job when the driver refuses it. */
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "memory/device/pool.h"
#include "memory/device/sharing.h"

/* The driver's own record of a context, with the one stream on which the library works there. */
typedef struct dn_driver_queue dn_driver_queue;

typedef struct {
    enum { DN_TOO_OLD, DN_NVIDIA } vendor; /* one that is too old can only tell its memory from the host's */

    /* Fills in all but `device`. For device memory, it gives a context that reaches it, and a number that no
     * other context of this process ever has. */
    void (*describe)(const void *address, dn_allocation_facts *facts, void **context, uint64_t *number);
    /* Only the `id` of an allocation, or 0. It touches no context. */
    uint64_t (*identify)(const void *address);
    dn_driver_queue *(*open)(void *context, size_t *memory_size, uint64_t *gpu);
    void (*await_default_stream)(dn_driver_queue *queue);

    /* NULL when there is no room. Nothing is freed, since that would wait for the program's kernels. */
    void *(*allocate)(dn_driver_queue *queue, dn_memory_kind kind, size_t bytes);

    /* These only queue their work. */
    void (*copy)(dn_driver_queue *queue, void *to, const void *from, size_t bytes);
    void (*launch)(dn_driver_queue *queue, dn_device_kernel *kernel, size_t threads, void **arguments);
    /* Makes the event if it is NULL. */
    void (*record)(dn_driver_queue *queue, void **event);

    bool (*has_passed)(dn_driver_queue *queue, void *event);
    /* With NULL, for all that is queued. */
    void (*await)(dn_driver_queue *queue, void *event);

    /* Whether all work in the context ends within a moment, the program's too. */
    bool (*falls_idle)(dn_driver_queue *queue);

    /* NULL if it cannot compile this PTX. */
    dn_device_kernel *(*compile)(dn_driver_queue *queue, const char *text);

    /* False and NULL when they are refused. */
    bool (*export)(dn_driver_queue *queue, void *start, dn_export_handle *handle);
    void *(*import)(dn_driver_queue *queue, const dn_export_handle *handle);
    void (*unmap)(dn_driver_queue *queue, void *mapping);
} dn_driver;

/* Set before any device is found. */
extern const dn_driver *dn_device_driver;

#define DN_CUDA_LIBRARY "libcuda.so" /* and a version */

/* NULL on a machine without NVIDIA's driver. */
const dn_driver *dn_cuda_load(void);

enum { DN_BLOCK_CLASSES = 64 };

typedef struct {
    dn_device_block *spare[DN_BLOCK_CLASSES]; /* by the logarithm of their size */
    size_t bytes;                             /* of all its blocks, spare or not */
} dn_block_pool;

struct dn_device {
    struct dn_device *older;
    uint64_t number;
    dn_driver_queue *queue;
    size_t memory_size;
    uint64_t gpu;

    pthread_mutex_t mutex; /* for the rest; a garbage collector's thread may give back a block */
    dn_block_pool pinned_pool, device_pool;
    dn_marker *spare_markers;
    dn_map kernels;
};

/* The most of a GPU's memory that one of the library's caches may keep from the program. */
static inline size_t dn_device_share(const dn_device *device)
{
    return device->memory_size / 16;
}
