/* ranks: 2 */
/* Short messages to a busy peer take shortcuts, which must leave wildcards, MPI_PROC_NULL and errors alone.
 */
#include "pattern.h"

enum { ROUNDS = 200, TAG = 3 };

static void exchange(int round, int source, int tag, bool receives_first)
{
    int out = 2 * round + rank, in = -1;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    if (receives_first)
        MPI_Irecv(&in, 1, MPI_INT, source, tag, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
    MPI_Isend(&out, 1, MPI_INT, next, TAG, WORLD, &requests[1]);
    if (!receives_first) {
        MPI_Probe(previous, TAG, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(&in, 1, MPI_INT, source, tag, WORLD, &requests[0]);
    }
    MPI_Waitall(2, requests, statuses);
    CHECK(requests[0] == MPI_REQUEST_NULL && requests[1] == MPI_REQUEST_NULL);
    CHECK_EQUAL(in, 2 * round + previous);
    check_status(&statuses[0], previous, TAG, sizeof in);

    MPI_Send(&out, 1, MPI_INT, next, TAG, WORLD);
    MPI_Recv(&in, 1, MPI_INT, source, tag, WORLD, &statuses[1]);
    check_status(&statuses[1], previous, TAG, sizeof in);
}

static void talk_to_nobody(void)
{
    int value = 7;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, TAG, WORLD, &requests[0]);
    MPI_Isend(&value, 1, MPI_INT, MPI_PROC_NULL, TAG, WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    check_status(&statuses[0], MPI_PROC_NULL, MPI_ANY_TAG, 0);
    CHECK_EQUAL(value, 7);
}

static void misuse(void)
{
    int value = 0;
    MPI_Request request;
    CHECK_ERROR(MPI_Isend(&value, 1, MPI_INT, MPI_ANY_SOURCE, TAG, WORLD, &request), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Isend(&value, 1, MPI_INT, next, MPI_ANY_TAG, WORLD, &request), MPI_ERR_TAG);
    CHECK_ERROR(MPI_Isend(MPI_IN_PLACE, 1, MPI_INT, next, TAG, WORLD, &request), MPI_ERR_BUFFER);
    CHECK_ERROR(MPI_Irecv(&value, -1, MPI_INT, previous, TAG, WORLD, &request), MPI_ERR_COUNT);
    CHECK_ERROR(MPI_Irecv(&value, 1, MPI_DATATYPE_NULL, previous, TAG, WORLD, &request), MPI_ERR_TYPE);
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int round = 0; round < ROUNDS; round++) {
        exchange(round, round & 1 ? MPI_ANY_SOURCE : previous, round & 2 ? MPI_ANY_TAG : TAG, round & 4);
        talk_to_nobody();
        misuse();
    }
    MPI_Finalize();
}
