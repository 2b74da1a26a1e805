/* ranks: 2 */
/* The receiver takes one message, finalizes and exits. All the others can then be cancelled. */
#include "pattern.h"

enum { SENDS = 1500 }; /* more than a queue holds */

int main(void)
{
    start();
    if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        return MPI_Finalize();
    }
    static MPI_Request requests[SENDS];
    static MPI_Status statuses[SENDS];
    for (int tag = 0; tag < SENDS; tag++)
        MPI_Issend(NULL, 0, MPI_BYTE, 1, tag, WORLD, &requests[tag]);
    usleep(100000);
    for (int tag = 1; tag < SENDS; tag++)
        MPI_Cancel(&requests[tag]);
    MPI_Waitall(SENDS, requests, statuses);
    for (int tag = 0; tag < SENDS; tag++) {
        int cancelled;
        MPI_Test_cancelled(&statuses[tag], &cancelled);
        CHECK_EQUAL(cancelled, tag > 0);
    }
    return MPI_Finalize();
}
