/* Modules, each with one kernel, and launches. */
#include "ptx.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_BLOCK = 1024 };

struct function {
    owner owner;
    program program;
};

struct module {
    struct function only;
};

typedef struct {
    work work;
    const struct function *kernel;
    unsigned blocks, block_size;
    uint64_t arguments[];
} launch;

CUresult cuModuleLoadData(CUmodule *handle, const void *image)
{
    ENTER_CONTEXT(current);
    REQUIRE(!getenv("STAND_IN_NO_JIT"), JIT_COMPILER_NOT_FOUND);
    queue_wait(backlog_of_all(current));
    *handle = allocate_for_good(sizeof **handle);
    (*handle)->only.owner = owner_of(current);
    ptx_parse(image, &(*handle)->only.program);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule handle, const char *name)
{
    ENTER_CONTEXT(current);
    REQUIRE(handle && owner_context(handle->only.owner, "a module") == current, INVALID_HANDLE);
    REQUIRE(strcmp(name, handle->only.program.name) == 0, NOT_FOUND);
    *found = &handle->only;
    return CUDA_SUCCESS;
}

static bool run_launch(work *base)
{
    const launch *it = (launch *)base;
    ptx_run(&it->kernel->program, it->kernel->owner.context, it->blocks, it->block_size, it->arguments);
    return true;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream handle, void **parameters, void **extra)
{
    ENTER_CONTEXT(current);
    REQUIRE(kernel && owner_context(kernel->owner, "a kernel") == current, INVALID_HANDLE);
    REQUIRE(grid_x > 0 && grid_x <= INT32_MAX && block_x > 0 && block_x <= LARGEST_BLOCK, INVALID_VALUE);
    REQUIRE(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1, NOT_SUPPORTED);
    REQUIRE(shared_bytes == 0 && parameters && !extra, NOT_SUPPORTED);
    stream *on;
    TRY(stream_named(handle, current, &on));

    int count = kernel->program.parameter_count;
    launch *it = allocate(sizeof *it + (size_t)count * sizeof *it->arguments);
    *it = (launch){.kernel = kernel, .blocks = grid_x, .block_size = block_x};
    for (int i = 0; i < count; i++)
        memcpy(&it->arguments[i], parameters[i], sizeof *it->arguments);
    queue_add(on, &it->work, run_launch);
    return CUDA_SUCCESS;
}
