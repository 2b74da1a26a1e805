/* op/vector.c: kernels for the formats that vector instructions handle.
 *
 * Each operation is one expression on the compiler's vector types. It is compiled for one lane, for 16 bytes,
 * and on x86 for AVX2 and AVX-512, so that all of them give the same bits. */
#include "op/kernels.h"

#include <stdint.h>

/* A comparison of vectors gives a mask: all ones in the lanes where it holds. */
#define AS_MASK(mask, a) ((__typeof__(mask))(a))

/* C has no ?: for vectors. Compilers turn this loop into one minimum or maximum instruction. */
#define EXTREME(a, order, b)                                                 \
    ({                                                                       \
        __typeof__(a) chosen = (b);                                          \
        for (size_t lane = 0; lane < sizeof(a) / sizeof(a)[0]; lane++)       \
            chosen[lane] = (a)[lane] order(b)[lane] ? (a)[lane] : (b)[lane]; \
        chosen;                                                              \
    })

/* NOLINTBEGIN(misc-redundant-expression): a NaN differs from itself. */

/* EXTREME passes on only a NaN of b's. All ones is a NaN too. */
#define OR_NAN_OF(a, result) (AS_MASK((a) != (a), result) | ((a) != (a)))

/* Of two NaNs the processor keeps its first operand, and a compiler may swap them: so never give it two. */
#define UNLESS_NAN(a, b) ((__typeof__(a))(AS_MASK((a) == (a), b) & ((a) == (a))))

#define SUM(a, b) ((a) + (b))
#define PROD(a, b) ((a) * (b))
#define MIN(a, b) EXTREME(a, <, b)
#define MAX(a, b) EXTREME(a, >, b)
#define BAND(a, b) ((a) & (b))
#define BOR(a, b) ((a) | (b))
#define BXOR(a, b) ((a) ^ (b))
#define LAND(a, b) (-(((a) != 0) & ((b) != 0)))
#define LOR(a, b) (-(((a) != 0) | ((b) != 0)))
#define LXOR(a, b) (-(((a) != 0) ^ ((b) != 0)))
#define REAL_SUM(a, b) ((a) + UNLESS_NAN(a, b))
#define REAL_PROD(a, b) ((a)*UNLESS_NAN(a, b))
#define REAL_MIN(a, b) OR_NAN_OF(a, MIN(a, b))
#define REAL_MAX(a, b) OR_NAN_OF(a, MAX(a, b))

/* clang-format off */

/* Signs matter only to order, and widths do not matter to the bitwise operations. */
#define ORDERED(X, T) X(MIN, T) X(MAX, T)
#define UNSIGNED(X, T) ORDERED(X, T) X(SUM, T) X(PROD, T) X(LAND, T) X(LOR, T) X(LXOR, T)
#define REAL(X, T) X(REAL_SUM, T) X(REAL_PROD, T) X(REAL_MIN, T) X(REAL_MAX, T)
#define EACH_KERNEL(X)                                                                    \
    X(BAND, uint8_t) X(BOR, uint8_t) X(BXOR, uint8_t)                                     \
    ORDERED(X, int8_t) ORDERED(X, int16_t) ORDERED(X, int32_t) ORDERED(X, int64_t)        \
    UNSIGNED(X, uint8_t) UNSIGNED(X, uint16_t) UNSIGNED(X, uint32_t) UNSIGNED(X, uint64_t) \
    REAL(X, float) REAL(X, double)

#define INTEGER_ROW(set, T, U) {                                                                  \
    [DN_OP_MIN] = set##_MIN_##T, [DN_OP_MAX] = set##_MAX_##T,                                     \
    [DN_OP_SUM] = set##_SUM_##U, [DN_OP_PROD] = set##_PROD_##U,                                   \
    [DN_OP_LAND] = set##_LAND_##U, [DN_OP_LOR] = set##_LOR_##U, [DN_OP_LXOR] = set##_LXOR_##U,    \
    [DN_OP_BAND] = set##_BAND_uint8_t, [DN_OP_BOR] = set##_BOR_uint8_t, [DN_OP_BXOR] = set##_BXOR_uint8_t}

#define REAL_ROW(set, T) {                                              \
    [DN_OP_MIN] = set##_REAL_MIN_##T, [DN_OP_MAX] = set##_REAL_MAX_##T, \
    [DN_OP_SUM] = set##_REAL_SUM_##T, [DN_OP_PROD] = set##_REAL_PROD_##T}

