/* base/error.c: each thread's last error, and messages to the user. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int dn_error_rank = -1;
void (*dn_error_end_job)(int status) = _exit;

/* This is large, and a library that is loaded with dlopen has room for only a little thread storage of any
 * other model. */
static _Thread_local __attribute__((tls_model("global-dynamic"))) struct {
    int error_class;
    char detail[MPI_MAX_ERROR_STRING];
} last;

void dn_error_record(int error_class, const char *format, ...)
{
    char detail[sizeof last.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    memcpy(last.detail, detail, sizeof detail);
    last.error_class = error_class;
}

const char *dn_error_detail(void)
{
    return last.detail;
}

int dn_error_last_class(void)
{
    return last.error_class;
}

static DN_PRINTF(1, 0) void print_line(const char *format, va_list arguments)
{
    char text[2 * MPI_MAX_ERROR_STRING];
    vsnprintf(text, sizeof text, format, arguments);
    if (dn_error_rank >= 0)
        dprintf(STDERR_FILENO, "Dunlin, rank %d: %s\n", dn_error_rank, text);
    else
        dprintf(STDERR_FILENO, "Dunlin: %s\n", text);
}

void dn_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void dn_fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    dn_error_end_job(1);
    __builtin_unreachable();
}
