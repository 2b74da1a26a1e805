/* support/quit.h: exit statuses, and the two ways to refuse what cannot be done.
 *
 * A spawn that is refused must not end the launcher, so whatever a spawn can reach describes its failure to
 * the caller. The rest may quit. */
#pragma once

#include <stdbool.h>

/* The exit statuses that are mpiexec's own; they follow those of the shell and of timeout. */
enum {
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_TIMED_OUT = 124,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL = 128
};

typedef struct {
    int status;
    char reason[1024];
} start_failure;

/* Fills in `failure`, and returns false. An argument may be its reason, to add to that. */
__attribute__((format(printf, 3, 4))) bool refuse(start_failure *failure, int status, const char *pattern,
                                                  ...);

/* Prints "mpiexec: " and the message, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void quit(int status, const char *pattern, ...);
