/* support.c: memory, strings and messages for mpiexec. */
#include "support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *needed(void *memory)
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

char *format(const char *pattern, ...)
{
    char *text;
    va_list values;
    va_start(values, pattern);
    int length = vasprintf(&text, pattern, values);
    va_end(values);
    return needed(length < 0 ? NULL : text);
}

void strings_add(strings *list, const char *text)
{
    list->items = resize(list->items, list->count + 2, sizeof *list->items);
    list->items[list->count++] = format("%s", text);
    list->items[list->count] = NULL;
}

void strings_free(strings *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (strings){0};
}

void quit(int status, const char *pattern, ...)
{
    char message[1024];
    va_list values;
    va_start(values, pattern);
    vsnprintf(message, sizeof message, pattern, values);
    va_end(values);
    fprintf(stderr, "mpiexec: %s\n", message);
    _exit(status);
}
