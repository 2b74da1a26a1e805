/* memory/device/cuda.c: the operations of NVIDIA's driver, libcuda.so.1. The declarations follow its manual,
 * so that building needs no toolkit. */
#include <dlfcn.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/wait.h"
#include "memory/device/driver.h"

enum {
    NOT_READY = 600,

    POINTER_CONTEXT = 1,
    POINTER_MEMORY_TYPE = 2,
    POINTER_BUFFER_ID = 7,
    POINTER_IS_MANAGED = 8,
    POINTER_DEVICE_ORDINAL = 9,
    POINTER_IS_LEGACY_IPC_CAPABLE = 10,
    POINTER_RANGE_START = 11,
    POINTER_RANGE_SIZE = 12,
    MEMORY_TYPE_HOST = 1,
    MEMORY_TYPE_DEVICE = 2,

    CAPTURE_MODE_RELAXED = 2,
    STREAM_BLOCKING = 0,
    STREAM_NON_BLOCKING = 1,
    HIGHEST_PRIORITY = -100, /* the driver brings it into the range that the device has */
    EVENT_DISABLE_TIMING = 2,
    HOST_ALLOC_PORTABLE = 1,
    HOST_ALLOC_DEVICE_MAP = 2,
    IPC_LAZY_ENABLE_PEER_ACCESS = 1,
};

#define LEGACY_STREAM ((void *)1)

/* Contexts, streams, events, modules and device addresses are all pointers here. */
/* clang-format off */
#define EACH_FUNCTION(X)                                                                                      \
    X(cuPointerGetAttributes, unsigned count, const int *attributes, void **values, const void *address)      \
    X(cuGetErrorName, int result, const char **name)                                                          \
    X(cuDeviceGet, int *device, int ordinal)                                                                  \
    X(cuDeviceGetUuid_v2, void *uuid, int device)                                                             \
    X(cuDevicePrimaryCtxRetain, void **context, int device)                                                   \
    X(cuCtxGetCurrent, void **context)                                                                        \
    X(cuCtxGetDevice, int *device)                                                                            \
    X(cuCtxGetId, void *context, uint64_t *id)                                                                \
    X(cuCtxPushCurrent_v2, void *context)                                                                     \
    X(cuCtxPopCurrent_v2, void **context)                                                                     \
    X(cuThreadExchangeStreamCaptureMode, int *mode)                                                           \
    X(cuMemGetInfo_v2, size_t *free, size_t *total)                                                           \
    X(cuMemAlloc_v2, void **start, size_t bytes)                                                              \
    X(cuMemHostAlloc, void **start, size_t bytes, unsigned flags)                                             \
    X(cuMemcpyAsync, void *to, const void *from, size_t bytes, void *stream)                                  \
    X(cuStreamCreateWithPriority, void **stream, unsigned flags, int priority)                                \
    X(cuStreamQuery, void *stream)                                                                            \
    X(cuStreamSynchronize, void *stream)                                                                      \
    X(cuEventCreate, void **event, unsigned flags)                                                            \
    X(cuEventRecord, void *event, void *stream)                                                               \
    X(cuEventQuery, void *event)                                                                              \
    X(cuEventSynchronize, void *event)                                                                        \
    X(cuModuleLoadData, void **module, const char *text)                                                      \
    X(cuModuleGetFunction, dn_device_kernel **kernel, void *module, const char *name)                         \
    X(cuLaunchKernel, dn_device_kernel *kernel, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,      \
      unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void *stream,        \
      void **arguments, void **extra)                                                                         \
    X(cuIpcGetMemHandle, dn_export_handle *handle, void *start)                                               \
    X(cuIpcOpenMemHandle_v2, void **mapping, dn_export_handle handle, unsigned flags)                         \
    X(cuIpcCloseMemHandle, void *mapping)
/* clang-format on */

#define DECLARE(name, ...) static int (*name)(__VA_ARGS__);
EACH_FUNCTION(DECLARE)

static int (*cuCtxRecordEvent)(void *context, void *event); /* NULL before CUDA 12.5 */
static const char *missing_function;

static DN_COLD void refused(const char *function, int result)
{
    const char *name = "an unknown error";
    cuGetErrorName(result, &name);
    dn_fatal("NVIDIA's driver answered %s with %s (%d)", function, name, result);
}

static void require(const char *function, int result)
{
    if (result != 0)
        refused(function, result);
}

#define MUST(function, ...) require(#function, function(__VA_ARGS__))

/* ---- Contexts ---- */

struct dn_driver_queue {
    void *context, *stream;
    /* An event on an otherwise empty blocking stream waits for the legacy default stream, and for no other.
     */
    void *fence_stream, *fence;
    void *all_done;
};

static _Thread_local int programs_capture_mode;

