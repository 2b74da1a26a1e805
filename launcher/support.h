/* support.h: memory, strings and messages for mpiexec.
 *
 * Running out of memory ends the launcher, and with it the ranks. */
#pragma once

#include <stddef.h>

/* The exit statuses that are mpiexec's own; they follow those of the shell and of timeout. */
enum {
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_TIMED_OUT = 124,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL = 128
};

/* A list of strings that it owns. Unless it is empty, a NULL follows the last. */
typedef struct {
    char **items;
    int count;
} strings;

void strings_add(strings *list, const char *text);
void strings_free(strings *list);

void *allocate(size_t count, size_t size); /* zeroed */
void *resize(void *memory, size_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

/* Prints "mpiexec: " and the message, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void quit(int status, const char *pattern, ...);
