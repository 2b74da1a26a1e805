/* base/float_mode.h: how the calling thread rounds, flushes and traps in floating-point arithmetic. */
#pragma once

#include <fenv.h>

#include "base/compiler.h"

/* Threads with equal values get equal bits. */
DN_INLINE uint64_t dn_float_mode(void)
{
#if defined(__x86_64__)
    enum { RAISED_EXCEPTIONS = 0x3f };
    uint16_t of_long_doubles;
    __asm__ volatile("fnstcw %0" : "=m"(of_long_doubles));
    return (uint64_t)of_long_doubles << 32 | (__builtin_ia32_stmxcsr() & ~(unsigned)RAISED_EXCEPTIONS);
#elif defined(__aarch64__)
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
#else
    return (uint64_t)fegetround();
#endif
}
