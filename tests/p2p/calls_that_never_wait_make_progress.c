/* ranks: 2 */
/* Rank 0 has a large send pending, and comes last to every call of a loop that ends when that is received. */
#include "pattern.h"

enum { BYTES = 1 << 20, MOST_ROUNDS = 20000 };

static int share_by_allreduce(int done)
{
    MPI_Allreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LOR, WORLD);
    return done;
}

static int share_by_iallreduce(int done)
{
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &done, 1, MPI_INT, MPI_LOR, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return done;
}

static int share_by_allgather(int done)
{
    int all[2];
    MPI_Allgather(&done, 1, MPI_INT, all, 1, MPI_INT, WORLD);
    return all[1];
}

static void transfer_during(int (*share)(int))
{
    unsigned char *data = new_pattern(BYTES, rank);
    MPI_Request request;
    if (rank == 0)
        MPI_Isend(data, BYTES, MPI_BYTE, 1, 0, WORLD, &request);
    else
        MPI_Irecv(data, BYTES, MPI_BYTE, 0, 0, WORLD, &request);
    for (int done = 0, round = 0; !done; round++) {
        CHECK(round < MOST_ROUNDS);
        if (rank == 0)
            usleep(200);
        else
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        done = share(done);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_pattern(data, 0, BYTES, 0);
    free(data);
}

int main(void)
{
    start();
    transfer_during(share_by_allreduce);
    transfer_during(share_by_iallreduce);
    transfer_during(share_by_allgather);
    return MPI_Finalize();
}