/* In any other mode, waiting and allocating are refused while some thread captures a graph. */
static void enter(const dn_driver_queue *queue)
{
    programs_capture_mode = CAPTURE_MODE_RELAXED;
    MUST(cuThreadExchangeStreamCaptureMode, &programs_capture_mode);
    MUST(cuCtxPushCurrent_v2, queue->context);
}

static void leave(void)
{
    MUST(cuCtxPopCurrent_v2, &(void *){NULL});
    MUST(cuThreadExchangeStreamCaptureMode, &programs_capture_mode);
}

/* Pooled and mapped memory belongs to a device, and to none of its contexts. */
static void *context_on(int ordinal)
{
    enum { MOST_DEVICES = 256 };
    static void *_Atomic primaries[MOST_DEVICES];
    int device, current_device;
    void *context;
    MUST(cuDeviceGet, &device, ordinal);
    MUST(cuCtxGetCurrent, &context);
    if (context && cuCtxGetDevice(&current_device) == 0 && current_device == device)
        return context;
    if (ordinal >= MOST_DEVICES)
        dn_fatal("a buffer is on GPU %d, but at most %d can be used", ordinal, MOST_DEVICES);
    context = primaries[ordinal];
    if (!context || cuCtxGetId(context, &(uint64_t){0}) != 0) { /* the program may have reset it */
        MUST(cuDevicePrimaryCtxRetain, &context, device);
        primaries[ordinal] = context;
    }
    return context;
}

/* The question fails until the program has started the driver, and until then it has no device memory. */
static void describe(const void *address, dn_allocation_facts *facts, void **context, uint64_t *number)
{
    static const int kind_attributes[] = {POINTER_MEMORY_TYPE, POINTER_IS_MANAGED};
    unsigned type = 0, is_managed = 0;
    if (cuPointerGetAttributes(2, kind_attributes, (void *[]){&type, &is_managed}, address) != 0)
        return;
    if (type != MEMORY_TYPE_DEVICE && type != MEMORY_TYPE_HOST && !is_managed)
        return;
    static const int range_attributes[] = {POINTER_RANGE_START, POINTER_RANGE_SIZE};
    cuPointerGetAttributes(2, range_attributes, (void *[]){&facts->start, &facts->size}, address);
    facts->kind = type == MEMORY_TYPE_HOST && !is_managed ? DN_PINNED_MEMORY : DN_DEVICE_MEMORY;
    if (facts->kind == DN_PINNED_MEMORY)
        return;
    if (missing_function)
        dn_fatal("a buffer is in GPU memory, but NVIDIA's driver lacks %s: it must be for CUDA 12.0 or later",
                 missing_function);

    static const int attributes[] = {POINTER_CONTEXT, POINTER_DEVICE_ORDINAL, POINTER_IS_LEGACY_IPC_CAPABLE,
                                     POINTER_BUFFER_ID};
    int ordinal = 0, is_exportable = 0;
    void *values[] = {context, &ordinal, &is_exportable, &facts->id};
    MUST(cuPointerGetAttributes, dn_length_of(attributes), attributes, values, address);
    facts->is_exportable = is_exportable;
    if (!*context)
        *context = context_on(ordinal);
    MUST(cuCtxGetId, *context, number);
}

static uint64_t identify(const void *address)
{
    uint64_t id = 0;
    cuPointerGetAttributes(1, (const int[]){POINTER_BUFFER_ID}, (void *[]){&id}, address);
    return id;
}

static dn_driver_queue *open_queue(void *context, size_t *memory_size, uint64_t *gpu)
{
    int device;
    uint64_t uuid[2];
    dn_driver_queue *queue = dn_new(dn_driver_queue, 1);
    queue->context = context;
    enter(queue);
    MUST(cuCtxGetDevice, &device);
    MUST(cuDeviceGetUuid_v2, uuid, device);
    *gpu = uuid[0] ^ uuid[1];
    MUST(cuMemGetInfo_v2, &(size_t){0}, memory_size);
    MUST(cuStreamCreateWithPriority, &queue->stream, STREAM_NON_BLOCKING, HIGHEST_PRIORITY);
    MUST(cuStreamCreateWithPriority, &queue->fence_stream, STREAM_BLOCKING, HIGHEST_PRIORITY);
    MUST(cuEventCreate, &queue->fence, EVENT_DISABLE_TIMING);
    MUST(cuEventCreate, &queue->all_done, EVENT_DISABLE_TIMING);
    leave();
    return queue;
}

/* Synchronising the default stream itself would also wait for the program's other blocking streams. */
static void await_default_stream(dn_driver_queue *queue)
{
    enter(queue);
    if (cuStreamQuery(LEGACY_STREAM) != 0) {
        MUST(cuEventRecord, queue->fence, queue->fence_stream);
        MUST(cuEventSynchronize, queue->fence);
    }
    leave();
}

