/* ranks: 2 */
/* fabric: none */
/* profile: none */
/* Rank 1 has a thread that listens for rank 0, which is in MPI_Finalize. That is no standstill, since its
 * main thread is only slow. */
#include <pthread.h>

#include "late.h"

enum { LONGER_THAN_A_PROOF_MICROSECONDS = 1500 * 1000 };

static void *listen_to_rank_0(void *request)
{
    MPI_Wait(request, MPI_STATUS_IGNORE);
    return NULL;
}

int main(void)
{
    int rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int64_t start = nanoseconds_now();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1) {
        pthread_t listener;
        MPI_Request request;
        MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Request copy = request;
        pthread_create(&listener, NULL, listen_to_rank_0, &request);
        usleep(LONGER_THAN_A_PROOF_MICROSECONDS);
        MPI_Cancel(&copy);
        pthread_join(listener, NULL);
    }
    MPI_Finalize();
    CHECK(nanoseconds_now() - start >= LONGER_THAN_A_PROOF_MICROSECONDS * INT64_C(1000));
    return 0;
}
