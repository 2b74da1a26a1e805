/* ranks: 1 2 */
#include "pattern.h"

enum { COUNT = 3 };

static int in[COUNT];
static MPI_Request requests[COUNT];
static MPI_Status statuses[COUNT];

static void post_all(void)
{
    for (int i = 0; i < COUNT; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
}

static void satisfy(int index)
{
    MPI_Ssend(&index, 1, MPI_INT, 0, index, MPI_COMM_SELF);
}

static void any_and_some(void)
{
    int index, flag, done, indices[COUNT];
    post_all();
    MPI_Testany(COUNT, requests, &index, &flag, statuses);
    CHECK(!flag && index == MPI_UNDEFINED);
    MPI_Testsome(COUNT, requests, &done, indices, statuses);
    CHECK_EQUAL(done, 0);

    satisfy(1);
    MPI_Request_get_status_any(COUNT, requests, &index, &flag, statuses);
    CHECK(flag && index == 1 && requests[1] != MPI_REQUEST_NULL);
    MPI_Waitany(COUNT, requests, &index, statuses);
    CHECK(index == 1 && requests[1] == MPI_REQUEST_NULL);
    check_status(statuses, 0, 1, sizeof(int));

    satisfy(2);
    satisfy(0);
    MPI_Request_get_status_some(COUNT, requests, &done, indices, statuses);
    CHECK_EQUAL(done, 2);
    MPI_Waitsome(COUNT, requests, &done, indices, statuses);
    CHECK(done == 2 && indices[0] == 0 && indices[1] == 2);
    check_status(&statuses[1], 0, 2, sizeof(int));

    MPI_Waitsome(COUNT, requests, &done, indices, statuses);
    CHECK_EQUAL(done, MPI_UNDEFINED);
    MPI_Testany(COUNT, requests, &index, &flag, statuses);
    CHECK(flag && index == MPI_UNDEFINED);
    check_status(statuses, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
}

static void all_or_nothing(void)
{
    int flag, error;
    post_all();
    satisfy(0);
    satisfy(2);
    MPI_Request_get_status(requests[0], &flag, statuses);
    CHECK(flag);
    MPI_Test(&requests[1], &flag, statuses);
    CHECK(!flag);
    MPI_Testall(COUNT, requests, &flag, statuses);
    CHECK(!flag && requests[0] != MPI_REQUEST_NULL);
    satisfy(1);
    MPI_Request_get_status_all(COUNT, requests, &flag, statuses);
    CHECK(flag && requests[0] != MPI_REQUEST_NULL);
    MPI_Status_set_error(&statuses[1], MPI_ERR_PENDING);
    MPI_Status_get_error(&statuses[1], &error);
    CHECK_EQUAL(error, MPI_ERR_PENDING);
    MPI_Testall(COUNT, requests, &flag, statuses);
    CHECK(flag && requests[0] == MPI_REQUEST_NULL);
    CHECK_EQUAL(statuses[1].MPI_ERROR, MPI_SUCCESS);
}

static void never_started(void)
{
    MPI_Recv_init(in, 1, MPI_INT, 0, 0, MPI_COMM_SELF, requests);
    MPI_Wait(requests, statuses);
    check_status(statuses, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    MPI_Request_free(requests);
}

static void check_cancelled(MPI_Request *request)
{
    int cancelled;
    MPI_Cancel(request);
    MPI_Wait(request, statuses);
    MPI_Test_cancelled(statuses, &cancelled);
    CHECK(cancelled);
}

static void cancel_what_is_unmatched(void)
{
    int flag;
    MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 8, WORLD, requests);
    check_cancelled(requests);
    MPI_Issend(in, 1, MPI_INT, next, 9, WORLD, requests);
    check_cancelled(requests);
    MPI_Barrier(WORLD);
    MPI_Iprobe(previous, 9, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
}

/* The last of these sends are still in flight when their sender finalizes. */
static void free_active_sends(void)
{
    enum { SENDS = 200, BYTES = 80000 };
    static unsigned char out[BYTES], got[BYTES];
    memset(out, 5, BYTES);
    for (int i = 0; rank == 0 && i < SENDS; i++) {
        MPI_Isend(out, BYTES, MPI_BYTE, size - 1, 0, WORLD, requests);
        MPI_Request_free(requests);
    }
    for (int i = 0; rank == size - 1 && i < SENDS; i++) {
        got[BYTES - 1] = 0;
        MPI_Recv(got, BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(got[BYTES - 1], 5);
    }
}

int main(void)
{
    start();
    any_and_some();
    all_or_nothing();
    never_started();
    cancel_what_is_unmatched();
    free_active_sends();
    return MPI_Finalize();
}
