/* machines: 2+1 */
/* labels: threads */
#include <pthread.h>

#include "../p2p/pattern.h"
#include "counter.h"

enum { NEAR = 1, FAR = 2, TAG_START = 1, ROUNDS = 20, ABSENCE_MICROSECONDS = 15000 };

static void *echo(void *source)
{
    for (int round = 0, value; round < ROUNDS; round++) {
        MPI_Recv(&value, 1, MPI_INT, *(int *)source, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, round);
        MPI_Send(&value, 1, MPI_INT, *(int *)source, 0, WORLD);
    }
    return NULL;
}

/* Two threads sleep at once: one in poll(), and one on the futex. Nobody sends until there has been sleep. */
static void echo_in_two_threads(counter sleeps)
{
    int sources[] = {NEAR, FAR};
    pthread_t threads[2];
    long long before = read_counter(sleeps);
    for (int i = 0; i < 2; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, echo, &sources[i]), 0);
    while (read_counter(sleeps) - before < 2)
        usleep(ABSENCE_MICROSECONDS);
    for (int i = 0; i < 2; i++)
        MPI_Send(NULL, 0, MPI_INT, sources[i], TAG_START, WORLD);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void call_now_and_then(void)
{
    MPI_Recv(NULL, 0, MPI_INT, 0, TAG_START, WORLD, MPI_STATUS_IGNORE);
    for (int round = 0, value; round < ROUNDS; round++) {
        usleep(ABSENCE_MICROSECONDS);
        MPI_Sendrecv(&round, 1, MPI_INT, 0, 0, &value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, round);
    }
}

int main(void)
{
    start_at_level(MPI_THREAD_MULTIPLE);
    counter sleeps = start_counter("sleeps", MPI_T_PVAR_CLASS_COUNTER);
    MPI_Barrier(WORLD);
    if (rank == 0)
        echo_in_two_threads(sleeps);
    else
        call_now_and_then();
    MPI_T_finalize();
    return MPI_Finalize();
}
