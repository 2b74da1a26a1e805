/* ranks: 1 */
/* Each _c call that writes a file puts its data in the right place, and its partner reads that back. */
#include "check.h"

enum { COUNT = 5, START = 2 * sizeof(int) };

static MPI_File file;
static MPI_Request request;
static MPI_Status status;
static int written[COUNT], back[COUNT];

static void rewind_pointers(void)
{
    MPI_File_seek(file, START, MPI_SEEK_SET);
    MPI_File_seek_shared(file, START, MPI_SEEK_SET);
}

static void prepare(void)
{
    static int serial;
    for (int i = 0; i < COUNT; i++)
        written[i] = ++serial;
    rewind_pointers();
}

/* Checks the transfer that has just ended, and what it left in `back`. */
static void verify(const char *name)
{
    int count;
    MPI_Get_count(&status, MPI_INT, &count);
    if (count != COUNT || memcmp(back, written, sizeof back) != 0)
        FAIL("%s: %d items from %d on, expected %d from %d on", name, count, back[0], COUNT, written[0]);
    memset(back, 0, sizeof back);
    memset(&status, 0, sizeof status);
}

#define ROUND_TRIP(write, read)                                                 \
    do {                                                                        \
        prepare();                                                              \
        (write);                                                                \
        MPI_File_read_at(file, START, back, COUNT, MPI_INT, MPI_STATUS_IGNORE); \
        verify(#write);                                                         \
        rewind_pointers();                                                      \
        (read);                                                                 \
        verify(#read);                                                          \
    } while (0)

#define BLOCKING(name, ...) MPI_File_##name##_c(file, __VA_ARGS__, COUNT, MPI_INT, &status)
#define WAITED(name, ...) \
    (MPI_File_##name##_c(file, __VA_ARGS__, COUNT, MPI_INT, &request), MPI_Wait(&request, &status))
#define SPLIT(name, buffer, ...)                                   \
    (MPI_File_##name##_begin_c(file, __VA_ARGS__, COUNT, MPI_INT), \
     MPI_File_##name##_end(file, buffer, &status))

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    char path[] = "large-count-XXXXXX";
    CHECK_EQUAL(close(mkstemp(path)), 0);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);

    ROUND_TRIP(BLOCKING(write, written), BLOCKING(read, back));
    ROUND_TRIP(BLOCKING(write_all, written), BLOCKING(read_all, back));
    ROUND_TRIP(BLOCKING(write_at, START, written), BLOCKING(read_at, START, back));
    ROUND_TRIP(BLOCKING(write_at_all, START, written), BLOCKING(read_at_all, START, back));
    ROUND_TRIP(BLOCKING(write_shared, written), BLOCKING(read_shared, back));
    ROUND_TRIP(BLOCKING(write_ordered, written), BLOCKING(read_ordered, back));

    ROUND_TRIP(WAITED(iwrite, written), WAITED(iread, back));
    ROUND_TRIP(WAITED(iwrite_all, written), WAITED(iread_all, back));
    ROUND_TRIP(WAITED(iwrite_at, START, written), WAITED(iread_at, START, back));
    ROUND_TRIP(WAITED(iwrite_at_all, START, written), WAITED(iread_at_all, START, back));
    ROUND_TRIP(WAITED(iwrite_shared, written), WAITED(iread_shared, back));

    ROUND_TRIP(SPLIT(write_all, written, written), SPLIT(read_all, back, back));
    ROUND_TRIP(SPLIT(write_at_all, written, START, written), SPLIT(read_at_all, back, START, back));
    ROUND_TRIP(SPLIT(write_ordered, written, written), SPLIT(read_ordered, back, back));

    MPI_File_close(&file);
    return MPI_Finalize();
}
