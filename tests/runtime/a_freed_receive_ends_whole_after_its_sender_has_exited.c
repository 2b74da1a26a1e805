/* ranks: 2 */
/* A sender may exit as soon as the last pieces of a long message are in its receiver's queue. Here the
 * receiver is slow to take them, since its bytes lie far apart in memory that it has never touched. */
#include "check.h"
#include "sessions.h"

#include <unistd.h>

enum { SIZE = 200 << 10, STRIDE = 256 };

static char byte_at(int index)
{
    return (char)(1 + index % 100);
}

int main(void)
{
    static char sent[SIZE], received[SIZE][STRIDE];
    MPI_Session session;
    MPI_Comm comm = open_session_world("exit", MPI_ERRORS_ARE_FATAL, &session);
    MPI_Datatype column;
    MPI_Request request;
    int rank;
    MPI_Comm_rank(comm, &rank);
    MPI_Type_vector(SIZE, 1, STRIDE, MPI_CHAR, &column);
    MPI_Type_commit(&column);
    for (int i = 0; i < SIZE; i++)
        sent[i] = byte_at(i);

    if (rank == 0)
        MPI_Isend(sent, SIZE, MPI_CHAR, 1, 0, comm, &request);
    else
        MPI_Irecv(received, 1, column, 0, 0, comm, &request);
    MPI_Request_free(&request);
    MPI_Type_free(&column);
    MPI_Comm_free(&comm);
    if (rank == 1)
        usleep(50 * 1000); /* so that the sender is waiting to end when the two meet */
    MPI_Session_finalize(&session);

    for (int i = 0; i < SIZE && rank == 1; i++)
        CHECK_EQUAL(received[i][0], byte_at(i));
    return 0;
}
