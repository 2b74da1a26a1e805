/* call/bytes.c: memory, strings of bytes and cursors. */
#include "bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void dn_out_of_memory(size_t size)
{
    fprintf(stderr, "dunlin/call: no memory for %zu bytes\n", size);
    abort();
}

void *dn_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        dn_out_of_memory(count * size);
    return memory;
}

void dn_bytes_grow(dn_bytes *bytes, size_t more)
{
    enum { SPARE = 64 };
    if (more > PTRDIFF_MAX / 2)
        dn_out_of_memory(more);
    size_t needed = bytes->size + more + SPARE;
    bytes->capacity = needed > 2 * bytes->size ? needed : 2 * bytes->size;
    uint8_t *data = realloc(bytes->data, bytes->capacity);
    if (!data)
        dn_out_of_memory(bytes->capacity);
    bytes->data = data;
}

void dn_bytes_free(dn_bytes *bytes)
{
    free(bytes->data);
    *bytes = (dn_bytes){0};
}

void dn_bytes_free_all(dn_bytes *all, int count)
{
    for (int i = 0; all && i < count; i++)
        free(all[i].data);
    free(all);
}

void dn_bytes_add(dn_bytes *bytes, const void *data, size_t size)
{
    dn_copy(dn_bytes_extend(bytes, size), data, size);
}

void dn_bytes_add_string(dn_bytes *bytes, const char *string)
{
    dn_bytes_add(bytes, string, strlen(string) + 1);
}

void dn_bytes_print(dn_bytes *bytes, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, values);
    va_end(values);

    va_start(values, format);
    vsnprintf((char *)dn_bytes_reserve(bytes, length + 1), length + 1, format, values);
    va_end(values);
    bytes->size += length;
}

bool dn_take_string(dn_cursor *cursor, const char **string)
{
    const uint8_t *zero = cursor->size > 0 ? memchr(cursor->data, 0, cursor->size) : NULL;
    dn_cursor taken;
    *string = (const char *)cursor->data;
    return zero && dn_take(cursor, (size_t)(zero - cursor->data) + 1, &taken);
}
