/* pingpong.c: the C side of PingPong.cs, which loads it so that both run in the same two processes. */
#include <mpi.h>

void pingpong(void *buffer, int bytes, int rounds, int rank);

void pingpong(void *buffer, int bytes, int rounds, int rank)
{
    for (int round = 0; round < rounds; round++) {
        if (rank == 0)
            MPI_Send(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
}
