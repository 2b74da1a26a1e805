/* Memory of every kind, from whichever libcuda.so.1 the loader finds: the stand-in or a real one.
 *
 * Any thread may call these, with any current context or none, and keeps it. Every failure ends the test. */
#pragma once

#include "../driver/api.h"
#include "check.h"

#define GPU_CALLS(X)                 \
    X(cuInit)                        \
    X(cuGetErrorName)                \
    X(cuDevicePrimaryCtxRetain)      \
    X(cuDevicePrimaryCtxReset_v2)    \
    X(cuCtxCreate_v2)                \
    X(cuCtxDestroy_v2)               \
    X(cuCtxGetCurrent)               \
    X(cuCtxPushCurrent_v2)           \
    X(cuCtxPopCurrent_v2)            \
    X(cuPointerGetAttributes)        \
    X(cuMemGetInfo_v2)               \
    X(cuMemAlloc_v2)                 \
    X(cuMemAllocManaged)             \
    X(cuMemFree_v2)                  \
    X(cuMemAllocAsync)               \
    X(cuMemFreeAsync)                \
    X(cuMemHostAlloc)                \
    X(cuMemFreeHost)                 \
    X(cuMemGetAllocationGranularity) \
    X(cuMemAddressReserve)           \
    X(cuMemAddressFree)              \
    X(cuMemCreate)                   \
    X(cuMemRelease)                  \
    X(cuMemMap)                      \
    X(cuMemUnmap)                    \
    X(cuMemSetAccess)                \
    X(cuStreamCreate)                \
    X(cuStreamQuery)                 \
    X(cuStreamSynchronize)           \
    X(cuStreamWaitValue32_v2)        \
    X(cuMemcpyAsync)                 \
    X(cuMemcpyHtoD_v2)               \
    X(cuMemcpyDtoH_v2)               \
    X(cuMemsetD8_v2)

typedef struct {
#define GPU_MEMBER(name) __typeof__(name) *name;
    GPU_CALLS(GPU_MEMBER)
} gpu_calls;

extern gpu_calls driver;

/* As in CUDA(cuInit(0)): a call of the driver that must succeed. */
#define CUDA(call) gpu_check(__FILE__, __LINE__, #call, driver.call)
void gpu_check(const char *file, int line, const char *call, CUresult);

/* Fills `driver`, and calls nothing in it. */
void gpu_load(void);
/* Also initialises the driver and retains the primary context. That becomes this thread's current one, and
 * the one that gpu_allocate uses. */
CUcontext gpu_start(void);

/* The host must not touch the first three. A mapped buffer lies across two mappings. */
typedef enum {
    PLAIN_MEMORY,
    POOLED_MEMORY,
    MAPPED_MEMORY,
    MANAGED_MEMORY,
    PINNED_MEMORY,
    HOST_MEMORY,
    MEMORY_KINDS,
    DEVICE_KINDS = PINNED_MEMORY
} memory_kind;

extern const char *const memory_names[MEMORY_KINDS];

/* Plain memory half of the time, since it has the most paths. */
memory_kind gpu_draw_device_kind(random_state *);
/* Such a kind two times in three, and else pinned or ordinary host memory. */
memory_kind gpu_draw_kind(random_state *);

/* Never NULL. Host memory needs no driver, here and below. */
void *gpu_allocate(memory_kind, size_t size);
void *gpu_allocate_in(CUcontext, memory_kind, size_t size);
void gpu_free(void *memory);

/* These go through the legacy default stream of the memory's context. A write may finish after it returns. */
void gpu_write(void *memory, const void *from, size_t size);
void gpu_read(void *to, const void *memory, size_t size);
void gpu_finish_writes(const void *memory);
