/* ranks: 2 */
/* fabric: none */
/* profile: none */
/* If each of these looked at all the others, the test would take hours. */
#include "pattern.h"

enum { PENDING = 100000 };

static MPI_Request requests[PENDING];
static int out[PENDING], in[PENDING];

static void check_all_arrived(void)
{
    MPI_Waitall(PENDING, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < PENDING; i++)
        CHECK_EQUAL(in[i], out[i]);
    memset(in, 0, sizeof in);
}

static void collectives(void)
{
    for (int i = 0; i < PENDING; i++)
        MPI_Iallreduce(&out[i], &in[i], 1, MPI_INT, MPI_MAX, WORLD, &requests[i]);
    check_all_arrived();
}

static void exchanges(void)
{
    for (int i = 0; i < PENDING; i++)
        MPI_Isendrecv(&out[i], 1, MPI_INT, next, 0, &in[i], 1, MPI_INT, previous, 0, WORLD, &requests[i]);
    check_all_arrived();
}

static void partitioned_requests(void)
{
    for (int i = 0; i < PENDING; i++)
        if (rank == 0)
            MPI_Psend_init(&out[i], 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &requests[i]);
        else
            MPI_Precv_init(&in[i], 1, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &requests[i]);
    MPI_Startall(PENDING, requests);
    for (int i = PENDING - 1; i >= 0 && rank == 0; i--) {
        MPI_Pready(0, requests[i]);
        in[i] = out[i];
    }
    check_all_arrived();
    for (int i = 0; i < PENDING; i++)
        MPI_Request_free(&requests[i]);
}

/* From the newest on, either while they wait to leave or when they have reached the receiver. */
static void cancelled_sends(bool have_arrived)
{
    for (int i = 0; i < PENDING && rank == 0; i++)
        MPI_Issend(&out[i], 1, MPI_INT, 1, 1, WORLD, &requests[i]);
    if (have_arrived)
        MPI_Sendrecv(NULL, 0, MPI_INT, next, 2, NULL, 0, MPI_INT, previous, 2, WORLD, MPI_STATUS_IGNORE);
    for (int i = PENDING - 1; i >= 0 && rank == 0; i--)
        MPI_Cancel(&requests[i]);
    for (int i = 0, is_cancelled; i < PENDING && rank == 0; i++) {
        MPI_Status status;
        MPI_Wait(&requests[i], &status);
        MPI_Test_cancelled(&status, &is_cancelled);
        CHECK(is_cancelled);
    }
    MPI_Barrier(WORLD);
}

static void leave_to_finalize(void)
{
    for (int i = 0; i < PENDING; i++) {
        MPI_Irecv(&in[i], 1, MPI_INT, previous, i % 2, WORLD, &requests[0]);
        MPI_Issend(&out[i], 1, MPI_INT, next, i % 2 ? 3 : 0, WORLD, &requests[1]);
        MPI_Request_free(&requests[0]);
        MPI_Request_free(&requests[1]);
    }
    MPI_Finalize();
    for (int i = 0; i < PENDING; i++)
        CHECK_EQUAL(in[i], i % 2 ? 0 : out[i]);
}

int main(void)
{
    start();
    for (int i = 0; i < PENDING; i++)
        out[i] = i + 1;
    collectives();
    exchanges();
    partitioned_requests();
    cancelled_sends(false);
    cancelled_sends(true);
    leave_to_finalize();
    return 0;
}
