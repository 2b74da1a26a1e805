/* Rank 2, which is given an argument, initializes only once rank 1 has had a message from rank 0. Rank 0
 * starts a send to rank 2 first. */
#include "../../p2p/pattern.h"

#include <fcntl.h>

#define SIGN "rank-1-has-its-message"

int main(int count, char **arguments)
{
    (void)arguments;
    while (count > 1 && access(SIGN, F_OK) != 0)
        usleep(1000);
    start();
    int word = rank == 0 ? 42 : 0;
    if (rank == 0) {
        MPI_Request request;
        MPI_Isend(&word, 1, MPI_INT, 2, 0, WORLD, &request);
        MPI_Send(&word, 1, MPI_INT, 1, 0, WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Recv(&word, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    CHECK_EQUAL(word, 42);
    if (rank == 1)
        CHECK_EQUAL(close(creat(SIGN, 0600)), 0);
    return MPI_Finalize();
}
