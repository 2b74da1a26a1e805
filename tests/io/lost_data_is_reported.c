/* ranks: 1 4 */
/* Each failure has its class, and its message has the path and the system's reason. */
#include "files.h"

#include <errno.h>
#include <signal.h>
#include <sys/fsuid.h>
#include <sys/resource.h>

enum { BYTES = 2 << 20, PIECE = 64 };

static char data[BYTES];

static void check_failure(int code, int class, const char *path, int reason)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    CHECK_ERROR(code, class);
    if (!strstr(text, path) || !strstr(text, strerror(reason)))
        FAIL("\"%s\" lacks \"%s\" or \"%s\"", text, path, strerror(reason));
}

static void missing_files(void)
{
    MPI_File file;
    check_failure(
        MPI_File_open(MPI_COMM_WORLD, "no/such", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file),
        MPI_ERR_NO_SUCH_FILE, "no/such", ENOENT);
    check_failure(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, "absent", ENOENT);

    /* Only the last rank misses it. */
    MPI_File present = open_scratch();
    const char *path = rank == ranks - 1 ? "absent" : "scratch";
    check_failure(MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDWR, MPI_INFO_NULL, &file),
                  MPI_ERR_NO_SUCH_FILE, "absent", ENOENT);
    MPI_File_close(&present);
}

static void denied_permission(void)
{
    MPI_File file;
    if (rank == 0)
        close(creat("private", 0));
    MPI_Barrier(MPI_COMM_WORLD);
    /* Root may open anything, so it visits the file system as nobody for a moment. */
    setfsuid(65534);
    bool denied = open("private", O_RDONLY) < 0;
    int code = MPI_File_open(MPI_COMM_SELF, "private", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    setfsuid(geteuid());
    if (denied)
        check_failure(code, MPI_ERR_ACCESS, "private", EACCES);
    else
        MPI_File_close(&file);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank > 0 || unlink("private") == 0);
}

static void full_disk(void)
{
    MPI_Status status;
    MPI_Request request;
    MPI_File file = open_file("/dev/full", MPI_MODE_WRONLY);
    view_in_turns(file, PIECE, MPI_CHAR, "native");
    check_failure(MPI_File_write(file, data, BYTES, MPI_CHAR, &status), MPI_ERR_NO_SPACE, "/dev/full",
                  ENOSPC);
    check_failure(MPI_File_write_all(file, data, BYTES, MPI_CHAR, &status), MPI_ERR_NO_SPACE, "/dev/full",
                  ENOSPC);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), 0);
    check_failure(MPI_File_write_ordered(file, data, 1, MPI_CHAR, &status), MPI_ERR_NO_SPACE, "/dev/full",
                  ENOSPC);
    MPI_File_iwrite(file, data, BYTES, MPI_CHAR, &request);
    check_failure(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE, "/dev/full", ENOSPC);
    MPI_File_iwrite_all(file, data, BYTES, MPI_CHAR, &request);
    check_failure(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE, "/dev/full", ENOSPC);
    MPI_File_write_all_begin(file, data, BYTES, MPI_CHAR);
    check_failure(MPI_File_write_all_end(file, data, &status), MPI_ERR_NO_SPACE, "/dev/full", ENOSPC);
    MPI_File_close(&file);
}

/* A limit on the size of files cuts a write short inside rank 0's piece. */
static void short_write(void)
{
    enum { WHOLE = 1500 * PIECE, PART = 10 };
    MPI_Status status;
    MPI_File file = open_scratch();
    view_in_turns(file, PIECE, MPI_CHAR, "native");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)ranks * WHOLE + PART, usual.rlim_max});

    check_failure(MPI_File_write_at_all(file, 0, data, BYTES, MPI_CHAR, &status), MPI_ERR_IO, "scratch",
                  EFBIG);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), rank == 0 ? WHOLE + PART : WHOLE);
    check_failure(MPI_File_write_at(file, 0, data, BYTES, MPI_CHAR, &status), MPI_ERR_IO, "scratch", EFBIG);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), rank == 0 ? WHOLE + PART : WHOLE);
    check_failure(MPI_File_set_size(file, BYTES), MPI_ERR_IO, "scratch", EFBIG);
    check_failure(MPI_File_preallocate(file, BYTES), MPI_ERR_IO, "scratch", EFBIG);

    /* The failure is not held against later calls. */
    setrlimit(RLIMIT_FSIZE, &usual);
    CHECK_ERROR(MPI_File_write_at_all(file, 0, data, BYTES, MPI_CHAR, &status), MPI_SUCCESS);
    CHECK_ERROR(MPI_File_sync(file), MPI_SUCCESS);
    CHECK_EQUAL(size_of(file), (long)ranks * BYTES);

    CHECK(rank > 0 || unlink("scratch") == 0);
    check_failure(MPI_File_close(&file), MPI_ERR_NO_SUCH_FILE, "scratch", ENOENT);
    CHECK(file == MPI_FILE_NULL);
}

static void no_descriptor_left_on_one_rank(void)
{
    MPI_File file;
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    if (rank == ranks - 1)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    int code = MPI_File_open(MPI_COMM_WORLD, "/dev/null", MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    setrlimit(RLIMIT_NOFILE, &usual);
    check_failure(code, MPI_ERR_IO, "/dev/null", EMFILE);
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    missing_files();
    denied_permission();
    full_disk();
    short_write();
    no_descriptor_left_on_one_rank();
    return leave();
}
