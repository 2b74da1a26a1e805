/* Floating-point numbers are made bit by bit, so that one piece of code serves all formats. */
#include "numbers.h"

#include <float.h>

#define TYPE(type, ...)          \
    {                            \
#type, type, __VA_ARGS__ \
    }
#define ALIAS(type, format, parts)       \
    {                                    \
#type, type, format, parts, true \
    }
#define LONG_DOUBLE (LDBL_MANT_DIG == 64 ? EXTENDED : QUADRUPLE)

const number_type number_types[] = {
    TYPE(MPI_INT8_T, INTEGER),
    TYPE(MPI_UINT8_T, INTEGER),
    TYPE(MPI_INT16_T, INTEGER),
    TYPE(MPI_UINT16_T, INTEGER),
    TYPE(MPI_INT32_T, INTEGER),
    TYPE(MPI_UINT32_T, INTEGER),
    TYPE(MPI_INT64_T, INTEGER),
    TYPE(MPI_UINT64_T, INTEGER),
    TYPE(MPI_INTEGER16, INTEGER),
    TYPE(MPI_C_BOOL, TRUTH),
    TYPE(MPI_LOGICAL, TRUTH),
    TYPE(MPI_REAL2, HALF, 1),
    TYPE(MPI_FLOAT, SINGLE, 1),
    TYPE(MPI_DOUBLE, DOUBLE, 1),
    TYPE(MPI_LONG_DOUBLE, LONG_DOUBLE, 1),
    TYPE(MPI_REAL16, QUADRUPLE, 1),
    TYPE(MPI_COMPLEX4, HALF, 2),
    TYPE(MPI_C_FLOAT_COMPLEX, SINGLE, 2),
    TYPE(MPI_C_DOUBLE_COMPLEX, DOUBLE, 2),
    TYPE(MPI_C_LONG_DOUBLE_COMPLEX, LONG_DOUBLE, 2),
    TYPE(MPI_COMPLEX32, QUADRUPLE, 2),
    TYPE(MPI_2INT, INTEGER),
    TYPE(MPI_SHORT_INT, INTEGER),
    TYPE(MPI_LONG_INT, INTEGER),
    TYPE(MPI_FLOAT_INT, SINGLE, 1),
    TYPE(MPI_DOUBLE_INT, DOUBLE, 1),
    TYPE(MPI_LONG_DOUBLE_INT, LONG_DOUBLE, 1),
    TYPE(MPI_2REAL, SINGLE, 2),
    TYPE(MPI_2DOUBLE_PRECISION, DOUBLE, 2),
    TYPE(MPIX_BFLOAT16, BRAIN_HALF, 1),
    ALIAS(MPIX_C_FLOAT16, HALF, 1),
    ALIAS(MPIX_C_SHORT_FLOAT_COMPLEX, HALF, 2),
    ALIAS(MPI_BYTE, INTEGER, 0),
    ALIAS(MPI_CHAR, INTEGER, 0),
    ALIAS(MPI_SIGNED_CHAR, INTEGER, 0),
    ALIAS(MPI_UNSIGNED_CHAR, INTEGER, 0),
    ALIAS(MPI_SHORT, INTEGER, 0),
    ALIAS(MPI_UNSIGNED_SHORT, INTEGER, 0),
    ALIAS(MPI_INT, INTEGER, 0),
    ALIAS(MPI_UNSIGNED, INTEGER, 0),
    ALIAS(MPI_LONG, INTEGER, 0),
    ALIAS(MPI_UNSIGNED_LONG, INTEGER, 0),
    ALIAS(MPI_LONG_LONG, INTEGER, 0),
    ALIAS(MPI_UNSIGNED_LONG_LONG, INTEGER, 0),
    ALIAS(MPI_AINT, INTEGER, 0),
    ALIAS(MPI_OFFSET, INTEGER, 0),
    ALIAS(MPI_COUNT, INTEGER, 0),
    ALIAS(MPI_INTEGER, INTEGER, 0),
    ALIAS(MPI_INTEGER1, INTEGER, 0),
    ALIAS(MPI_INTEGER2, INTEGER, 0),
    ALIAS(MPI_INTEGER4, INTEGER, 0),
    ALIAS(MPI_INTEGER8, INTEGER, 0),
    ALIAS(MPI_2INTEGER, INTEGER, 0),
    ALIAS(MPI_CXX_BOOL, TRUTH, 0),
    ALIAS(MPI_LOGICAL1, TRUTH, 0),
    ALIAS(MPI_LOGICAL2, TRUTH, 0),
    ALIAS(MPI_LOGICAL4, TRUTH, 0),
    ALIAS(MPI_LOGICAL8, TRUTH, 0),
    ALIAS(MPI_LOGICAL16, TRUTH, 0),
    ALIAS(MPI_REAL, SINGLE, 1),
    ALIAS(MPI_REAL4, SINGLE, 1),
    ALIAS(MPI_REAL8, DOUBLE, 1),
    ALIAS(MPI_DOUBLE_PRECISION, DOUBLE, 1),
    ALIAS(MPI_COMPLEX, SINGLE, 2),
    ALIAS(MPI_COMPLEX8, SINGLE, 2),
    ALIAS(MPI_COMPLEX16, DOUBLE, 2),
    ALIAS(MPI_DOUBLE_COMPLEX, DOUBLE, 2),
    ALIAS(MPI_CXX_FLOAT_COMPLEX, SINGLE, 2),
    ALIAS(MPI_CXX_DOUBLE_COMPLEX, DOUBLE, 2),
    ALIAS(MPI_CXX_LONG_DOUBLE_COMPLEX, LONG_DOUBLE, 2),
};
const int number_type_count = sizeof number_types / sizeof *number_types;

