/* Contexts, and each thread's stack of them. */
#include "driver.h"

enum { DEEPEST_STACK = 16 };

static _Thread_local context *stack[DEEPEST_STACK];
static _Thread_local int depth;

static context primary;
static int primary_references;

CUresult context_current(context **current)
{
    REQUIRE(depth > 0, INVALID_CONTEXT);
    *current = stack[depth - 1];
    REQUIRE((*current)->id != 0, CONTEXT_IS_DESTROYED);
    return CUDA_SUCCESS;
}

owner owner_of(context *it)
{
    return (owner){it, it->id};
}

context *owner_context(owner it, const char *what)
{
    if (it.context->id != it.id)
        die("%s is used after its context was destroyed or reset", what);
    return it.context;
}

static void begin(context *it)
{
    it->id = new_id();
    it->legacy = (stream){owner_of(it), LEGACY};
}

static void end(context *it)
{
    queue_wait(backlog_of_all(it));
    regions_free_all(it);
    it->id = 0;
}

static void push(context *it)
{
    if (depth == DEEPEST_STACK)
        die("a thread has pushed %d contexts and popped none of them", depth);
    stack[depth++] = it;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice device)
{
    ENTER();
    REQUIRE(device == 0, INVALID_DEVICE);
    if (primary.id == 0)
        begin(&primary);
    primary_references++;
    *handle = &primary;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    ENTER();
    REQUIRE(device == 0, INVALID_DEVICE);
    REQUIRE(primary_references > 0, INVALID_CONTEXT);
    if (--primary_references == 0)
        end(&primary);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    ENTER();
    REQUIRE(device == 0, INVALID_DEVICE);
    end(&primary);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active)
{
    ENTER();
    REQUIRE(device == 0, INVALID_DEVICE);
    *flags = 0;
    *active = primary.id != 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *handle, unsigned flags, CUdevice device)
{
    ENTER();
    REQUIRE(device == 0, INVALID_DEVICE);
    REQUIRE(flags == 0, NOT_SUPPORTED);
    *handle = allocate_for_good(sizeof **handle);
    begin(*handle);
    push(*handle);
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy_v2(CUcontext handle)
{
    ENTER();
    REQUIRE(handle && handle != &primary && handle->id != 0, INVALID_CONTEXT);
    end(handle);
    if (depth > 0 && stack[depth - 1] == handle)
        depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long *id)
{
    ENTER();
    if (!handle)
        TRY(context_current(&handle));
    REQUIRE(handle->id != 0, CONTEXT_IS_DESTROYED);
    *id = handle->id;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *handle)
{
    ENTER();
    *handle = depth > 0 ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    ENTER_CONTEXT(current);
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext handle)
{
    ENTER();
    REQUIRE(handle, INVALID_VALUE);
    push(handle);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *handle)
{
    ENTER();
    REQUIRE(depth > 0, INVALID_CONTEXT);
    depth--;
    if (handle)
        *handle = stack[depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    ENTER_CONTEXT(current);
    queue_wait(backlog_of_all(current));
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(int *mode)
{
    static _Thread_local int current;
    ENTER();
    REQUIRE(*mode >= 0 && *mode <= 2, INVALID_VALUE);
    int previous = current;
    current = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}
