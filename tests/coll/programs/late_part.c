/* The root's own socket is late for a large reduce, so the other socket's sum reaches the root first. */
#include "check.h"

#include <unistd.h>

enum { LENGTH = 50000 };

static int mine[LENGTH], sums[LENGTH];

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < LENGTH; i++)
        mine[i] = i + rank;
    if (rank == 1)
        usleep(200 * 1000);
    MPI_Reduce(mine, sums, LENGTH, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    for (int i = 0; i < LENGTH && rank == 0; i++)
        CHECK_EQUAL(sums[i], size * i + size * (size - 1) / 2);
    return MPI_Finalize();
}
