/* What the generated objects.c of another ABI is written with. */
#pragma once

#include <stdint.h>

/* An object whose address is a handle; see handle_in_object. A program reserves `size` bytes for its copy. */
#define OBJECT(name, size, handle) _Alignas(16) uint32_t name[(size) / sizeof(uint32_t)] = {handle}

#define CALLBACK(name, action) extern __typeof__(action) name __attribute__((alias(#action)))

/* Programs also call the predefined attribute callbacks themselves. None looks at the handle. */
__attribute__((unused)) static int duplicate(void *owner, int keyval, void *state, void *value, void **copy,
                                             int *keep)
{
    (void)owner, (void)keyval, (void)state;
    *copy = value;
    *keep = 1;
    return 0;
}

__attribute__((unused)) static int copy_nothing(void *owner, int keyval, void *state, void *value,
                                                void **copy, int *keep)
{
    (void)owner, (void)keyval, (void)state, (void)value, (void)copy;
    *keep = 0;
    return 0;
}

__attribute__((unused)) static int delete_nothing(void *owner, int keyval, void *value, void *state)
{
    (void)owner, (void)keyval, (void)value, (void)state;
    return 0;
}
