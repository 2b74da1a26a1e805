/* op/float16.h: the kernels for IEEE half precision and bfloat16, written once for any width of vector.
 *
 * Each float16_SET.c defines WIDTH, the bytes of a vector, TARGET, the attributes of its functions, and
 * KERNELS, the name of its table. It then includes this file, and defines widen_half and narrow_half.
 *
 * A sum or product is taken in float and then rounded to the nearest even 16-bit number. Rounding twice gives
 * the correctly rounded result, because a float has at least 2p + 2 digits where either format has p. NaNs
 * and signed zeros follow the rules of vector.c. */
#pragma once

#include "op/kernels.h"

#include <stdint.h>
#include <string.h>

typedef int16_t numbers __attribute__((vector_size(WIDTH))); /* the bits of 16-bit numbers, or a mask */
typedef uint32_t words __attribute__((vector_size(WIDTH)));
typedef float floats __attribute__((vector_size(WIDTH)));

/* All of a vector's numbers, in whichever order the format's conversions find cheapest. */
typedef struct {
    floats first, second;
} widened;

#define LANEWISE TARGET DN_INLINE

LANEWISE widened widen_half(numbers halves);
LANEWISE numbers narrow_half(widened values);

/* A bfloat16 is the upper half of a float. */
LANEWISE widened widen_bfloat(numbers bfloats)
{
    return (widened){(floats)((words)bfloats << 16), (floats)((words)bfloats & 0xffff0000)};
}

/* The NaNs that get here have a lower half of 0, so no carry turns one into a number. The processors' own
 * instruction for this is no use: it takes subnormals for 0. */
LANEWISE words round_to_upper_half(floats values)
{
    return (words)values + 0x7fff + ((words)values >> 16 & 1);
}

LANEWISE numbers narrow_bfloat(widened values)
{
    return (numbers)(round_to_upper_half(values.first) >> 16 |
                     (round_to_upper_half(values.second) & 0xffff0000));
}

LANEWISE numbers is_nan(dn_format format, numbers values)
{
    int16_t infinity = format == DN_HALF ? 0x7c00 : 0x7f80;
    return (values & INT16_MAX) > infinity;
}

LANEWISE numbers calculate(dn_format format, dn_op_code code, numbers a, numbers b)
{
    /* Of two NaNs the processor keeps its first operand, and a compiler may swap them. */
    b &= ~is_nan(format, a);

    widened x = format == DN_HALF ? widen_half(a) : widen_bfloat(a);
    widened y = format == DN_HALF ? widen_half(b) : widen_bfloat(b);
    widened z = code == DN_OP_SUM ? (widened){x.first + y.first, x.second + y.second}
                                  : (widened){x.first * y.first, x.second * y.second};
    numbers result = format == DN_HALF ? narrow_half(z) : narrow_bfloat(z);
#ifndef __x86_64__
    /* The NaN of an invalid operation, such as 0 times infinity, is negative on x86. */
    result |= is_nan(format, result) & ~(is_nan(format, a) | is_nan(format, b)) & INT16_MIN;
#endif
    return result;
}

/* Integers that are ordered as the numbers are. Both zeros give 0. */
LANEWISE numbers ordinal(numbers values)
{
    numbers negative = values >> 15;
    return ((values & INT16_MAX) ^ negative) - negative;
}

LANEWISE numbers choose(dn_format format, dn_op_code code, numbers a, numbers b)
{
    numbers a_wins = code == DN_OP_MIN ? ordinal(a) < ordinal(b) : ordinal(a) > ordinal(b);
    a_wins &= ~is_nan(format, b);
    return (a & a_wins) | (b & ~a_wins) | is_nan(format, a);
}

/* A word is one complex number, with the real part below. As in the wider complex types, each of the four
 * products and two sums is rounded. */
