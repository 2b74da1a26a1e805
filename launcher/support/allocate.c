/* support/allocate.c: memory for the launcher. */
#include "support/allocate.h"

#include "support/quit.h"

#include <stdlib.h>

void *needed(void *memory)
{
    if (!memory)
        quit(STATUS_FAILED, "out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return needed(calloc(count, size));
}

void *resize(void *memory, size_t count, size_t size)
{
    return needed(reallocarray(memory, count, size));
}

void *grow(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? resize(array, count ? 2 * count : 1, size) : array;
}
