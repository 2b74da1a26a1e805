/* ranks: 2 3 5 */
/* machines: 2+2 */
#include "forms.h"

/* Far more communicators than a rank has slots. */
enum { COMMS = 100, ON_ONE = 1000, LONG = 80000 };

static int rank, size;

static void many_on_one_communicator(void)
{
    static int values[ON_ONE];
    static MPI_Request requests[ON_ONE];
    for (int i = 0; i < ON_ONE; i++) {
        values[i] = i + rank;
        if (i % 3 == 0)
            MPI_Ibcast(&values[i], 1, MPI_INT, i % size, MPI_COMM_WORLD, &requests[i]);
        else if (i % 3 == 1)
            MPI_Iallreduce(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Iscan(MPI_IN_PLACE, &values[i], 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &requests[i]);
    }
    for (int i = ON_ONE - 1; i >= 0; i--) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        CHECK_EQUAL(values[i], i + (i % 3 == 0 ? i % size : i % 3 == 1 ? size - 1 : 0));
    }
}

static int length_on(int comm)
{
    return comm % 10 < 2 ? LONG : 1 + comm * comm % 50;
}

/* The ranks start in opposite orders, and rank 0 does a blocking one last which the others do first. */
static void one_on_each_of_many_communicators(form f, const MPI_Comm *comms)
{
    int *values[COMMS];
    MPI_Request requests[COMMS];
    for (int i = 0; i < COMMS; i++) {
        values[i] = malloc((size_t)length_on(i) * sizeof(int));
        for (int j = 0; j < length_on(i); j++)
            values[i][j] = i + j + rank;
    }

    if (rank != 0 && f == NONBLOCKING)
        MPI_Barrier(MPI_COMM_WORLD);
    for (int turn = 0; turn < COMMS; turn++) {
        int i = rank % 2 && f == NONBLOCKING ? COMMS - 1 - turn : turn;
        if (i % 2)
            PREPARE(f, &requests[i], Bcast, Ibcast, values[i], length_on(i), MPI_INT, 0, comms[i]);
        else
            PREPARE(f, &requests[i], Allreduce, Iallreduce, MPI_IN_PLACE, values[i], length_on(i), MPI_INT,
                    MPI_MIN, comms[i]);
    }
    for (int turn = 0; turn < COMMS && f == PERSISTENT; turn++)
        MPI_Start(&requests[rank % 2 ? COMMS - 1 - turn : turn]);
    if (rank == 0 && f == NONBLOCKING)
        MPI_Barrier(MPI_COMM_WORLD);

    MPI_Waitall(COMMS, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < COMMS; i++) {
        for (int j = 0; j < length_on(i); j++)
            CHECK_EQUAL(values[i][j], i + j);
        free(values[i]);
        if (f == PERSISTENT)
            MPI_Request_free(&requests[i]);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    many_on_one_communicator();

    MPI_Comm comms[COMMS];
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (form f = 0; f < FORMS; f++)
        one_on_each_of_many_communicators(f, comms);
    for (int i = 0; i < COMMS; i++)
        MPI_Comm_free(&comms[i]);
    return MPI_Finalize();
}
