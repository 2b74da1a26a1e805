/* The smallest program that needs a working library and launcher. It is valid as C and as C++. */
#include <mpi.h>
#include <stdio.h>

#ifndef GREETING
#define GREETING "sum"
#endif

int main(int argc, char **argv)
{
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s %d\n", GREETING, sum);
    return MPI_Finalize();
}