LANEWISE numbers multiply_complex(numbers a, numbers b)
{
    words real = (words)a << 16, imaginary = (words)a >> 16, swapped = (words)b << 16 | (words)b >> 16;
    numbers by_real = calculate(DN_HALF, DN_OP_PROD, (numbers)(real | real >> 16), b);
    numbers by_imaginary =
        calculate(DN_HALF, DN_OP_PROD, (numbers)(imaginary | imaginary << 16), (numbers)swapped);
    return calculate(DN_HALF, DN_OP_SUM, by_real, (numbers)((words)by_imaginary ^ 0x8000));
}

/* A constant in each kernel, so that only its own branches remain. */
typedef struct {
    dn_format format;
    dn_op_code code;
    bool is_complex;
} operation;

/* `bytes` is WIDTH, or at most 8. The short case builds its vector in a register: a wide load of what narrow
 * stores have just written would wait for them. */
LANEWISE numbers load(const char *from, size_t bytes)
{
    typedef uint64_t doublewords __attribute__((vector_size(WIDTH)));
    if (bytes == WIDTH) {
        numbers all;
        memcpy(&all, from, WIDTH);
        return all;
    }
    uint64_t few = 0;
    memcpy(&few, from, bytes);
    return (numbers)(doublewords){few};
}

LANEWISE void step(operation op, char *out, const char *left, const char *right, size_t bytes)
{
    numbers a = load(left, bytes), b = load(right, bytes);
    numbers result = op.is_complex                                   ? multiply_complex(a, b)
                     : op.code == DN_OP_SUM || op.code == DN_OP_PROD ? calculate(op.format, op.code, a, b)
                                                                     : choose(op.format, op.code, a, b);
    memcpy(out, &result, bytes);
}

/* Less than a vector takes the same instructions as a whole one, with zeros in the other lanes. */
LANEWISE void combine_few(operation op, char *out, const char *left, const char *right, size_t bytes)
{
    size_t at = 0;
    for (; at + 8 <= bytes; at += 8)
        step(op, out + at, left + at, right + at, 8);
    if (bytes & 4) {
        step(op, out + at, left + at, right + at, 4);
        at += 4;
    }
    if (bytes & 2)
        step(op, out + at, left + at, right + at, 2);
}

/* A long run first brings `out` to a boundary: on Zen 5, accesses that straddle cache lines make a maximum of
 * 8 KiB take 172 ns instead of 107. */
LANEWISE void combine(operation op, char *out, const char *left, const char *right, size_t bytes)
{
    size_t at = 0, unit = op.is_complex ? 4 : 2;
    if (bytes >= 16 * WIDTH) {
        at = -(uintptr_t)out % WIDTH / unit * unit;
        combine_few(op, out, left, right, at);
    }
    for (; at + WIDTH <= bytes; at += WIDTH)
        step(op, out + at, left + at, right + at, WIDTH);
    combine_few(op, out + at, left + at, right + at, bytes - at);
}

#define KERNEL(name, format, code, is_complex)                                            \
    TARGET static void name(void *out, const void *left, const void *right, size_t bytes) \
    {                                                                                     \
        combine((operation){format, code, is_complex}, out, left, right, bytes);          \
    }

KERNEL(sum_half, DN_HALF, DN_OP_SUM, false)
KERNEL(prod_half, DN_HALF, DN_OP_PROD, false)
KERNEL(min_half, DN_HALF, DN_OP_MIN, false)
KERNEL(max_half, DN_HALF, DN_OP_MAX, false)
KERNEL(sum_bfloat, DN_BFLOAT, DN_OP_SUM, false)
KERNEL(prod_bfloat, DN_BFLOAT, DN_OP_PROD, false)
KERNEL(min_bfloat, DN_BFLOAT, DN_OP_MIN, false)
KERNEL(max_bfloat, DN_BFLOAT, DN_OP_MAX, false)
KERNEL(complex_prod_half, DN_HALF, DN_OP_PROD, true)

#define ROW(T) [DN_OP_SUM] = sum_##T, [DN_OP_PROD] = prod_##T, [DN_OP_MIN] = min_##T, [DN_OP_MAX] = max_##T

const dn_float16_table KERNELS = {{ROW(half)}, {ROW(bfloat)}, complex_prod_half};
