/* ranks: 3 */
/* machines: 2+1 */
#include "check.h"

static int raised_on_world;

static void note(MPI_Comm *comm, int *code, ...)
{
    raised_on_world += *comm == MPI_COMM_WORLD && *code != MPI_SUCCESS;
}

int main(void)
{
    int rank, size, sum;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    for (int early = 0; early < size; early++) {
        if (rank != early)
            MPI_Barrier(MPI_COMM_WORLD);
        MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
        if (rank == early)
            MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(sum, size * (size - 1) / 2);
    }

    /* Their errors still go to the handler that the communicator has now. */
    MPI_Errhandler handler;
    int values[2] = {0};
    MPI_Comm_create_errhandler(note, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    MPI_Ibcast(values, rank == 1 ? 1 : 2, MPI_INT, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(rank != 1 || raised_on_world == 1);
    return MPI_Finalize();
}
