/* ranks: 1 3 */
/* machines: a1+b1+a1 */
/* So does finalizing with a file still open. This program's fsync counts its calls, and fails when told to.
 */
#include "files.h"
#include "sessions.h"

#include <errno.h>

enum { COUNT = 300 * 1000 };

static int syncs, failure;

/* It takes the place of the C library's. */
int stand_in_fsync(int descriptor) __asm__("fsync");

int stand_in_fsync(int descriptor)
{
    (void)descriptor;
    syncs++;
    errno = failure;
    return failure ? -1 : 0;
}

static bool is_first_on_its_machine(void)
{
    for (int other = 0; other < rank; other++)
        if (share_a_machine(other, rank))
            return false;
    return true;
}

static bool closing_syncs(MPI_File file)
{
    syncs = 0;
    MPI_File_close(&file);
    int anywhere;
    MPI_Allreduce(&syncs, &anywhere, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    CHECK_EQUAL(syncs, anywhere && is_first_on_its_machine());
    return anywhere;
}

static MPI_File opened(void)
{
    return open_file("kept", MPI_MODE_RDWR | MPI_MODE_CREATE);
}

/* By one rank, which need not be one that syncs. */
static MPI_File written(MPI_File file)
{
    if (rank == ranks - 1)
        MPI_File_write_at(file, 0, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    return file;
}

static int set_hint(MPI_File file, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sync_on_close", value);
    int code = MPI_File_set_info(file, info);
    MPI_Info_free(&info);
    return code;
}

static void only_changes_are_synced(void)
{
    CHECK(closing_syncs(written(opened())));
    CHECK(!closing_syncs(written(open_scratch())));

    MPI_File file = opened();
    MPI_File_read_all(file, &(char){0}, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(!closing_syncs(file));
    MPI_File_set_size(file = opened(), 5);
    CHECK(closing_syncs(file));
    MPI_File_sync(file = written(opened()));
    CHECK(!closing_syncs(file));
    MPI_File_sync(file = written(opened()));
    CHECK(closing_syncs(written(file)));

    file = written(opened());
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_ERROR(set_hint(file, "never"), MPI_ERR_INFO_VALUE);
    CHECK_ERROR(set_hint(file, "false"), MPI_SUCCESS);
    CHECK(!closing_syncs(file));
}

static void a_failure_reaches_every_rank(void)
{
    MPI_File file = written(opened());
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    failure = rank == 0 ? EDQUOT : 0;
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_QUOTA);
    CHECK(file == MPI_FILE_NULL);
    failure = 0;
}

/* The file stays open, nobody waits for the write, and the last rank comes late. */
static void write_and_walk_away(MPI_Comm comm, const char *path, int *values)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(comm, path, MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    view_in_turns(file, 1, MPI_INT, "native");
    for (int i = 0; i < COUNT; i++)
        values[i] = i * ranks + rank;
    if (rank == ranks - 1)
        usleep(50000);
    MPI_File_iwrite_all(file, values, COUNT, MPI_INT, &request);
    MPI_Request_free(&request);
    syncs = 0;
}

static void check_own_part(int descriptor)
{
    int *values = calloc((size_t)ranks * COUNT, sizeof *values);
    CHECK(pread(descriptor, values, (size_t)ranks * COUNT * sizeof *values, 0) > 0);
    for (int i = rank; i < ranks * COUNT; i += ranks)
        CHECK_EQUAL(values[i], i);
    CHECK_EQUAL(syncs, 1);
    free(values);
    close(descriptor);
}

static void a_session_ends_with_a_file_open(int *values)
{
    MPI_Session session;
    MPI_Comm comm = open_session_world("files", MPI_ERRORS_ARE_FATAL, &session);
    write_and_walk_away(comm, "kept", values);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    check_own_part(open("kept", O_RDONLY));
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank > 0 || unlink("kept") == 0);
}

int main(void)
{
    static int values[COUNT];
    enter(MPI_THREAD_SINGLE);
    only_changes_are_synced();
    a_failure_reaches_every_rank();
    a_session_ends_with_a_file_open(values);

    write_and_walk_away(MPI_COMM_WORLD, "last", values);
    int descriptor = open("last", O_RDONLY);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank > 0 || unlink("last") == 0);
    leave();
    check_own_part(descriptor);
}
