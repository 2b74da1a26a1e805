/* ranks: 2 */
/* machines: 1+1 */
/* labels: threads */
/* Under MPI_THREAD_MULTIPLE, threads with no context, with the primary one and with their own all
 * communicate. */
#include "ring.h"

#include <pthread.h>

enum { THREADS = 3, ROUNDS = 4 };

typedef struct {
    pthread_t thread;
    int number;
    CUcontext current, owner;
    MPI_Comm comm;
} worker;

static void *work(void *argument)
{
    const worker *it = argument;
    if (it->current)
        CUDA(cuCtxPushCurrent_v2(it->current));
    for (int round = 0; round < ROUNDS; round++) {
        memory_kind kind = round % 2 ? (it->number + round) % DEVICE_KINDS : PLAIN_MEMORY;
        ring_exercise(it->owner, it->number == 2 ? PLAIN_MEMORY : kind, round * THREADS + it->number,
                      it->comm);
    }
    CUcontext current;
    CUDA(cuCtxGetCurrent(&current));
    CHECK_EQUAL(current, it->current);
    return NULL;
}

int main(void)
{
    CUcontext primary = gpu_start(), second;
    CUDA(cuCtxCreate_v2(&second, 0, 0));
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    ring_join();

    worker workers[THREADS] = {{.current = NULL, .owner = primary},
                               {.current = primary, .owner = primary},
                               {.current = second, .owner = second}};
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
    return MPI_Finalize();
}
