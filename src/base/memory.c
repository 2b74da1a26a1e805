/* base/memory.c: allocation that does not fail. */
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

static void *checked(void *memory, size_t bytes)
{
    if (!memory)
        dn_fatal("out of memory: %zu more bytes were needed", bytes);
    return memory;
}

void *dn_allocate(size_t bytes)
{
    return checked(malloc(dn_max(bytes, 1)), bytes);
}

void *dn_allocate_zeroed(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        dn_fatal("out of memory: %zu records of %zu bytes were needed", count, size);
    /* calloc passes by the thread's cache of small blocks, but gets large ones without touching them. */
    if (bytes > DN_KiB)
        return checked(calloc(count, size), bytes);
    void *memory = dn_allocate(bytes);
    explicit_bzero(memory, bytes);
    return memory;
}

void *dn_allocate_apart(size_t bytes)
{
    return memset(checked(aligned_alloc(DN_APART, dn_round_up(bytes, DN_APART)), bytes), 0, bytes);
}

void *dn_reallocate(void *memory, size_t bytes)
{
    return checked(realloc(memory, dn_max(bytes, 1)), bytes);
}

void *dn_duplicate(const void *memory, size_t bytes)
{
    void *copy = dn_allocate(bytes);
    return bytes ? memcpy(copy, memory, bytes) : copy;
}

char *dn_duplicate_text(const char *text)
{
    return dn_duplicate(text, strlen(text) + 1);
}

char *dn_format_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, strlen(format));
}
