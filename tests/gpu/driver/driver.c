/* Starting the stand-in, its lock, and its ways to fail. */
#include "driver.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool is_initialized;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

int lock(void)
{
    return pthread_mutex_lock(&mutex);
}

void unlock(const int *held)
{
    (void)held;
    pthread_mutex_unlock(&mutex);
}

void pause_unlocked(void)
{
    pthread_mutex_unlock(&mutex);
    usleep(1000);
    pthread_mutex_lock(&mutex);
}

void die(const char *format, ...)
{
    char text[512];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    fprintf(stderr, "stand-in driver: %s\n", text);
    abort();
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        die("the host has no room for %zu bytes", size);
    return memory;
}

void *allocate_for_good(size_t size)
{
    /* The list keeps them reachable, so that LeakSanitizer does not report them. */
    static void **latest;
    void **link = allocate(sizeof(max_align_t) + size);
    *link = latest;
    latest = link;
    return (char *)link + sizeof(max_align_t);
}

uint64_t new_id(void)
{
    static uint64_t latest;
    return ++latest;
}

CUresult cuInit(unsigned flags)
{
    REQUIRE(flags == 0, INVALID_VALUE);
    int held = lock();
    is_initialized = true;
    unlock(&held);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    ENTER();
    REQUIRE(ordinal == 0, INVALID_DEVICE);
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    ENTER();
    REQUIRE(device == 0, INVALID_DEVICE);
    *uuid = (CUuuid){0};
    snprintf(uuid->bytes, sizeof uuid->bytes, "GPU-%d", getenv("STAND_IN_GPU_EACH") ? getpid() : 0);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
#define NAME(code)     \
    case code:         \
        *name = #code; \
        return CUDA_SUCCESS
    switch (error) {
        NAME(CUDA_SUCCESS);
        NAME(CUDA_ERROR_INVALID_VALUE);
        NAME(CUDA_ERROR_OUT_OF_MEMORY);
        NAME(CUDA_ERROR_NOT_INITIALIZED);
        NAME(CUDA_ERROR_INVALID_DEVICE);
        NAME(CUDA_ERROR_INVALID_CONTEXT);
        NAME(CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
        NAME(CUDA_ERROR_INVALID_HANDLE);
        NAME(CUDA_ERROR_NOT_FOUND);
        NAME(CUDA_ERROR_NOT_READY);
        NAME(CUDA_ERROR_CONTEXT_IS_DESTROYED);
        NAME(CUDA_ERROR_NOT_SUPPORTED);
    }
    *name = NULL;
    return CUDA_ERROR_INVALID_VALUE;
}
