/* Streams and events. */
#include "driver.h"

#include <stdatomic.h>

struct event {
    owner owner;
    backlog captured; /* by its latest record */
};

typedef struct {
    work work;
    uintptr_t address;
    unsigned value;
} gate;

CUresult stream_named(CUstream handle, context *current, stream **found)
{
    *found = !handle || handle == CU_STREAM_LEGACY ? &current->legacy : handle;
    REQUIRE(owner_context((*found)->owner, "a stream") == current, INVALID_CONTEXT);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority)
{
    (void)priority; /* a real driver clamps it, and promises nothing by it */
    return cuStreamCreate(handle, flags);
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags)
{
    ENTER_CONTEXT(current);
    REQUIRE(flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    *handle = allocate_for_good(sizeof **handle);
    **handle = (stream){owner_of(current), flags ? NON_BLOCKING : BLOCKING, .next = current->legacy.next};
    current->legacy.next = *handle;
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream handle)
{
    ENTER_CONTEXT(current);
    stream *on;
    TRY(stream_named(handle, current, &on));
    return queue_is_done(backlog_of(on)) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuStreamSynchronize(CUstream handle)
{
    ENTER_CONTEXT(current);
    stream *on;
    TRY(stream_named(handle, current, &on));
    queue_wait(backlog_of(on));
    return CUDA_SUCCESS;
}

static bool is_open(work *base)
{
    const gate *it = (gate *)base;
    return atomic_load((atomic_uint *)bytes_at(it->address, sizeof it->value, "a stream watches")) ==
           it->value;
}

CUresult cuStreamWaitValue32_v2(CUstream handle, CUdeviceptr address, unsigned value, unsigned flags)
{
    ENTER_CONTEXT(current);
    REQUIRE(flags == CU_STREAM_WAIT_VALUE_EQ, NOT_SUPPORTED);
    REQUIRE(region_at(address), INVALID_VALUE);
    stream *on;
    TRY(stream_named(handle, current, &on));
    gate *it = allocate(sizeof *it);
    *it = (gate){.address = address, .value = value};
    queue_add(on, &it->work, is_open);
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *handle, unsigned flags)
{
    enum { BLOCKING_SYNC = 1, DISABLE_TIMING = 2 };
    ENTER_CONTEXT(current);
    REQUIRE(flags <= (BLOCKING_SYNC | DISABLE_TIMING), NOT_SUPPORTED);
    *handle = allocate_for_good(sizeof **handle);
    **handle = (struct event){owner_of(current), {current}};
    return CUDA_SUCCESS;
}

static bool pass(work *record)
{
    (void)record;
    return true;
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle)
{
    ENTER_CONTEXT(current);
    stream *on;
    TRY(stream_named(stream_handle, current, &on));
    REQUIRE(handle && owner_context(handle->owner, "an event") == current, INVALID_HANDLE);
    queue_add(on, allocate(sizeof(work)), pass);
    handle->captured = backlog_of(on);
    return CUDA_SUCCESS;
}

CUresult cuCtxRecordEvent(CUcontext context_handle, CUevent handle)
{
    ENTER();
    REQUIRE(handle && owner_context(handle->owner, "an event") == context_handle, INVALID_HANDLE);
    handle->captured = backlog_of_all(context_handle);
    return CUDA_SUCCESS;
}

/* The manual gives this call no error for a missing context. */
CUresult cuEventQuery(CUevent handle)
{
    ENTER();
    REQUIRE(handle, INVALID_HANDLE);
    owner_context(handle->owner, "an event");
    return queue_is_done(handle->captured) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent handle)
{
    ENTER_CONTEXT(current);
    REQUIRE(handle, INVALID_HANDLE);
    owner_context(handle->owner, "an event");
    queue_wait(handle->captured);
    return CUDA_SUCCESS;
}
