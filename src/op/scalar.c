/* op/scalar.c: kernels that take one element at a time: 16-byte numbers, complex products and pairs. */
#include "op/kernels.h"

#include <stdint.h>
#include <string.h>

#define UNALIGNED __attribute__((aligned(1), may_alias))

typedef __int128 int128;
typedef unsigned __int128 uint128;
typedef long double long_double;

/* NOLINTBEGIN(misc-redundant-expression): a NaN differs from itself. */

#define KERNEL(name, T, result)                                                    \
    static void name(void *out, const void *left, const void *right, size_t bytes) \
    {                                                                              \
        typedef T number UNALIGNED;                                                \
        for (size_t i = 0; i < bytes / sizeof(T); i++) {                           \
            T a = ((const number *)left)[i], b = ((const number *)right)[i];       \
            ((number *)out)[i] = (result);                                         \
        }                                                                          \
    }

#define ARITHMETIC(T, WRAPPING)                 \
    KERNEL(sum_##T, WRAPPING, a + b)            \
    KERNEL(prod_##T, WRAPPING, (a) * (b))       \
    KERNEL(min_##T, T, a < b || a != a ? a : b) \
    KERNEL(max_##T, T, a > b || a != a ? a : b)

#define ARITHMETIC_ROW(T) \
    [DN_OP_SUM] = sum_##T, [DN_OP_PROD] = prod_##T, [DN_OP_MIN] = min_##T, [DN_OP_MAX] = max_##T

ARITHMETIC(long_double, long_double)
ARITHMETIC(dn_quad, dn_quad)
ARITHMETIC(int128, uint128)
KERNEL(band_int128, uint128, (a) & (b))
KERNEL(bor_int128, uint128, a | b)
KERNEL(bxor_int128, uint128, a ^ b)
KERNEL(land_int128, uint128, (a) && (b))
KERNEL(lor_int128, uint128, a || b)
KERNEL(lxor_int128, uint128, !a != !b)

dn_kernel_table dn_wide_kernels = {
    [DN_LONG_DOUBLE] = {ARITHMETIC_ROW(long_double)},
    [DN_QUAD] = {ARITHMETIC_ROW(dn_quad)},
    [DN_INT128] = {ARITHMETIC_ROW(int128), [DN_OP_BAND] = band_int128, [DN_OP_BOR] = bor_int128,
                   [DN_OP_BXOR] = bxor_int128, [DN_OP_LAND] = land_int128, [DN_OP_LOR] = lor_int128,
                   [DN_OP_LXOR] = lxor_int128},
};

#define COMPLEX_PRODUCT(T)                                                                     \
    static void complex_prod_##T(void *out, const void *left, const void *right, size_t bytes) \
    {                                                                                          \
        typedef T number UNALIGNED;                                                            \
        const number *a = left, *b = right;                                                    \
        for (size_t i = 0; i < bytes / sizeof(T); i += 2) {                                    \
            T real = a[i] * b[i] - a[i + 1] * b[i + 1];                                        \
            T imaginary = a[i] * b[i + 1] + a[i + 1] * b[i];                                   \
            ((number *)out)[i] = real;                                                         \
            ((number *)out)[i + 1] = imaginary;                                                \
        }                                                                                      \
    }

COMPLEX_PRODUCT(float)
COMPLEX_PRODUCT(double)
COMPLEX_PRODUCT(long_double)
COMPLEX_PRODUCT(dn_quad)

dn_kernel *const dn_complex_products[DN_FORMATS] = {
    [DN_FLOAT] = complex_prod_float,
    [DN_DOUBLE] = complex_prod_double,
    [DN_LONG_DOUBLE] = complex_prod_long_double,
    [DN_QUAD] = complex_prod_dn_quad,
};

/* A NaN beats every number, as it does under MPI_MIN and MPI_MAX. Of equals, the lower index wins. */
#define LOCATION(name, V, I, order)                                                \
    static void name(void *out, const void *left, const void *right, size_t bytes) \
    {                                                                              \
        typedef struct __attribute__((packed, may_alias)) {                        \
            V value;                                                               \
            I index;                                                               \
        } pair;                                                                    \
        for (size_t i = 0; i < bytes / sizeof(pair); i++) {                        \
            const pair *a = (const pair *)left + i, *b = (const pair *)right + i;  \
            V x = a->value, y = b->value;                                          \
            bool tie = x == y || (x != x && y != y);                               \
            bool first = tie ? a->index < b->index : x order y || x != x;          \
            memmove((pair *)out + i, first ? a : b, sizeof(pair));                 \
        }                                                                          \
    }

/* clang-format off */
#define EACH_VALUE(X, index, I)                                                                         \
    X(INT8, int8_t, index, I)   X(INT16, int16_t, index, I)   X(INT32, int32_t, index, I)               \
    X(UINT8, uint8_t, index, I) X(UINT16, uint16_t, index, I) X(UINT32, uint32_t, index, I)             \
    X(INT64, int64_t, index, I) X(UINT64, uint64_t, index, I) X(FLOAT, float, index, I)                 \
    X(DOUBLE, double, index, I) X(LONG_DOUBLE, long_double, index, I)

/* Only Fortran's named pairs have a real index. */
#define EACH_PAIR(X)                                                  \
    EACH_VALUE(X, INT32, int32_t) EACH_VALUE(X, UINT32, uint32_t)     \
    EACH_VALUE(X, INT64, int64_t) EACH_VALUE(X, UINT64, uint64_t)     \
    X(FLOAT, float, FLOAT, float) X(DOUBLE, double, DOUBLE, double)

#define LOCATIONS(value, V, index, I) \
    LOCATION(minloc_##V##_##I, V, I, <) LOCATION(maxloc_##V##_##I, V, I, >)
#define ENTRY(value, V, index, I) [DN_##value][DN_##index] = {minloc_##V##_##I, maxloc_##V##_##I},
/* clang-format on */

EACH_PAIR(LOCATIONS)

/* NOLINTEND(misc-redundant-expression) */

dn_kernel *dn_location_kernel(dn_op_code code, dn_format value, dn_format index)
{
    static dn_kernel *const kernels[DN_FORMATS][DN_FORMATS][2] = {EACH_PAIR(ENTRY)};
    return kernels[value][index][code == DN_OP_MAXLOC];
}
