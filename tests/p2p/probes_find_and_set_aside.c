/* ranks: 1 2 */
#include "pattern.h"

static void probe_two(int bytes)
{
    unsigned char *first = new_pattern(bytes, 1), *second = new_pattern(bytes, 2),
                  *in = new_pattern(bytes, 3);
    MPI_Request requests[3];
    MPI_Message early, late;
    MPI_Status status;
    int found = 0;
    MPI_Isend(first, bytes, MPI_BYTE, next, 4, WORLD, &requests[0]);
    MPI_Isend(second, bytes - 1, MPI_BYTE, next, 4, WORLD, &requests[1]);

    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    check_status(&status, previous, 4, bytes);
    MPI_Iprobe(previous, 5, WORLD, &found, &status);
    CHECK(!found);
    MPI_Mprobe(previous, 4, WORLD, &early, &status);
    check_status(&status, previous, 4, bytes);
    while (!found)
        MPI_Improbe(MPI_ANY_SOURCE, 4, WORLD, &found, &late, &status);
    check_status(&status, previous, 4, bytes - 1);

    MPI_Mrecv(in, bytes, MPI_BYTE, &late, &status);
    check_status(&status, previous, 4, bytes - 1);
    check_pattern(in, 0, bytes - 1, 2);
    MPI_Imrecv(in, bytes, MPI_BYTE, &early, &requests[2]);
    CHECK(early == MPI_MESSAGE_NULL && late == MPI_MESSAGE_NULL);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    check_pattern(in, 0, bytes, 1);
    free(first);
    free(second);
    free(in);
}

/* Both messages are in the queue when the probe begins, and the first completes a receive. */
static void probe_behind_a_receive(void)
{
    int found;
    MPI_Request request;
    MPI_Irecv(NULL, 0, MPI_INT, rank, 6, WORLD, &request);
    MPI_Send(NULL, 0, MPI_INT, rank, 6, WORLD);
    MPI_Send(NULL, 0, MPI_INT, rank, 7, WORLD);
    MPI_Iprobe(rank, 7, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(found);
    MPI_Recv(NULL, 0, MPI_INT, rank, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
    start();
    probe_behind_a_receive();
    for (int bytes = 1; bytes <= 1 << 20; bytes *= 32)
        probe_two(bytes);

    MPI_Message message;
    MPI_Status status;
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, &status);
    CHECK_EQUAL(message, MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(NULL, 0, MPI_BYTE, &message, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    CHECK_EQUAL(message, MPI_MESSAGE_NULL);
    return MPI_Finalize();
}
