/* Allocating plain, pooled, managed and pinned memory, and telling what a pointer is. */
#include "driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE_SIZE ((size_t)4 << 30)

/* Imported memory counts, since a mapping keeps it alive. Under STAND_IN_FREE_MIB the program's own
 * allocations do not: they stand for what has filled the device. */
static size_t free_bytes(void)
{
    const char *ration = getenv("STAND_IN_FREE_MIB");
    size_t limit = ration ? strtoul(ration, NULL, 10) << 20 : DEVICE_SIZE, used = 0;
    const region *it;
    for (size_t i = 0; (it = region_number(i)); i++)
        if (ration ? it->is_rationed : it->kind != PINNED)
            used += it->size;
    return used < limit ? limit - used : 0;
}

static bool is_in_engine(const void *code)
{
    Dl_info place;
    return dladdr(code, &place) && strstr(place.dli_fname, "libdunlin");
}

static CUresult make(CUdeviceptr *address, region_kind kind, size_t size, context *owning)
{
    REQUIRE(size > 0, INVALID_VALUE);
    const region *made = region_new(kind, size, owning);
    REQUIRE(made, OUT_OF_MEMORY);
    *address = made->start;
    return CUDA_SUCCESS;
}

static CUresult release(CUdeviceptr address, region_kind kind, region_kind other_kind)
{
    region *it = region_at(address);
    REQUIRE(it && it->start == address && (it->kind == kind || it->kind == other_kind), INVALID_VALUE);
    if (it->context)
        queue_wait(backlog_of_all(it->context));
    region_free(it);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total)
{
    ENTER_CONTEXT(current);
    *available = free_bytes();
    *total = DEVICE_SIZE;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    bool is_rationed = getenv("STAND_IN_FREE_MIB") && is_in_engine(__builtin_return_address(0));
    ENTER_CONTEXT(current);
    REQUIRE(!is_rationed || size <= free_bytes(), OUT_OF_MEMORY);
    TRY(make(address, PLAIN, size, current));
    region_at(*address)->is_rationed = is_rationed;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags)
{
    ENTER_CONTEXT(current);
    REQUIRE(flags == CU_MEM_ATTACH_GLOBAL, NOT_SUPPORTED);
    return make(address, MANAGED, size, current);
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    ENTER_CONTEXT(current);
    return release(address, PLAIN, MANAGED);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream handle)
{
    ENTER_CONTEXT(current);
    stream *on;
    TRY(stream_named(handle, current, &on));
    return make(address, POOLED, size, NULL);
}

/* It waits for the stream, so that the next allocation can have the address, as in a real pool. */
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle)
{
    ENTER_CONTEXT(current);
    stream *on;
    TRY(stream_named(handle, current, &on));
    queue_wait(backlog_of(on));
    return release(address, POOLED, POOLED);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    ENTER_CONTEXT(current);
    REQUIRE(flags <= (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP), NOT_SUPPORTED);
    CUdeviceptr start;
    TRY(make(&start, PINNED, size, current));
    region_at(start)->is_portable = flags & CU_MEMHOSTALLOC_PORTABLE;
    *address = (void *)start;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *address)
{
    ENTER_CONTEXT(current);
    return release((uintptr_t)address, PINNED, PINNED);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address)
{
    ENTER();
    static const region unknown = {.kind = POOLED};
    const region *it = region_at(address);
    it = it ? it : &unknown;
    uint64_t id = it->granules ? it->granules[(address - it->start) / GRANULE].id : it->id;

    for (unsigned i = 0; i < count; i++) {
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_CONTEXT:
            *(CUcontext *)values[i] = it->context;
            break;
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(unsigned *)values[i] = !id ? 0 : it->kind == PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
            break;
        case CU_POINTER_ATTRIBUTE_BUFFER_ID:
            *(unsigned long long *)values[i] = id;
            break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
            *(unsigned *)values[i] = it->kind == MANAGED;
            break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
            *(int *)values[i] = id ? 0 : -2;
            break;
        case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
            *(unsigned *)values[i] = it->kind == PLAIN;
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
            *(CUdeviceptr *)values[i] = it->start;
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
            *(size_t *)values[i] = it->size;
            break;
        default:
            die("pointer attribute %d is not modelled", attributes[i]);
        }
    }
    return CUDA_SUCCESS;
}
