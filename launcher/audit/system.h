/* The little that the audit module needs from a C library. It links none: the loader would map and start a
 * second copy in every process. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

enum { PATH_ROOM = 4096 };

/* Gives a negative number on failure. */
static inline long call_system(long number, long first, long second, long third, long fourth)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = fourth;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = first, x1 __asm__("x1") = second;
    register long x2 __asm__("x2") = third, x3 __asm__("x3") = fourth;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#endif
}

static inline bool exists(const char *path)
{
    return call_system(SYS_faccessat, AT_FDCWD, (long)path, 0, 0) == 0;
}

/* False, with `target` unchanged, if `path` is no symbolic link. */
static inline bool read_link(const char *path, char *target, long room)
{
    long length = call_system(SYS_readlinkat, AT_FDCWD, (long)path, (long)target, room - 1);

    if (length > 0)
        target[length] = '\0';
    return length > 0;
}

/* What follows `start` in `text`, or NULL if `text` starts otherwise. */
static inline const char *after(const char *text, const char *start)
{
    for (; *start; start++, text++)
        if (*text != *start)
            return NULL;
    return text;
}

static inline bool is_same(const char *text, const char *other)
{
    return after(text, other) && !*after(text, other);
}

static inline const char *find_text(const char *text, const char *part)
{
    for (; *text; text++)
        if (after(text, part))
            return text;
    return NULL;
}

static inline const char *file_name(const char *path)
{
    const char *name = path;

    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

/* Writes `text` at `place` in a buffer of PATH_ROOM bytes, as much as fits, and gives the new end. */
static inline char *append(const char *buffer, char *place, const char *text)
{
    while (*text && place < buffer + PATH_ROOM - 1)
        *place++ = *text++;
    *place = '\0';
    return place;
}

/* The place of a variable, given as "NAME=", or of the list's closing NULL. */
static inline char **find_variable(char **environment, const char *start)
{
    while (*environment && !after(*environment, start))
        environment++;
    return environment;
}
