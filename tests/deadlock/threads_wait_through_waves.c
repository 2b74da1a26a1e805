/* ranks: 3 */
/* labels: threads */
/* Several threads of each rank answer waves, while others of rank 2 take their time. */
#include <pthread.h>

#include "check.h"

enum { THREADS = 3 };

static int rank;

static void *receive(void *tag)
{
    int value = -1;
    MPI_Recv(&value, 1, MPI_INT, 2, *(int *)tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, *(int *)tag);
    return NULL;
}

static void *send_later(void *tag)
{
    usleep(1200000);
    for (int target = 0; target < 3; target++)
        MPI_Send(tag, 1, MPI_INT, target, *(int *)tag, MPI_COMM_WORLD);
    return NULL;
}

int main(void)
{
    int tags[THREADS];
    pthread_t receivers[THREADS], senders[THREADS];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const bool sends = rank == 2;
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&receivers[i], NULL, receive, &tags[i]);
        if (sends)
            pthread_create(&senders[i], NULL, send_later, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(receivers[i], NULL);
        if (sends)
            pthread_join(senders[i], NULL);
    }
    return MPI_Finalize();
}
