/* machines: 2+1 */
/* labels: threads */
#include <pthread.h>

#include "../p2p/pattern.h"
#include "counter.h"

enum { NEAR = 1, FAR = 2, ROUNDS = 20, ABSENCE_MICROSECONDS = 15000 };

static void *echo(void *source)
{
    for (int round = 0, value; round < ROUNDS; round++) {
        MPI_Recv(&value, 1, MPI_INT, *(int *)source, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, round);
        MPI_Send(&value, 1, MPI_INT, *(int *)source, 0, WORLD);
    }
    return NULL;
}

/* Two threads of rank 0 sleep at once: one in poll(), and one on the futex. */
int main(void)
{
    start_at_level(MPI_THREAD_MULTIPLE);
    counter sleeps = start_counter("sleeps", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        pthread_t other;
        CHECK_EQUAL(pthread_create(&other, NULL, echo, &(int){NEAR}), 0);
        echo(&(int){FAR});
        pthread_join(other, NULL);
    }
    for (int round = 0, value; rank != 0 && round < ROUNDS; round++) {
        usleep(round == 0 ? 20 * ABSENCE_MICROSECONDS : ABSENCE_MICROSECONDS);
        MPI_Sendrecv(&round, 1, MPI_INT, 0, 0, &value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, round);
    }
    CHECK(rank != 0 || read_counter(sleeps) > 0);
    MPI_T_finalize();
    return MPI_Finalize();
}
