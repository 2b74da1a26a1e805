/* base/compiler.h: what the library asks of the compiler, and a few words that every file uses. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define dn_likely(condition) __builtin_expect(!!(condition), 1)
#define dn_unlikely(condition) __builtin_expect(!!(condition), 0)

#define DN_INLINE static inline __attribute__((always_inline))
#define DN_NOINLINE __attribute__((noinline))
#define DN_COLD __attribute__((cold, noinline))
#define DN_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define DN_CONSTRUCTOR __attribute__((constructor))

#define dn_container_of(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define dn_length_of(array) (sizeof(array) / sizeof *(array))

/* These evaluate an argument twice. */
#define dn_min(a, b) ((a) < (b) ? (a) : (b))
#define dn_max(a, b) ((a) > (b) ? (a) : (b))
#define dn_round_up(value, unit) (((value) + (unit)-1) / (unit) * (unit))

#define DN_KiB ((size_t)1 << 10)
#define DN_MiB ((size_t)1 << 20)

#define DN_CACHE_LINE 64
/* Processors fetch lines in pairs, so words that different cores write lie this remote apart. */
#define DN_APART 128

typedef int64_t dn_count;
