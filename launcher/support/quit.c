/* support/quit.c: refusing, and giving up. */
#include "support/quit.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool refuse(start_failure *failure, int status, const char *pattern, ...)
{
    start_failure described = {.status = status};
    va_list values;
    va_start(values, pattern);
    vsnprintf(described.reason, sizeof described.reason, pattern, values);
    va_end(values);
    *failure = described;
    return false;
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
