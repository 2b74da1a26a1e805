/* Copies and fills. Their ranges are checked when they are asked for, and again when they are done. */
#include "driver.h"

#include <string.h>

typedef struct {
    work work;
    uintptr_t to, from;
    size_t size;
    uint64_t to_id, from_id;
    size_t value;  /* of a fill */
    char staged[]; /* the source, if it was read at once */
} copy;

static const char reads[] = "a copy reads", writes[] = "a copy writes";

/* 0 for pageable memory. */
static uint64_t id_at(uintptr_t address, size_t size, const char *access)
{
    const region *it = region_holding(address, size, access);
    return it ? it->id : 0;
}

static bool is_host_memory(uintptr_t address)
{
    const region *it = region_at(address);
    return !it || it->kind == PINNED;
}

static char *still_at(uintptr_t address, size_t size, uint64_t id, const char *access)
{
    if (id_at(address, size, access) != id)
        die("%s %zu bytes at %p, which were freed while it was pending", access, size, (void *)address);
    return bytes_at(address, size, access);
}

static bool run_copy(work *base)
{
    const copy *it = (copy *)base;
    memcpy(still_at(it->to, it->size, it->to_id, writes), still_at(it->from, it->size, it->from_id, reads),
           it->size);
    return true;
}

static bool run_fill(work *base)
{
    const copy *it = (copy *)base;
    memset(still_at(it->to, it->size, it->to_id, writes), (int)it->value, it->size);
    return true;
}

static void add_copy(stream *on, uintptr_t to, uintptr_t from, size_t size, bool stages)
{
    if (size == 0)
        return;
    if (to < from + size && from < to + size)
        die("a copy of %zu bytes from %p to %p overlaps itself", size, (void *)from, (void *)to);
    copy *it = allocate(sizeof *it + (stages ? size : 0));
    if (stages)
        from = (uintptr_t)memcpy(it->staged, (void *)from, size);
    *it = (copy){.to = to, .from = from, .size = size};
    it->to_id = id_at(to, size, writes);
    it->from_id = id_at(from, size, reads);
    queue_add(on, &it->work, run_copy);
}

/* With pageable memory a real driver may block, but promises that only between two host buffers. */
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream handle)
{
    ENTER_CONTEXT(current);
    stream *on;
    TRY(stream_named(handle, current, &on));
    add_copy(on, to, from, size, false);
    if (is_host_memory(to) && is_host_memory(from))
        queue_wait(backlog_of(on));
    return CUDA_SUCCESS;
}

/* From pageable memory it returns once the source is staged. */
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size)
{
    ENTER_CONTEXT(current);
    REQUIRE(size == 0 || region_at(to), INVALID_VALUE);
    bool is_pageable = !region_holding((uintptr_t)from, size, reads);
    add_copy(&current->legacy, to, (uintptr_t)from, size, is_pageable);
    if (!is_pageable)
        queue_wait(backlog_of(&current->legacy));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size)
{
    ENTER_CONTEXT(current);
    REQUIRE(size == 0 || region_at(from), INVALID_VALUE);
    add_copy(&current->legacy, (uintptr_t)to, from, size, false);
    queue_wait(backlog_of(&current->legacy));
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t size)
{
    ENTER_CONTEXT(current);
    if (size == 0)
        return CUDA_SUCCESS;
    REQUIRE(region_at(to), INVALID_VALUE);
    copy *it = allocate(sizeof *it);
    *it = (copy){.to = to, .size = size, .to_id = id_at(to, size, writes), .value = value};
    queue_add(&current->legacy, &it->work, run_fill);
    return CUDA_SUCCESS;
}
