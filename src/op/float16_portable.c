/* op/float16_portable.c: the 16-bit floating-point kernels that every processor of an architecture runs. */
#define WIDTH 16
#define TARGET
#define KERNELS dn_float16_portable
#include "op/float16.h"

#ifdef __aarch64__
#include <arm_neon.h>

LANEWISE widened widen_half(numbers halves)
{
    return (widened){(floats)vcvt_f32_f16(vget_low_f16((float16x8_t)halves)),
                     (floats)vcvt_high_f32_f16((float16x8_t)halves)};
}

LANEWISE numbers narrow_half(widened values)
{
    return (numbers)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)values.first), (float32x4_t)values.second);
}

#else

/* These never make a subnormal float, so that, like the instructions, they work in a program that has set the
 * processor to flush those to 0. */

typedef int32_t integers __attribute__((vector_size(WIDTH)));

enum {
    EXTRA_DIGITS = 13,            /* that a float has */
    EXTRA_BIAS = (127 - 15) << 23 /* of a float's exponent, in its place */
};

LANEWISE integers either(integers mask, integers where_set, integers elsewhere)
{
    return (mask & where_set) | (~mask & elsewhere);
}

/* From the lower half of each word. */
LANEWISE floats to_floats(words halves)
{
    enum { LEAST_NORMAL = 0x400, INFINITE = 0x7c00 };
    integers magnitude = (integers)halves & 0x7fff;
    integers normal = (magnitude << EXTRA_DIGITS) + EXTRA_BIAS + ((magnitude >= INFINITE) & EXTRA_BIAS);
    floats subnormal = __builtin_convertvector(magnitude, floats) * 0x1p-24F;
    words sign = (halves & 0x8000) << 16;
    return (floats)(sign | (words)either(magnitude < LEAST_NORMAL, (integers)subnormal, normal));
}

LANEWISE words to_halves(floats values)
{
    enum { LEAST_NORMAL = 0x38800000, TOO_LARGE = 0x47800000, INFINITE = 0x7f800000 };
    integers magnitude = (integers)values & INT32_MAX, kept = magnitude >> EXTRA_DIGITS;
    integers normal = (magnitude - EXTRA_BIAS + 0xfff + (kept & 1)) >> EXTRA_DIGITS;
    /* The last digit of 0.5 is worth the least subnormal half, so the addition rounds to a multiple of that.
     */
    integers subnormal = (integers)((floats)magnitude + 0.5F) & 0x7ff;
    integers infinite_or_nan = 0x7c00 | ((magnitude > INFINITE) & kept & 0x3ff);
    integers finite = either(magnitude < LEAST_NORMAL, subnormal, normal);
    return ((words)values >> 16 & 0x8000) | (words)either(magnitude < TOO_LARGE, finite, infinite_or_nan);
}

LANEWISE widened widen_half(numbers halves)
{
    return (widened){to_floats((words)halves), to_floats((words)halves >> 16)};
}

LANEWISE numbers narrow_half(widened values)
{
    return (numbers)(to_halves(values.first) | to_halves(values.second) << 16);
}

#endif