/* ---- Memory ---- */

static void *allocate(dn_driver_queue *queue, dn_memory_kind kind, size_t bytes)
{
    void *start;
    enter(queue);
    int result = kind == DN_DEVICE_MEMORY
                     ? cuMemAlloc_v2(&start, bytes)
                     : cuMemHostAlloc(&start, bytes, HOST_ALLOC_PORTABLE | HOST_ALLOC_DEVICE_MAP);
    leave();
    return result == 0 ? start : NULL;
}

static bool export(dn_driver_queue *queue, void *start, dn_export_handle *handle)
{
    enter(queue);
    int result = cuIpcGetMemHandle(handle, start);
    leave();
    return result == 0;
}

static void *import(dn_driver_queue *queue, const dn_export_handle *handle)
{
    void *mapping;
    enter(queue);
    int result = cuIpcOpenMemHandle_v2(&mapping, *handle, IPC_LAZY_ENABLE_PEER_ACCESS);
    leave();
    return result == 0 ? mapping : NULL;
}

static void unmap(dn_driver_queue *queue, void *mapping)
{
    enter(queue);
    cuIpcCloseMemHandle(mapping); /* it may fail once the owner has exited */
    leave();
}

/* ---- Work ---- */

static void copy(dn_driver_queue *queue, void *to, const void *from, size_t bytes)
{
    enter(queue);
    MUST(cuMemcpyAsync, to, from, bytes, queue->stream);
    leave();
}

static dn_device_kernel *compile(dn_driver_queue *queue, const char *text)
{
    void *module;
    dn_device_kernel *kernel;
    enter(queue);
    bool is_compiled =
        cuModuleLoadData(&module, text) == 0 && cuModuleGetFunction(&kernel, module, "run") == 0;
    leave();
    return is_compiled ? kernel : NULL;
}

static void launch(dn_driver_queue *queue, dn_device_kernel *kernel, size_t threads, void **arguments)
{
    enum { THREADS_IN_BLOCK = 256 };
    unsigned blocks = (unsigned)((threads + THREADS_IN_BLOCK - 1) / THREADS_IN_BLOCK);
    enter(queue);
    MUST(cuLaunchKernel, kernel, blocks, 1, 1, THREADS_IN_BLOCK, 1, 1, 0, queue->stream, arguments, NULL);
    leave();
}

static void record(dn_driver_queue *queue, void **event)
{
    enter(queue);
    if (!*event)
        MUST(cuEventCreate, event, EVENT_DISABLE_TIMING);
    MUST(cuEventRecord, *event, queue->stream);
    leave();
}

static bool has_passed(dn_driver_queue *queue, void *event)
{
    enter(queue);
    int result = cuEventQuery(event);
    leave();
    if (result != NOT_READY)
        require("cuEventQuery", result);
    return result == 0;
}

static void await(dn_driver_queue *queue, void *event)
{
    enter(queue);
    if (event)
        MUST(cuEventSynchronize, event);
    else
        MUST(cuStreamSynchronize, queue->stream);
    leave();
}

static bool falls_idle(dn_driver_queue *queue)
{
    enum { PATIENCE_NANOSECONDS = 1000 * 1000 }; /* several turns on a shared GPU */
    if (!cuCtxRecordEvent)
        return true;
    enter(queue);
    int result = cuCtxRecordEvent(queue->context, queue->all_done);
    leave();
    for (int64_t end = dn_now() + PATIENCE_NANOSECONDS; result == 0 && dn_now() < end;)
        if (has_passed(queue, queue->all_done))
            return true;
    return false;
}

const dn_driver *dn_cuda_load(void)
{
    static dn_driver driver = {.describe = describe,
                               .identify = identify,
                               .open = open_queue,
                               .await_default_stream = await_default_stream,
                               .allocate = allocate,
                               .copy = copy,
                               .launch = launch,
                               .record = record,
                               .has_passed = has_passed,
                               .await = await,
                               .falls_idle = falls_idle,
                               .compile = compile,
                               .export = export,
                               .import = import,
                               .unmap = unmap};
    void *library = dlopen(DN_CUDA_LIBRARY ".1", RTLD_NOW);
    if (!library) {
        dlerror(); /* so that the program does not take it for its own */
        return NULL;
    }
#define FIND(name, ...)                                    \
    if (!(name = (__typeof__(name))dlsym(library, #name))) \
        missing_function = #name;
    EACH_FUNCTION(FIND)
    cuCtxRecordEvent = (__typeof__(cuCtxRecordEvent))dlsym(library, "cuCtxRecordEvent");
    driver.vendor = missing_function ? DN_TOO_OLD : DN_NVIDIA;
    return cuPointerGetAttributes ? &driver : NULL;
}
