/* machines: 1+1+1+1+1 */
#include "../p2p/pattern.h"
#include "counter.h"

/* Nobody finalizes, which is a barrier, before all have counted. */
int main(void)
{
    setenv("DUNLIN_DETECT_DEADLOCK", "0", 1); /* a long wait opens routes for it */
    start();
    counter peers = start_counter("network_peers", MPI_T_PVAR_CLASS_LEVEL);
    int token = 0;
    if (rank == 0) {
        CHECK_EQUAL(read_counter(peers), 0);
        MPI_Send(&token, 1, MPI_INT, next, 0, WORLD);
        MPI_Recv(&token, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(token, size - 1);
    } else {
        MPI_Recv(&token, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(&(int){token + 1}, 1, MPI_INT, next, 0, WORLD);
    }
    CHECK_EQUAL(read_counter(peers), 2);

    for (int lap = 0; lap < 2; lap++) {
        if (rank == 0)
            MPI_Send(NULL, 0, MPI_INT, next, 1, WORLD);
        MPI_Recv(NULL, 0, MPI_INT, previous, 1, WORLD, MPI_STATUS_IGNORE);
        if (rank != 0)
            MPI_Send(NULL, 0, MPI_INT, next, 1, WORLD);
    }
    MPI_T_finalize();
    return MPI_Finalize();
}
