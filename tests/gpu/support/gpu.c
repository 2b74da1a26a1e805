/* Loads the driver, and remembers the kind of each allocation. */
#include "gpu.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>

typedef struct {
    uintptr_t start;
    size_t size;
    memory_kind kind;
    CUcontext context;
    CUdeviceptr reservation; /* of mapped memory: two mappings, and as much again that is not mapped */
    size_t mapping_size;
} allocation;

gpu_calls driver;
const char *const memory_names[MEMORY_KINDS] = {"plain", "pooled", "mapped", "managed", "pinned", "host"};

static CUcontext primary;
static void *allocations; /* a tree of all but host memory */
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

void gpu_check(const char *file, int line, const char *call, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return;
    const char *name = NULL;
    driver.cuGetErrorName(result, &name);
    check_fail(file, line, "%s gave %d (%s), expected success", call, result, name ? name : "unknown");
}

void gpu_load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        FAIL("%s", dlerror());
#define LOAD(name)                                                  \
    if (!(driver.name = (__typeof__(name) *)dlsym(library, #name))) \
        FAIL("the driver has no %s", #name);
    GPU_CALLS(LOAD)
}

CUcontext gpu_start(void)
{
    gpu_load();
    CUDA(cuInit(0));
    CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
    CUDA(cuCtxPushCurrent_v2(primary));
    return primary;
}

memory_kind gpu_draw_device_kind(random_state *random)
{
    return random_between(random, 0, 1) ? PLAIN_MEMORY
                                        : random_between(random, POOLED_MEMORY, MANAGED_MEMORY);
}

memory_kind gpu_draw_kind(random_state *random)
{
    int roll = random_between(random, 0, 8);
    return roll < 6 ? gpu_draw_device_kind(random) : roll == 6 ? PINNED_MEMORY : HOST_MEMORY;
}

/* Ranges that overlap are equal. */
static int compare(const void *first, const void *second)
{
    const allocation *a = first, *b = second;
    return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

static allocation *find(const void *memory)
{
    pthread_mutex_lock(&allocations_lock);
    allocation **node = tfind(&(allocation){(uintptr_t)memory, 1}, &allocations, compare);
    allocation *found = node ? *node : NULL;
    pthread_mutex_unlock(&allocations_lock);
    return found;
}

static void leave_context(void)
{
    CUDA(cuCtxPopCurrent_v2(&(CUcontext){0}));
}

static CUdeviceptr map(allocation *it)
{
    CUmemLocation device = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device};
    size_t granule, before_border = it->size / 2 / 256 * 256;
    CUDA(cuMemGetAllocationGranularity(&granule, &properties, 0));
    size_t size = it->mapping_size = (it->size - before_border + granule - 1) / granule * granule;

    CUDA(cuMemAddressReserve(&it->reservation, 3 * size, 0, 0, 0));
    for (int i = 0; i < 2; i++) {
        CUmemGenericAllocationHandle handle;
        CUDA(cuMemCreate(&handle, size, &properties, 0));
        CUDA(cuMemMap(it->reservation + i * size, size, 0, handle, 0));
        CUDA(cuMemRelease(handle));
    }
    CUmemAccessDesc access = {device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUDA(cuMemSetAccess(it->reservation, 2 * size, &access, 1));
    return it->reservation + size - before_border;
}

static void unmap(const allocation *it)
{
    CUDA(cuStreamSynchronize(CU_STREAM_LEGACY));
    for (int i = 0; i < 2; i++)
        CUDA(cuMemUnmap(it->reservation + i * it->mapping_size, it->mapping_size));
    CUDA(cuMemAddressFree(it->reservation, 3 * it->mapping_size));
}

void *gpu_allocate_in(CUcontext context, memory_kind kind, size_t size)
{
    size += size == 0;
    void *memory = malloc(kind == HOST_MEMORY ? size : sizeof(allocation));
    CHECK(memory);
    if (kind == HOST_MEMORY)
        return memory;

    allocation *it = memory;
    *it = (allocation){.size = size, .kind = kind, .context = context};
    CUdeviceptr address = 0;
    CUDA(cuCtxPushCurrent_v2(context));
    if (kind == PLAIN_MEMORY)
        CUDA(cuMemAlloc_v2(&address, size));
    else if (kind == POOLED_MEMORY)
        CUDA(cuMemAllocAsync(&address, size, CU_STREAM_LEGACY));
    else if (kind == MAPPED_MEMORY)
        address = map(it);
    else if (kind == MANAGED_MEMORY)
        CUDA(cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL));
    else
        CUDA(cuMemHostAlloc(&memory, size, 0));
    leave_context();
    it->start = kind == PINNED_MEMORY ? (uintptr_t)memory : address;

    pthread_mutex_lock(&allocations_lock);
    CHECK(*(allocation **)tsearch(it, &allocations, compare) == it);
    pthread_mutex_unlock(&allocations_lock);
    return (void *)it->start;
}

void *gpu_allocate(memory_kind kind, size_t size)
{
    return gpu_allocate_in(primary, kind, size);
}

void gpu_free(void *memory)
{
    allocation *it = find(memory);
    if (!it) {
        free(memory);
        return;
    }
    pthread_mutex_lock(&allocations_lock);
    tdelete(it, &allocations, compare);
    pthread_mutex_unlock(&allocations_lock);

    CUDA(cuCtxPushCurrent_v2(it->context));
    if (it->kind == POOLED_MEMORY)
        CUDA(cuMemFreeAsync(it->start, CU_STREAM_LEGACY));
    else if (it->kind == MAPPED_MEMORY)
        unmap(it);
    else if (it->kind == PINNED_MEMORY)
        CUDA(cuMemFreeHost(memory));
    else
        CUDA(cuMemFree_v2(it->start));
    leave_context();
    free(it);
}

/* False for the host's memory. */
static bool enter_context_of(const void *memory)
{
    const allocation *it = find(memory);
    if (!it || it->kind == PINNED_MEMORY)
        return false;
    CUDA(cuCtxPushCurrent_v2(it->context));
    return true;
}

void gpu_write(void *memory, const void *from, size_t size)
{
    if (size > 0 && enter_context_of(memory)) {
        CUDA(cuMemcpyHtoD_v2((uintptr_t)memory, from, size));
        leave_context();
    } else if (size > 0) {
        memcpy(memory, from, size);
    }
}

void gpu_read(void *to, const void *memory, size_t size)
{
    if (size > 0 && enter_context_of(memory)) {
        CUDA(cuMemcpyDtoH_v2(to, (uintptr_t)memory, size));
        leave_context();
    } else if (size > 0) {
        memcpy(to, memory, size);
    }
}

void gpu_finish_writes(const void *memory)
{
    if (enter_context_of(memory)) {
        CUDA(cuStreamSynchronize(CU_STREAM_LEGACY));
        leave_context();
    }
}
