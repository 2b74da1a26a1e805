/* ranks: 2 */
/* fabric: none */
/* Once a large message is matched, it needs only one of its two sides. The other is stopped here, with all
 * its threads. */
#include "pattern.h"
#include "single_copy.h"

#include <signal.h>

static int other_pid;

static void await_others_stop(void)
{
    char path[32], state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", other_pid);
    for (; state != 'T'; usleep(50)) {
        FILE *file = fopen(path, "r");
        CHECK(file && fscanf(file, "%*d (%*[^)]) %c", &state) == 1);
        fclose(file);
    }
}

/* The sender finds all its messages gone, and the receiver's record of each given to the next. */
static void the_receiver_reads(int bytes, bool polls)
{
    enum { MESSAGES = 6 };
    MPI_Request requests[MESSAGES];
    if (rank == 0) {
        for (int i = 0; i < MESSAGES; i++)
            MPI_Isend(noise_for(i), bytes, MPI_BYTE, 1, i, WORLD, &requests[i]);
        raise(SIGSTOP);
        MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
        CHECK_EQUAL(own_direct_bytes(), 0);
    } else {
        char *data = new_guarded(bytes);
        await_others_stop();
        for (int i = 0; i < MESSAGES; i++) {
            MPI_Irecv(data, bytes, MPI_BYTE, 0, i, WORLD, requests);
            for (int is_done = !polls; !is_done;)
                MPI_Test(requests, &is_done, MPI_STATUS_IGNORE);
            MPI_Wait(requests, MPI_STATUS_IGNORE);
            check_filled(data, bytes, i);
        }
        CHECK_EQUAL(own_direct_bytes(), (long long)MESSAGES * bytes);
        kill(other_pid, SIGCONT);
        free_guarded(data, bytes);
    }
    MPI_Barrier(WORLD);
}

static bool completes_soon(MPI_Request *request)
{
    int is_done = false;
    for (double end = MPI_Wtime() + 1; !is_done && MPI_Wtime() < end;)
        MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
    return is_done;
}

/* A message of this size fits the queue, and so needs no reader there either. Only a receiver's helper thread
 * that is stopped in the middle of a copy can hold the sender up, which is rare. */
static void the_sender_writes(void)
{
    enum { BYTES = 140001, MOST_HELD_UP = 3 };
    char *data = new_guarded(BYTES);
    for (int time = 0, held_up = 0; time < ENOUGH_FOR_A_TRIAL; time++) {
        MPI_Request request;
        if (rank == 0) {
            fill(data, BYTES, time);
            MPI_Isend(data, BYTES, MPI_BYTE, 1, 0, WORLD, &request);
            await_others_stop();
            held_up += !completes_soon(&request);
            CHECK(held_up <= MOST_HELD_UP);
            kill(other_pid, SIGCONT);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            memset(data, 0, BYTES);
        } else {
            MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
            MPI_Irecv(data, BYTES, MPI_BYTE, 0, 0, WORLD, &request);
            raise(SIGSTOP);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            check_filled(data, BYTES, time);
        }
        MPI_Barrier(WORLD);
    }
    CHECK(direct_bytes() >= 4LL * BYTES);
    free_guarded(data, BYTES);
}

int main(void)
{
    start();
    skip_unless_ranks_reach_each_other();
    MPI_Sendrecv(&(int){getpid()}, 1, MPI_INT, next, 0, &other_pid, 1, MPI_INT, previous, 0, WORLD,
                 MPI_STATUS_IGNORE);
    direct_bytes();
    the_receiver_reads(128 << 10, false);
    the_receiver_reads(NOISE, false);
    the_receiver_reads(300000, true);
    the_sender_writes();
    return MPI_Finalize();
}
