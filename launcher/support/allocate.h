/* support/allocate.h: memory for the launcher. Running out of it ends the launcher, and with it the ranks. */
#pragma once

#include <stddef.h>

void *needed(void *memory);                /* gives it back unless it is NULL */
void *allocate(size_t count, size_t size); /* zeroed */
void *resize(void *memory, size_t count, size_t size);
void *grow(void *array, size_t count,
           size_t size); /* makes room for one more, in an array that only this sizes */
