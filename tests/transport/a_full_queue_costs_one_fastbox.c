/* ranks: 12 */
/* The senders fill a shared queue before any has earned a fastbox, so there is no room to announce one.
 * However often they try, each takes one fastbox at most, and leaves the rest to other peers and VCIs. */
#include "../p2p/pattern.h"

#include <stdatomic.h>
#include <unistd.h>

enum { RECEIVER, MESSAGES = 50, TRIES = 1000 };

static int shared_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps != NULL);
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, "/memfd:") != NULL;
    fclose(maps);
    return count;
}

static void stay_outside(const atomic_int *steps, int until)
{
    while (*steps < until)
        usleep(2000);
}

static void send_all(atomic_int *steps)
{
    int words[MESSAGES + 1];
    MPI_Request requests[MESSAGES + 1];
    for (int i = 0; i <= MESSAGES; i++)
        words[i] = i;
    stay_outside(steps, 1);
    for (int i = 0; i < MESSAGES; i++)
        MPI_Isend(&words[i], 1, MPI_INT, RECEIVER, 0, WORLD, &requests[i]);
    int before = shared_mappings(), is_done;
    ++*steps;
    stay_outside(steps, size);

    MPI_Issend(&words[MESSAGES], 1, MPI_INT, RECEIVER, 0, WORLD, &requests[MESSAGES]);
    for (int i = 0; i < TRIES; i++)
        MPI_Test(&requests[MESSAGES], &is_done, MPI_STATUS_IGNORE);
    CHECK(shared_mappings() <= before + 1);
    ++*steps;
    MPI_Waitall(MESSAGES + 1, requests, MPI_STATUSES_IGNORE);
}

static void receive_all(atomic_int *steps)
{
    ++*steps;
    stay_outside(steps, 2 * size - 1);
    for (int sender = 1; sender < size; sender++)
        for (int i = 0, word; i <= MESSAGES; i++) {
            MPI_Recv(&word, 1, MPI_INT, sender, 0, WORLD, MPI_STATUS_IGNORE);
            CHECK_EQUAL(word, i);
        }
}

int main(void)
{
    start();
    MPI_Win window;
    atomic_int *steps;
    MPI_Win_allocate_shared(sizeof *steps, 1, MPI_INFO_NULL, WORLD, &steps, &window);
    atomic_init(steps, 0);
    MPI_Win_shared_query(window, RECEIVER, &(MPI_Aint){0}, &(int){0}, &steps);
    MPI_Barrier(WORLD);

    if (rank == RECEIVER)
        receive_all(steps);
    else
        send_all(steps);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
