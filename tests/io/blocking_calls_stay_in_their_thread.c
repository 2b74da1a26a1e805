/* One thread writes collectively, while another passes messages. The kernel counts what each has written. */
/* ranks: 2 */
/* fabric: none */
/* labels: threads */
#include <pthread.h>
#include <stdatomic.h>

#include "files.h"

enum { BYTES = 4 << 20, WRITES = 8 };

static atomic_int is_done;

static long written_by_this_thread(void)
{
    long bytes = -1;
    FILE *counts = fopen("/proc/thread-self/io", "r");
    if (!counts)
        exit(TEST_SKIPPED);
    CHECK_EQUAL(fscanf(counts, "rchar: %*d wchar: %ld", &bytes), 1);
    fclose(counts);
    return bytes;
}

static void *write_often(void *file)
{
    char *data = calloc(BYTES, 1);
    for (int i = 0; i < WRITES; i++)
        MPI_File_write_at_all(*(MPI_File *)file, (MPI_Offset)rank * BYTES, data, BYTES, MPI_BYTE,
                              MPI_STATUS_IGNORE);
    long written = written_by_this_thread();
    if (written < (long)WRITES * BYTES)
        FAIL("the calling thread wrote %ld bytes, expected %ld", written, (long)WRITES * BYTES);
    free(data);
    is_done = true;
    return NULL;
}

int main(void)
{
    MPI_File file;
    pthread_t thread;
    enter(MPI_THREAD_MULTIPLE);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    CHECK_EQUAL(pthread_create(&thread, NULL, write_often, &file), 0);
    for (int all_are_done = false; !all_are_done;)
        MPI_Allreduce(&(int){is_done}, &all_are_done, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    pthread_join(thread, NULL);
    MPI_File_close(&file);
    return leave();
}