#define TABLE(set) {                                                                                        \
    [DN_INT8] = INTEGER_ROW(set, int8_t, uint8_t),    [DN_UINT8] = INTEGER_ROW(set, uint8_t, uint8_t),      \
    [DN_INT16] = INTEGER_ROW(set, int16_t, uint16_t), [DN_UINT16] = INTEGER_ROW(set, uint16_t, uint16_t),   \
    [DN_INT32] = INTEGER_ROW(set, int32_t, uint32_t), [DN_UINT32] = INTEGER_ROW(set, uint32_t, uint32_t),   \
    [DN_INT64] = INTEGER_ROW(set, int64_t, uint64_t), [DN_UINT64] = INTEGER_ROW(set, uint64_t, uint64_t),   \
    [DN_FLOAT] = REAL_ROW(set, float),                [DN_DOUBLE] = REAL_ROW(set, double)}

/* clang-format on */

/* Combines `width` bytes at `at`, and moves on. */
#define STEP(OPERATION, T, width)                                                   \
    do {                                                                            \
        typedef T lanes __attribute__((vector_size(width), aligned(1), may_alias)); \
        lanes a = *(const lanes *)((const char *)left + at);                        \
        lanes b = *(const lanes *)((const char *)right + at);                       \
        *(lanes *)((char *)out + at) = (lanes)OPERATION(a, b);                      \
        at += (width);                                                              \
    } while (0)

#define PORTABLE(OPERATION, T)                                                                         \
    DN_NOINLINE static void portable_##OPERATION##_##T(void *out, const void *left, const void *right, \
                                                       size_t bytes)                                   \
    {                                                                                                  \
        size_t at = 0;                                                                                 \
        while (at + 16 <= bytes)                                                                       \
            STEP(OPERATION, T, 16);                                                                    \
        while (at < bytes)                                                                             \
            STEP(OPERATION, T, sizeof(T));                                                             \
    }

EACH_KERNEL(PORTABLE)
static dn_kernel_table portable_table = TABLE(portable);

#ifdef __x86_64__
#include <cpuid.h>

/* The portable kernel does both ends. The first end brings `out` to a boundary, because a store that
 * straddles two cache lines costs two. Before the second, the registers' upper halves are cleared by hand:
 * gcc leaves that out before a call to a static function, which then doubles the time for 8 KiB on Zen 3. */
#define WIDE(set, features, width, OPERATION, T)                                                           \
    __attribute__((target(features))) static void set##_##OPERATION##_##T(void *out, const void *left,     \
                                                                          const void *right, size_t bytes) \
    {                                                                                                      \
        size_t at = 0;                                                                                     \
        if (bytes >= 5 * (width)) {                                                                        \
            at = -(uintptr_t)out % (width) / sizeof(T) * sizeof(T);                                        \
            portable_##OPERATION##_##T(out, left, right, at);                                              \
            for (size_t last = bytes - 4 * (width); at <= last;) {                                         \
                STEP(OPERATION, T, width);                                                                 \
                STEP(OPERATION, T, width);                                                                 \
                STEP(OPERATION, T, width);                                                                 \
                STEP(OPERATION, T, width);                                                                 \
            }                                                                                              \
            while (at + (width) <= bytes)                                                                  \
                STEP(OPERATION, T, width);                                                                 \
            __builtin_ia32_vzeroupper();                                                                   \
        }                                                                                                  \
        portable_##OPERATION##_##T((char *)out + at, (const char *)left + at, (const char *)right + at,    \
                                   bytes - at);                                                            \
    }

#define AVX2(OPERATION, T) WIDE(avx2, "avx2", 32, OPERATION, T)
EACH_KERNEL(AVX2)
static dn_kernel_table avx2_table = TABLE(avx2);

#define AVX512(OPERATION, T) WIDE(avx512, "avx512f,avx512bw,avx512dq", 64, OPERATION, T)
EACH_KERNEL(AVX512)
static dn_kernel_table avx512_table = TABLE(avx512);

#endif
/* NOLINTEND(misc-redundant-expression) */

const dn_kernel_table *dn_vector_kernels(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return &avx512_table;
    if (__builtin_cpu_supports("avx2"))
        return &avx2_table;
#endif
    return &portable_table;
}

const dn_float16_table *dn_float16_kernels(void)
{
#ifdef __x86_64__
    const dn_kernel_table *best = dn_vector_kernels();
    if (best == &avx512_table)
        return &dn_float16_avx512;
    /* clang 14's __builtin_cpu_supports does not know F16C. */
    unsigned eax, ebx, ecx, edx;
    if (best == &avx2_table && __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C))
        return &dn_float16_avx2;
#endif
    return &dn_float16_portable;
}
