/* ranks: 2 3 */
/* machines: 2+1 */
/* labels: threads */
#include "forms.h"

#include <pthread.h>

enum { THREADS = 6, ROUNDS = 60, LONG = 20000, MOST_RANKS = 3 };

static int rank, size;
static MPI_Comm comms[THREADS];

static void *work(void *argument)
{
    MPI_Comm *comm = argument;
    int thread = (int)(comm - comms), *values = malloc(LONG * sizeof *values);
    for (int round = 0; round < ROUNDS; round++) {
        form f = (form)(round % FORMS);
        int count = round % 10 ? round : LONG, stamp = 1000 * thread + round, all[MOST_RANKS];
        for (int i = 0; i < count; i++)
            values[i] = stamp + rank;
        RUN(f, Bcast, Ibcast, values, count, MPI_INT, round % size, *comm);
        RUN(f, Allreduce, Iallreduce, MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, *comm);
        for (int i = 0; i < count; i++)
            CHECK_EQUAL(values[i], size * (stamp + round % size));

        RUN(f, Gather, Igather, &stamp, 1, MPI_INT, all, 1, MPI_INT, 0, *comm);
        for (int i = 0; i < size && rank == 0; i++)
            CHECK_EQUAL(all[i], stamp);
    }
    free(values);
    MPI_Comm_free(comm);
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
