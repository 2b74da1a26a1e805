/* Exact arithmetic on the 16-bit floating-point formats, in integers only, for tests to compare with. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* A format, as the number of bits in its fraction. */
typedef enum { HALF = 10, BFLOAT = 7 } format16;

enum { SIGN16 = 0x8000, MAGNITUDE16 = 0x7fff };

static inline int infinity16(format16 format)
{
    return MAGNITUDE16 >> format << format;
}

static inline bool is_nan16(format16 format, uint16_t bits)
{
    return (bits & MAGNITUDE16) > infinity16(format);
}

/* The least subnormal number is 2 to this power. */
static inline int least_exponent16(format16 format)
{
    return format == HALF ? -24 : -133;
}

/* digits * 2^exponent */
typedef struct {
    int64_t digits;
    int exponent;
} exact;

/* An infinity comes out as the next power of 2, which keeps the order. */
static inline exact decode16(format16 format, uint16_t bits)
{
    int field = (bits & MAGNITUDE16) >> format;
    int64_t digits = (bits & ((1 << format) - 1)) + (field ? 1 << format : 0);
    return (exact){bits & SIGN16 ? -digits : digits, least_exponent16(format) + (field ? field - 1 : 0)};
}

/* The nearest number, and of two the even one. An exact 0 is positive. */
static inline uint16_t round16(format16 format, exact value)
{
    if (value.digits == 0)
        return 0;
    uint64_t digits = (uint64_t)(value.digits < 0 ? -value.digits : value.digits), kept = 0;
    int least = least_exponent16(format);
    int unit = value.exponent + 63 - __builtin_clzll(digits) - (int)format;
    unit = unit < least ? least : unit;
    int dropped = unit - value.exponent;
    if (dropped <= 0) {
        kept = digits << -dropped;
    } else if (dropped < 63) {
        kept = digits >> dropped;
        uint64_t twice_the_rest = 2 * (digits - (kept << dropped)), one = (uint64_t)1 << dropped;
        kept += twice_the_rest > one || (twice_the_rest == one && kept % 2);
    }
    int magnitude = ((unit - least) << format) + (int)kept;
    magnitude = magnitude < infinity16(format) ? magnitude : infinity16(format);
    return (uint16_t)((value.digits < 0 ? SIGN16 : 0) | magnitude);
}

static inline uint16_t from_integer16(format16 format, int value)
{
    return round16(format, (exact){value, 0});
}

/* Exact, but that a term far below the other's last digit is raised to where it still only breaks ties. */
static inline exact add_exact(exact a, exact b)
{
    if (a.exponent < b.exponent)
        return add_exact(b, a);
    int gap = a.exponent - b.exponent < 40 ? a.exponent - b.exponent : 40;
    return (exact){a.digits * ((int64_t)1 << gap) + b.digits, a.exponent - gap};
}

/* a op b, with the NaNs that docs/datatypes.md promises. */
static inline uint16_t reduce16(format16 format, MPI_Op op, uint16_t a, uint16_t b)
{
    int infinity = infinity16(format), quiet = 1 << (format - 1), invalid = SIGN16 | infinity | quiet;
    exact x = decode16(format, a), y = decode16(format, b);
    if (op == MPI_MIN || op == MPI_MAX) {
        if (is_nan16(format, a) || is_nan16(format, b))
            return is_nan16(format, a) ? 0xffff : b;
        int64_t excess = add_exact(x, (exact){-y.digits, y.exponent}).digits;
        return (op == MPI_MIN ? excess < 0 : excess > 0) ? a : b;
    }
    if (is_nan16(format, a) || is_nan16(format, b))
        return (uint16_t)((is_nan16(format, a) ? a : b) | quiet);

    bool a_is_infinite = (a & MAGNITUDE16) == infinity, b_is_infinite = (b & MAGNITUDE16) == infinity;
    if (op == MPI_SUM) {
        if (a_is_infinite || b_is_infinite)
            return (uint16_t)((a ^ b) == SIGN16 ? invalid : a_is_infinite ? a : b);
        return (a & b & SIGN16) | round16(format, add_exact(x, y));
    }
    exact product = {x.digits * y.digits, x.exponent + y.exponent};
    int sign = (a ^ b) & SIGN16;
    if (a_is_infinite || b_is_infinite)
        return (uint16_t)(product.digits == 0 ? invalid : sign | infinity);
    return (uint16_t)(sign | round16(format, product));
}

/* b = a * b, on a real and an imaginary part in half precision. */
static inline void multiply_complex16(const uint16_t a[2], uint16_t b[2])
{
    uint16_t real = reduce16(HALF, MPI_SUM, reduce16(HALF, MPI_PROD, a[0], b[0]),
                             reduce16(HALF, MPI_PROD, a[1], b[1]) ^ SIGN16);
    b[1] =
        reduce16(HALF, MPI_SUM, reduce16(HALF, MPI_PROD, a[0], b[1]), reduce16(HALF, MPI_PROD, a[1], b[0]));
    b[0] = real;
}
