/* ranks: 1 */
/* Complex numbers, long doubles and value-index pairs reduce rightly, and a pair's padding is left alone. */
#include "check.h"

#include <complex.h>
#include <math.h>

enum { PAIRS = 1000 };

#define CHECK_COMPLEX(T, type)                                 \
    do {                                                       \
        T in[] = {1 + 2 * I, 3}, inout[] = {3 - I, I};         \
        MPI_Reduce_local(in, inout, 2, type, MPI_PROD);        \
        CHECK(inout[0] == 5 + 5 * I && inout[1] == 3 * I);     \
        MPI_Reduce_local(in, inout, 2, type, MPI_SUM);         \
        CHECK(inout[0] == 6 + 7 * I && inout[1] == 3 + 3 * I); \
    } while (0)

/* Values and indices come from a small range, so that ties are common. */
#define CHECK_PAIRS(V, X, type)                                                                        \
    for (int greatest = 0; greatest < 2; greatest++) {                                                 \
        static struct {                                                                                \
            V value;                                                                                   \
            X index;                                                                                   \
        } in[PAIRS], inout[PAIRS], before[PAIRS];                                                      \
        memset(inout, 0x5a, sizeof inout);                                                             \
        for (int i = 0; i < PAIRS; i++) {                                                              \
            in[i].value = (V)random_between(&random, -2, 2);                                           \
            in[i].index = (X)random_between(&random, -2, 2);                                           \
            inout[i].value = (V)random_between(&random, -2, 2);                                        \
            inout[i].index = (X)random_between(&random, -2, 2);                                        \
        }                                                                                              \
        memcpy(before, inout, sizeof inout);                                                           \
        MPI_Reduce_local(in, inout, PAIRS, type, greatest ? MPI_MAXLOC : MPI_MINLOC);                  \
        for (int i = 0; i < PAIRS; i++) {                                                              \
            bool first = in[i].value == before[i].value ? in[i].index < before[i].index                \
                                                        : (in[i].value > before[i].value) == greatest; \
            CHECK_EQUAL(inout[i].value, (first ? in : before)[i].value);                               \
            CHECK_EQUAL(inout[i].index, (first ? in : before)[i].index);                               \
            if (sizeof(V) > sizeof(X))                                                                 \
                CHECK_EQUAL(((char *)&inout[i + 1])[-1], 0x5a);                                        \
        }                                                                                              \
    }

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK_COMPLEX(float complex, MPI_C_FLOAT_COMPLEX);
    CHECK_COMPLEX(double complex, MPI_DOUBLE_COMPLEX);
    CHECK_COMPLEX(long double complex, MPI_C_LONG_DOUBLE_COMPLEX);

    long double wide[] = {1, NAN}, tiny[] = {0x1p-60L, 1};
    MPI_Reduce_local(wide, tiny, 1, MPI_LONG_DOUBLE, MPI_SUM);
    MPI_Reduce_local(wide, tiny, 2, MPI_LONG_DOUBLE, MPI_MAX);
    CHECK(tiny[0] == 1 + 0x1p-60L && isnan(tiny[1]));

    random_state random = {2};
    MPI_Datatype unnamed;
    MPI_Type_get_value_index(MPI_FLOAT, MPI_UINT64_T, &unnamed);
    CHECK_PAIRS(float, uint64_t, unnamed)
    CHECK_PAIRS(short, int, MPI_SHORT_INT)
    CHECK_PAIRS(int, int, MPI_2INT)
    CHECK_PAIRS(long, int, MPI_LONG_INT)
    CHECK_PAIRS(float, int, MPI_FLOAT_INT)
    CHECK_PAIRS(double, int, MPI_DOUBLE_INT)
    CHECK_PAIRS(long double, int, MPI_LONG_DOUBLE_INT)
    CHECK_PAIRS(double, double, MPI_2DOUBLE_PRECISION)
    MPI_Finalize();
}
