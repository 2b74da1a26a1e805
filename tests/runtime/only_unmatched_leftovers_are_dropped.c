/* ranks: 2 */
/* fabric: none */
/* profile: none */
/* Rank 1 is held in closing one session by a receive that nobody matches. Rank 0 has gone on to close the
 * next, and waits there for rank 1, so all are stuck. */
#include "check.h"
#include "sessions.h"

int main(void)
{
    int rank, unmatched = 0, to_rank_0 = 0, to_rank_1 = 0, one = 1;
    MPI_Session first, second;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm earlier = open_session_world("first", MPI_ERRORS_ARE_FATAL, &first);
    MPI_Comm later = open_session_world("second", MPI_ERRORS_ARE_FATAL, &second);
    if (rank == 1) {
        MPI_Irecv(&unmatched, 1, MPI_INT, 0, 0, earlier, &request);
        MPI_Request_free(&request);
    }
    MPI_Comm_free(&earlier);
    MPI_Session_finalize(&first);

    if (rank == 0) {
        MPI_Irecv(&to_rank_0, 1, MPI_INT, 1, 0, later, &request);
        MPI_Request_free(&request);
        MPI_Issend(&one, 1, MPI_INT, 1, 0, later, &request);
        MPI_Request_free(&request);
    } else {
        MPI_Send(&one, 1, MPI_INT, 0, 0, later);
        MPI_Recv(&to_rank_1, 1, MPI_INT, 0, 0, later, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&later);
    MPI_Session_finalize(&second);
    CHECK_EQUAL(rank == 0 ? to_rank_0 : to_rank_1, 1);
    return MPI_Finalize();
}
