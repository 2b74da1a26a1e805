/* Modules and kernels. This driver has no JIT compiler. */
#include "driver.h"

CUresult cuModuleLoadData(CUmodule *handle, const void *image)
{
    ENTER_CONTEXT(current);
    REQUIRE(handle && image, INVALID_VALUE);
    queue_wait_for_all(current);
    return CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
}

CUresult cuModuleGetFunction(CUfunction *found, CUmodule handle, const char *name)
{
    (void)found, (void)handle, (void)name;
    return CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream handle, void **parameters, void **extra)
{
    (void)kernel, (void)grid_x, (void)grid_y, (void)grid_z, (void)block_x, (void)block_y, (void)block_z;
    (void)shared_bytes, (void)handle, (void)parameters, (void)extra;
    return CUDA_ERROR_INVALID_HANDLE;
}
