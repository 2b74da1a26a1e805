/* ranks: 1 3 */
/* machines: 2+1 */
/* labels: threads */
/* Threads of all ranks overwrite and read the same scattered ints, and share both kinds of pointer. Each also
 * has a file of its own for collective calls. */
#include "files.h"

#include <pthread.h>

enum { THREADS = 3, COUNT = 64, TURNS = 40, GATHERED = 100 * 1000 };

static MPI_File contested, appended, own[THREADS];

static void overwrite_and_read(int mark)
{
    int values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = mark;
    MPI_File_write_at(contested, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(contested, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(values[i], values[0]);
}

static void gather_and_scatter(MPI_File file, int mark)
{
    int *values = malloc(GATHERED * sizeof *values);
    for (int i = 0; i < GATHERED; i++)
        values[i] = mark + i;
    MPI_File_write_at_all(file, 0, values, GATHERED, MPI_INT, MPI_STATUS_IGNORE);
    memset(values, 0, GATHERED * sizeof *values);
    MPI_File_read_at_all(file, 0, values, GATHERED, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < GATHERED; i++)
        CHECK_EQUAL(values[i], mark + i);
    free(values);
}

static void *work(void *argument)
{
    MPI_File *file = argument;
    int mark = (rank * THREADS + (int)(file - own)) * TURNS;
    for (int turn = 0; turn < TURNS; turn++) {
        overwrite_and_read(mark + turn);
        MPI_File_write_shared(appended, "s", 1, MPI_CHAR, MPI_STATUS_IGNORE);
        MPI_File_write(appended, "i", 1, MPI_CHAR, MPI_STATUS_IGNORE);
        if (turn % 10 == 0)
            gather_and_scatter(*file, mark + turn);
    }
    return NULL;
}

static MPI_File open_numbered(int number)
{
    return open_file((char[]){(char)('0' + number), 0},
                     MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE);
}

int main(void)
{
    enter(MPI_THREAD_MULTIPLE);
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, 8192, &spaced);
    MPI_Type_commit(&spaced);
    contested = open_scratch();
    MPI_File_set_view(contested, 0, MPI_INT, spaced, "native", MPI_INFO_NULL);
    MPI_Type_free(&spaced);
    int atomic;
    MPI_File_get_atomicity(contested, &atomic);
    CHECK_EQUAL(atomic, 0);
    MPI_File_set_atomicity(contested, rank + 1);
    MPI_File_get_atomicity(contested, &atomic);
    CHECK_EQUAL(atomic, 1);
    appended = open_numbered(THREADS);

    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        own[i] = open_numbered(i);
        view_in_turns(own[i], 16, MPI_INT, "native");
        pthread_create(&threads[i], NULL, work, &own[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_File_close(&own[i]);
    }
    CHECK_EQUAL(position_of(appended), THREADS * TURNS);
    CHECK_EQUAL(shared_position_of(appended), ranks * THREADS * TURNS);
    MPI_File_close(&appended);
    MPI_File_close(&contested);
    return leave();
}
