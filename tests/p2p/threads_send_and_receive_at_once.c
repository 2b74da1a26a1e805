/* ranks: 1 2 3 */
/* labels: threads */
#include <pthread.h>

#include "pattern.h"

enum { THREADS = 4, ROUNDS = 150, LONGEST = 150000, SHARED_TAG = THREADS };

static void *converse(void *argument)
{
    int tag = (int)(intptr_t)argument;
    random_state random = {(uint64_t)tag};
    unsigned char *out = new_pattern(LONGEST, tag), *in = malloc(LONGEST);
    for (int round = 0; round < ROUNDS; round++) {
        int bytes = random_between(&random, 0, round % 10 ? 64 : LONGEST), value = 0;
        MPI_Request request;
        MPI_Message message;
        MPI_Status status;
        memset(in, 0, bytes);
        if (round % 50 == 0 && tag == rank)
            usleep(3000); /* so that the others fall asleep */
        (round % 3 ? MPI_Isend : MPI_Issend)(out, bytes, MPI_BYTE, next, tag, WORLD, &request);
        MPI_Recv(in, LONGEST, MPI_BYTE, MPI_ANY_SOURCE, tag, WORLD, &status);
        check_status(&status, previous, tag, bytes);
        check_pattern(in, 0, bytes, tag);
        MPI_Wait(&request, MPI_STATUS_IGNORE);

        MPI_Send(&rank, 1, MPI_INT, next, SHARED_TAG, WORLD);
        MPI_Mprobe(previous, SHARED_TAG, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, previous);
    }
    free(out);
    free(in);
    return NULL;
}

int main(void)
{
    start_at_level(MPI_THREAD_MULTIPLE);
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, converse, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return MPI_Finalize();
}
