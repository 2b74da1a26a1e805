/* ranks: 2 3 7 */
/* fabric: 3 */
/* machines: a2+b1+c1+a1 */
#include "forms.h"

#include <math.h>

enum { MOST = 100000 };

/* Magnitudes differ so much that any change in the order of additions shows. */
static void check_sums(MPI_Comm comm, int rank, int count)
{
    static double mine[MOST], first[MOST], again[MOST];
    random_state random = {(uint64_t)rank};
    for (int i = 0; i < count; i++)
        mine[i] = ldexp(random_between(&random, -1000000, 1000000) / 7.0, random_between(&random, -30, 30));
    size_t bytes = (size_t)count * sizeof(double);

    MPI_Allreduce(mine, first, count, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Bcast(first, count, MPI_DOUBLE, 0, comm);
    for (form f = 0; f < FORMS; f++) {
        if (rank == (int)f)
            usleep(2000);
        RUN(f, Allreduce, Iallreduce, mine, again, count, MPI_DOUBLE, MPI_SUM, comm);
        CHECK(memcmp(first, again, bytes) == 0);
    }
    MPI_Allreduce(MPI_IN_PLACE, mine, count, MPI_DOUBLE, MPI_SUM, comm);
    CHECK(memcmp(first, mine, bytes) == 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int count = 1; count <= MOST; count *= 10)
        check_sums(MPI_COMM_WORLD, rank, count);
    return MPI_Finalize();
}
