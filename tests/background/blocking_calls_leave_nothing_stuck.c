/* Rank 0 makes only blocking calls, of which the last leaves a packet behind that rank 1 waits for. */
/* ranks: 2 */
/* machines: 1+1 */
#include "absence.h"
#include "forbid.h"

enum { QUEUE_SLOTS = 512, MEDIUM = 20000 };

/* The answer to an empty synchronous send finds the queue full. */
static void answer_in_backlog(void)
{
    MPI_Request request;
    int value = 7;
    for (int i = 0; i < QUEUE_SLOTS; i++) /* after which rank 0 has a fastbox, and that is empty */
        if (rank == 0)
            MPI_Ssend(&i, 1, MPI_INT, 1, 0, WORLD);
        else
            MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) {
        MPI_Issend(NULL, 0, MPI_INT, 0, 1, WORLD, &request);
    } else {
        MPI_Probe(1, 1, WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < QUEUE_SLOTS; i++)
            MPI_Send(&i, 1, MPI_INT, 1, 0, WORLD);
        MPI_Recv(NULL, 0, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE);
        say_done(1);
        stay_away(1, false, "a synchronous send");
        return;
    }
    stay_away(1, false, "a receive");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    say_done(1);
    for (int i = 0; i < QUEUE_SLOTS; i++) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, i);
    }
}

/* This provider sends such a message only in later calls. */
static void send_in_provider(void)
{
    unsigned char *data = new_pattern(MEDIUM, rank);
    if (rank == 0) {
        MPI_Send(data, MEDIUM, MPI_BYTE, 1, 0, WORLD);
        stay_away(1, false, "a receive");
    } else {
        MPI_Recv(data, MEDIUM, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        check_pattern(data, 0, MEDIUM, 0);
        say_done(1);
    }
    free(data);
}

int main(void)
{
    setenv("FI_PROVIDER", "tcp;ofi_rxm", true);
    start_with_signals(MPI_THREAD_SINGLE);
    if (getenv("TEST_MACHINES")) {
        send_in_provider();
    } else {
        /* Without a helper of its own, rank 1 leaves its queue full. */
        if (rank == 1) {
            forbid(SYS_clone3);
            forbid(SYS_clone);
        }
        answer_in_backlog();
    }
    MPI_Finalize();
    _exit(0); /* a leak checker would need a thread */
}
