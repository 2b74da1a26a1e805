/* ranks: 2 */
/* The receiver takes one of two messages, finalizes and exits. Only the other can then be cancelled. */
#include "pattern.h"

int main(void)
{
    start();
    if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE);
        return MPI_Finalize();
    }
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int cancelled[2];
    for (int tag = 0; tag < 2; tag++)
        MPI_Issend(NULL, 0, MPI_BYTE, 1, tag, WORLD, &requests[tag]);
    usleep(100000);
    MPI_Cancel(&requests[0]);
    MPI_Waitall(2, requests, statuses);
    for (int tag = 0; tag < 2; tag++)
        MPI_Test_cancelled(&statuses[tag], &cancelled[tag]);
    CHECK(cancelled[0] && !cancelled[1]);
    return MPI_Finalize();
}
