/* ranks: 1 */
/* labels: threads */
/* Threads commit, build on, decode, use and free one type at once, and get one handle for a Fortran kind. */
#include "check.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 500 };

static MPI_Datatype outer;

static void *work(void *kind)
{
    MPI_Datatype shared = outer;
    MPI_Type_commit(&shared);
    MPI_Type_create_f90_real(10, 100, kind);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Datatype inner, mine;
        int count, data[] = {1, 2, 3}, packed[2], position = 0;
        MPI_Type_get_contents(outer, 1, 0, 1, &count, NULL, &inner);
        MPI_Type_create_resized(inner, 0, 16, &mine);
        MPI_Type_free(&inner);
        MPI_Type_commit(&mine);
        MPI_Pack(data, 1, mine, packed, sizeof packed, &position, MPI_COMM_SELF);
        CHECK(packed[0] == 1 && packed[1] == 3);
        MPI_Type_free(&mine);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Datatype inner, kinds[THREADS];
    MPI_Type_vector(2, 1, 2, MPI_INT, &inner);
    MPI_Type_contiguous(2, inner, &outer);
    MPI_Type_free(&inner);

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, work, &kinds[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        CHECK_EQUAL(kinds[i], kinds[0]);
    }
    MPI_Type_free(&outer);
    MPI_Finalize();
}
