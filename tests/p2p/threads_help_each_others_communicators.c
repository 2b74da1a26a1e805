/* Threads keep to their own communicators, but none may leave another's operations lying. */
/* ranks: 2 3 */
/* machines: 2+1 */
/* labels: threads */
#include <pthread.h>

#include "check.h"

enum { COMMS = 11, LONG = 100000 };

static MPI_Comm comms[COMMS];
static MPI_Request requests[2 * COMMS];
static int sent[COMMS][LONG], received[COMMS][LONG];
static int rank, size;

/* Long messages move only while somebody makes progress on both sides. */
static void *start_all(void *unused)
{
    for (int comm = 0; comm < COMMS; comm++) {
        for (int i = 0; i < LONG; i++)
            sent[comm][i] = (rank * COMMS + comm) * LONG + i;
        memset(received[comm], 0, sizeof received[comm]);
        MPI_Irecv(received[comm], LONG, MPI_INT, (rank + size - 1) % size, 0, comms[comm], &requests[comm]);
        MPI_Isend(sent[comm], LONG, MPI_INT, (rank + 1) % size, 0, comms[comm], &requests[COMMS + comm]);
    }
    return unused;
}

static void finish_all(void)
{
    MPI_Waitall(2 * COMMS, requests, MPI_STATUSES_IGNORE);
    int source = (rank + size - 1) % size;
    for (int comm = 0; comm < COMMS; comm++)
        for (int i = 0; i < LONG; i++)
            CHECK_EQUAL(received[comm][i], (source * COMMS + comm) * LONG + i);
}

static void wait_by_receiving(void)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void wait_by_probing(void)
{
    for (int found = 0; !found;)
        MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    wait_by_receiving();
}

/* Rank 1 is the slower, so it always finds a message waiting. Rank 0 stops once its own send is through. */
static void finish_behind_a_stream(void)
{
    enum { MOST_ROUNDS = 40000 };
    MPI_Request request;
    if (rank == 0) {
        MPI_Recv(NULL, 0, MPI_INT, 1, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Issend(NULL, 0, MPI_INT, 1, 0, comms[0], &request);
    } else {
        MPI_Irecv(NULL, 0, MPI_INT, 0, 0, comms[0], &request);
        MPI_Send(NULL, 0, MPI_INT, 0, 2, MPI_COMM_WORLD);
    }
    for (int done = 0, round = 0; !done; round++) {
        CHECK(round < MOST_ROUNDS);
        if (rank == 0) {
            MPI_Test(&request, &done, MPI_STATUS_IGNORE);
            MPI_Send(&done, 1, MPI_INT, 1, 0, comms[1]);
        } else {
            usleep(1);
            MPI_Recv(&done, 1, MPI_INT, 0, 0, comms[1], MPI_STATUS_IGNORE);
        }
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The thread that started the operations has gone, and rank 0 says nothing until its own are complete. */
static void finish_while_others(void wait(void))
{
    pthread_t starter;
    pthread_create(&starter, NULL, start_all, NULL);
    pthread_join(starter, NULL);
    if (rank > 0)
        wait();
    finish_all();
    for (int other = 1; rank == 0 && other < size; other++)
        MPI_Send(NULL, 0, MPI_INT, other, 1, MPI_COMM_WORLD);
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int comm = 0; comm < COMMS; comm++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[comm]);
    finish_while_others(wait_by_receiving);
    finish_while_others(wait_by_probing);
    if (rank < 2)
        finish_behind_a_stream();
    for (int comm = 0; comm < COMMS; comm++)
        MPI_Comm_free(&comms[comm]);
    return MPI_Finalize();
}
