/* ranks: 1 */
/* Each predefined operation gives what plain C gives, in the vector loop and at both its ends, at any
 * alignment. The values include 0, the extremes of each type, infinities and NaNs. */
#include "check.h"

#include <math.h>

enum { MAX_BYTES = 1024, GUARD = 64 };

static random_state generator = {1};

typedef void reference(MPI_Op op, const void *in, void *inout);
typedef void filler(void *element, int size);

/* The bytes 0x00, 0x7f, 0x80 and 0xff make up the extremes. */
static void fill_integer(void *element, int size)
{
    unsigned char *bytes = element;
    int pick = random_between(&generator, 0, 7);
    random_fill(&generator, bytes, (size_t)size);
    if (pick < 4) {
        memset(bytes, pick % 2 ? 0xff : 0, (size_t)size);
        bytes[size - 1] ^= pick < 2 ? 0 : 0x80;
    }
}

#define INTEGER(T)                                                            \
    static void reduce_##T(MPI_Op op, const void *in, void *inout)            \
    {                                                                         \
        T a, b;                                                               \
        memcpy(&a, in, sizeof a);                                             \
        memcpy(&b, inout, sizeof b);                                          \
        unsigned __int128 x = (unsigned __int128)a, y = (unsigned __int128)b; \
        b = (T)(op == MPI_SUM    ? x + y                                      \
                : op == MPI_PROD ? x * y                                      \
                : op == MPI_MIN  ? (a < b ? x : y)                            \
                : op == MPI_MAX  ? (a > b ? x : y)                            \
                : op == MPI_BAND ? x & y                                      \
                : op == MPI_BOR  ? x | y                                      \
                : op == MPI_BXOR ? x ^ y                                      \
                : op == MPI_LAND ? x && y                                     \
                : op == MPI_LOR  ? x || y                                     \
                                 : !x != !y);                                  \
        memcpy(inout, &b, sizeof b);                                          \
    }

INTEGER(int8_t)
INTEGER(int16_t)
INTEGER(int32_t)
INTEGER(int64_t)
INTEGER(__int128_t)
INTEGER(uint8_t)
INTEGER(uint16_t)
INTEGER(uint32_t)
INTEGER(uint64_t)

static void fill_real(void *element, int size)
{
    static const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, -NAN};
    int pick = random_between(&generator, 0, 15);
    double value = pick < 6 ? special[pick] : random_between(&generator, -1000, 1000) / 7.0;
    memcpy(element, size == sizeof value ? (void *)&value : &(float){(float)value}, (size_t)size);
}

/* A NaN on the left is the result, and then one on the right. A minimum or maximum sets all the first's bits.
 */
#define REAL(T)                                                    \
    static void reduce_##T(MPI_Op op, const void *in, void *inout) \
    {                                                              \
        T a, b;                                                    \
        memcpy(&a, in, sizeof a);                                  \
        memcpy(&b, inout, sizeof b);                               \
        if (isnan(a) && (op == MPI_MIN || op == MPI_MAX))          \
            memset(&a, 0xff, sizeof a);                            \
        b = isnan(a)         ? a                                   \
            : isnan(b)       ? b                                   \
            : op == MPI_SUM  ? a + b                               \
            : op == MPI_PROD ? a * b                               \
            : op == MPI_MIN  ? (a < b ? a : b)                     \
                             : (a > b ? a : b);                     \
        memcpy(inout, &b, sizeof b);                               \
    }

REAL(float)
REAL(double)

static void check_kernel(MPI_Op op, MPI_Datatype type, filler *fill, reference *reduce)
{
    _Alignas(64) unsigned char in[MAX_BYTES + GUARD], inout[MAX_BYTES + 2 * GUARD], expected[sizeof inout];
    int size;
    MPI_Type_size(type, &size);
    for (int round = 0; round < 40; round++) {
        int count = round < 4 ? round : random_between(&generator, 0, MAX_BYTES / size);
        int from = random_between(&generator, 0, GUARD), to = random_between(&generator, 0, GUARD);
        to -= round % 2 ? to % size : 0;
        memset(inout, 0x5a, sizeof inout);
        memset(expected, 0x5a, sizeof expected);
        for (int at = 0; at < count * size; at += size) {
            fill(in + from + at, size);
            fill(inout + to + at, size);
            memcpy(expected + to + at, inout + to + at, (size_t)size);
            reduce(op, in + from + at, expected + to + at);
        }
        MPI_Reduce_local(in + from, inout + to, count, type, op);
        if (memcmp(inout, expected, sizeof inout) != 0)
            FAIL("operation %p is wrong for %d of the type %p", (void *)op, count, (void *)type);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    static const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_BAND,
                                 MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR};
    static const struct {
        MPI_Datatype type;
        reference *reduce;
    } integers[] = {
        {MPI_INT8_T, reduce_int8_t},
        {MPI_SIGNED_CHAR, reduce_int8_t},
        {MPI_INT16_T, reduce_int16_t},
        {MPI_SHORT, reduce_int16_t},
        {MPI_INT32_T, reduce_int32_t},
        {MPI_INT, reduce_int32_t},
        {MPI_INT64_T, reduce_int64_t},
        {MPI_LONG, reduce_int64_t},
        {MPI_UINT8_T, reduce_uint8_t},
        {MPI_UNSIGNED_CHAR, reduce_uint8_t},
        {MPI_UINT16_T, reduce_uint16_t},
        {MPI_UNSIGNED_SHORT, reduce_uint16_t},
        {MPI_UINT32_T, reduce_uint32_t},
        {MPI_UNSIGNED, reduce_uint32_t},
        {MPI_UINT64_T, reduce_uint64_t},
        {MPI_UNSIGNED_LONG, reduce_uint64_t},
        {MPI_UNSIGNED_LONG_LONG, reduce_uint64_t},
        {MPI_INTEGER16, reduce___int128_t},
    };
    for (int op = 0; op < 10; op++)
        for (size_t i = 0; i < sizeof integers / sizeof *integers; i++)
            check_kernel(ops[op], integers[i].type, fill_integer, integers[i].reduce);
    for (int op = 0; op < 4; op++) {
        check_kernel(ops[op], MPI_FLOAT, fill_real, reduce_float);
        check_kernel(ops[op], MPI_DOUBLE, fill_real, reduce_double);
    }
    MPI_Finalize();
}
