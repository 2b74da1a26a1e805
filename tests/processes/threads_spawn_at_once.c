/* ranks: 1 2 */
/* labels: threads */
#include "family.h"

#include <pthread.h>

enum { THREADS = 3 };

static void *spawn_and_talk(void *comm)
{
    MPI_Comm children = spawn_self(NULL, 1, *(MPI_Comm *)comm);
    check_traffic(children, 1, 5000);
    MPI_Comm_disconnect(&children);
    return NULL;
}

static void be_parent(void)
{
    pthread_t threads[THREADS];
    MPI_Comm comms[THREADS];

    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        pthread_create(&threads[i], NULL, spawn_and_talk, &comms[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
}

int main(void)
{
    int provided, size;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm parent = parents();
    if (parent == MPI_COMM_NULL) {
        be_parent();
    } else {
        MPI_Comm_remote_size(parent, &size);
        check_traffic(parent, size, 5000);
        MPI_Comm_disconnect(&parent);
    }
    MPI_Finalize();
    return 0;
}
