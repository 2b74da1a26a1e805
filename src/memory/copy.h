/* memory/copy.h: copying bytes into and out of memory that another core reads or has written. */
#pragma once

#include <string.h>

#include "base/compiler.h"

/* As memcpy. With 0 bytes, the pointers may be null. */
typedef void dn_copier(void *restrict to, const void *restrict from, size_t bytes);

/* The one to call. libc's memcpy is not tuned for lines that belong to another core. */
extern dn_copier *dn_copy;

/* The two that it chooses from: a loop of vector moves, and x86's instruction for strings. */
extern dn_copier *dn_copy_by_loop;
extern bool dn_strings_are_fast;

DN_INLINE void dn_copy_by_string(void *restrict to, const void *restrict from, size_t bytes)
{
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes)::"memory");
#else
    dn_copy_by_loop(to, from, bytes);
#endif
}

/* As dn_copy, into lines that another core has read. The string instruction does not fetch them first, which
 * takes a quarter off the time of 3 KiB on Zen 5, and two fifths between chiplets. */
DN_INLINE void dn_copy_for_other_core(void *restrict to, const void *restrict from, size_t bytes)
{
    if (bytes >= DN_KiB && dn_strings_are_fast)
        dn_copy_by_string(to, from, bytes);
    else
        dn_copy(to, from, bytes);
}

/* Starts to take a line from the cores that have it. The compiler's own hint only reads, on plain x86-64. */
DN_INLINE void dn_prefetch_to_write(const void *address)
{
#if defined(__x86_64__)
    __asm__("prefetchw %0" ::"m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

/* Up to 32 bytes, with no call and no loop: two moves that may overlap. */
DN_INLINE void dn_copy_short(void *restrict to, const void *restrict from, size_t bytes)
{
    char *target = to;
    const char *source = from;
    if (bytes > 16) {
        memcpy(target, source, 16);
        memcpy(target + bytes - 16, source + bytes - 16, 16);
    } else if (bytes >= 8) {
        memcpy(target, source, 8);
        memcpy(target + bytes - 8, source + bytes - 8, 8);
    } else if (bytes >= 4) {
        memcpy(target, source, 4);
        memcpy(target + bytes - 4, source + bytes - 4, 4);
    } else if (bytes > 0) {
        target[0] = source[0];
        target[bytes / 2] = source[bytes / 2];
        target[bytes - 1] = source[bytes - 1];
    }
}

/* As dn_copy, where the size is often so short that the call would be most of the cost. */
DN_INLINE void dn_copy_run(void *restrict to, const void *restrict from, size_t bytes)
{
    if (bytes <= 32)
        dn_copy_short(to, from, bytes);
    else
        dn_copy(to, from, bytes);
}
