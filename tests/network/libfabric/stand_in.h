/* What the stand-ins share that wrap the real libfabric. Each includes this once. */
#pragma once

#include <dlfcn.h>
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEMAND(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "stand-in: not %s\n", #condition), abort()))
#define REAL(name) ((__typeof__(&(name)))dlsym(dlopen(REAL_LIBRARY, RTLD_NOW), #name))

/* Gives an object a copy of a table of its operations, and keeps the original in real_TABLE. */
#define TABLE(type, name) static struct type real_##name, own_##name
#define TAKE_OVER(pointer, name) (own_##name = real_##name = *(pointer), (pointer) = &own_##name)

uint32_t fi_version(void)
{
    return REAL(fi_version)();
}

const char *fi_strerror(int errnum)
{
    return REAL(fi_strerror)(errnum);
}