typedef unsigned __int128 bits;

/* An extended number stores the leading 1 of its fraction. */
static const struct layout {
    int bytes, exponent_bits, fraction_bits;
    bool shows_leading_one;
} layouts[] = {[HALF] = {2, 5, 10},    [BRAIN_HALF] = {2, 8, 7},        [SINGLE] = {4, 8, 23},
               [DOUBLE] = {8, 11, 52}, [EXTENDED] = {16, 15, 63, true}, [QUADRUPLE] = {16, 15, 112}};

static bits ones(int count)
{
    return ((bits)1 << count) - 1;
}

static bits compose(const struct layout *it, bool sign, bits exponent, bits fraction)
{
    bits head = (bits)sign << it->exponent_bits | exponent;
    if (it->shows_leading_one)
        head = head << 1 | (exponent != 0);
    return head << it->fraction_bits | (fraction & ones(it->fraction_bits));
}

static bits draw_float(const struct layout *it, random_state *random)
{
    uint64_t choice = random_next(random);
    bits fraction = (bits)choice << 64 | random_next(random), top = ones(it->exponent_bits);
    bool sign = choice >> 8 & 1;
    switch (choice % 32) {
    case 0:
    case 1:
        return compose(it, sign, 0, 0);
    case 2:
        return compose(it, sign, 0, fraction);
    case 3:
        return compose(it, sign, top, 0);
    case 4:
        return compose(it, sign, top, ~(bits)0);
    case 5:
        return compose(it, sign, top - 1, fraction);
    case 6:
    case 7:
    case 8:
        return compose(it, sign, top / 2, 0);
    default:
        return compose(it, sign, top / 2 - 4 + (choice >> 9) % 8, fraction);
    }
}

size_t number_extent(const number_type *it)
{
    MPI_Aint lower, extent;
    MPI_Type_get_extent(it->type, &lower, &extent);
    return extent;
}

void numbers_draw(const number_type *it, void *items, int count, random_state *random)
{
    const struct layout *layout = &layouts[it->format];
    size_t extent = number_extent(it);
    for (char *item = items; count > 0; count--, item += extent) {
        uint64_t choice = random_next(random), words[4] = {0};
        if (it->format == TRUTH)
            words[0] = choice & 1;
        for (size_t i = 0; it->format != TRUTH && i * sizeof *words < extent; i++)
            words[i] = choice >> 2 * i & 3 ? random_next(random) : 0;
        memcpy(item, words, extent);
        for (int part = 0; part < it->parts; part++)
            memcpy(item + part * layout->bytes, &(bits){draw_float(layout, random)}, layout->bytes);
    }
}

void numbers_normalize(const number_type *it, void *items, int count)
{
    const struct layout *layout = &layouts[it->format];
    size_t extent = number_extent(it);
    bits magnitude = ones(layout->exponent_bits + layout->shows_leading_one + layout->fraction_bits);
    bits infinity = compose(layout, false, ones(layout->exponent_bits), 0);
    for (char *item = items; count > 0; count--, item += extent)
        for (int part = 0; part < it->parts; part++) {
            bits value = 0;
            memcpy(&value, item + part * layout->bytes, layout->bytes);
            value = (value & magnitude) > infinity ? magnitude : value & (magnitude << 1 | 1);
            memcpy(item + part * layout->bytes, &value, layout->bytes);
        }
}
