/* ranks: 3 */
#include "check.h"

static int calls;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    calls++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    calls++;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    calls++;
    return PMPI_Barrier(comm);
}

int main(void)
{
    MPI_Comm comm;
    int sum = 1;

    MPI_Init(NULL, NULL);
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Bcast(&sum, 1, MPI_INT, 0, comm);
    MPI_Send_c(&sum, 1, MPI_INT, MPI_PROC_NULL, 0, comm);
    CHECK_EQUAL(calls, 0);

    MPI_Send(&sum, 1, MPI_INT, MPI_PROC_NULL, 0, comm);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Barrier(comm);
    CHECK_EQUAL(sum, 3);

    MPI_Comm_free(&comm);
    MPI_Finalize();
    CHECK_EQUAL(calls, 3);
}
