/* Makes the mistake that its argument names, for the stand-in driver to catch. Prints a call's result. */
#include "gpu.h"

#include <dlfcn.h>

enum { SIZE = 1000 };

#define FIND(name) ((__typeof__(name) *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

static char host[SIZE];
static CUdeviceptr memory;
static CUstream stream;

static CUresult read_back(size_t size)
{
    return driver.cuMemcpyAsync((uintptr_t)host, memory, size, stream);
}

static int touch(void)
{
    return *(volatile char *)memory;
}

static int read_too_soon(void)
{
    CUDA(cuMemsetD8_v2(memory, 1, SIZE));
    CUDA(cuStreamSynchronize(CU_STREAM_LEGACY));
    read_back(SIZE);
    CHECK_EQUAL(driver.cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
    return host[0];
}

static int overtake_the_default_stream(void)
{
    CUDA(cuMemsetD8_v2(memory, 1, SIZE));
    CUDA(cuStreamSynchronize(CU_STREAM_LEGACY));
    CUDA(cuMemcpyHtoD_v2(memory, "\2", 1));
    read_back(SIZE);
    CUDA(cuStreamSynchronize(stream));
    return host[0];
}

static int copy_without_a_context(void)
{
    CUDA(cuCtxPopCurrent_v2(&(CUcontext){0}));
    return read_back(SIZE);
}

static int copy_too_much(void)
{
    memory++;
    return read_back(SIZE);
}

static int copy_freed_memory(void)
{
    CUDA(cuMemFree_v2(memory));
    return read_back(SIZE);
}

static int use_a_dead_stream(void)
{
    CUDA(cuDevicePrimaryCtxReset_v2(0));
    CUDA(cuDevicePrimaryCtxRetain(&(CUcontext){0}, 0));
    return driver.cuStreamQuery(stream);
}

static int store_in_a_kernel(CUdeviceptr address)
{
    static const char text[] = ".version 6.0 .target sm_50 .address_size 64\n"
                               ".visible .entry store(.param .u64 place)\n"
                               "{ .reg .u64 x; ld.param.u64 x, [place]; st.global.u64 [x], x; }";
    CUmodule module;
    CUfunction kernel;
    CHECK_EQUAL(FIND(cuModuleLoadData)(&module, text), CUDA_SUCCESS);
    CHECK_EQUAL(FIND(cuModuleGetFunction)(&kernel, module, "store"), CUDA_SUCCESS);
    CHECK_EQUAL(FIND(cuLaunchKernel)(kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&address}, NULL),
                CUDA_SUCCESS);
    return driver.cuStreamSynchronize(stream);
}

static int store_misaligned(void)
{
    return store_in_a_kernel(memory + 4);
}

static int store_past_the_end(void)
{
    return store_in_a_kernel(memory + SIZE);
}

static int store_in_pageable_memory(void)
{
    return store_in_a_kernel((uintptr_t)&memory);
}

int main(int argc, char **argv)
{
    CHECK_EQUAL(argc, 2);
    gpu_start();
    CUDA(cuMemAlloc_v2(&memory, SIZE));
    CUDA(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
#define MISTAKE(name)                \
    if (strcmp(argv[1], #name) == 0) \
    printf("%d\n", name())
    MISTAKE(touch);
    MISTAKE(read_too_soon);
    MISTAKE(overtake_the_default_stream);
    MISTAKE(copy_without_a_context);
    MISTAKE(copy_too_much);
    MISTAKE(copy_freed_memory);
    MISTAKE(use_a_dead_stream);
    MISTAKE(store_misaligned);
    MISTAKE(store_past_the_end);
    MISTAKE(store_in_pageable_memory);
}
