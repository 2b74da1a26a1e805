/* ranks: 3 */
/* machines: a1+b1+a1 */
/* This program's fstatfs says that files are on NFS, except at rank 1, whose machine serves them. Machines of
 * such a system write back whole cached pages, with stale copies of others' bytes, unless every writer locks
 * its pages. So its pwrite insists on that. */
#include "files.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

enum { COUNT = 600 * 1000, NFS = 0x6969 };

static int writes;
static bool refuses_locks;

/* These take the place of the C library's. */
int stand_in_fcntl(int descriptor, int command, ...) __asm__("fcntl");
int stand_in_fstatfs(int descriptor, struct statfs *system) __asm__("fstatfs");
ssize_t stand_in_pwrite(int descriptor, const void *memory, size_t bytes, off_t position) __asm__("pwrite");

int stand_in_fcntl(int descriptor, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (refuses_locks && command == F_OFD_SETLKW) {
        errno = ENOLCK;
        return -1;
    }
    return (int)syscall(SYS_fcntl, descriptor, command, argument);
}

int stand_in_fstatfs(int descriptor, struct statfs *system)
{
    int result = (int)syscall(SYS_fstatfs, descriptor, system);
    if (rank != 1)
        system->f_type = NFS;
    return result;
}

/* The kernel lists the locks of an open file as "lock: 1: OFDLCK ADVISORY WRITE -1 00:1f:53 0 4095". */
static bool is_locked(int descriptor, off_t position, size_t bytes)
{
    off_t offset_bits = getpagesize() - 1;
    char line[256];
    snprintf(line, sizeof line, "/proc/self/fdinfo/%d", descriptor);
    FILE *facts = fopen(line, "r");
    bool locked = false;
    while (fgets(line, sizeof line, facts)) {
        char *last = strrchr(line, ' ');
        if (strncmp(line, "lock:", 5) != 0)
            continue;
        *last = '\0';
        locked |= strtoll(strrchr(line, ' '), NULL, 10) <= (position & ~offset_bits) &&
                  strtoll(last + 1, NULL, 10) >= ((position + (off_t)bytes - 1) | offset_bits);
    }
    fclose(facts);
    return locked;
}

ssize_t stand_in_pwrite(int descriptor, const void *memory, size_t bytes, off_t position)
{
    writes++;
    if (world_spans_machines() && !is_locked(descriptor, position, bytes))
        FAIL("%zu bytes are written at %lld without a lock", bytes, (long long)position);
    return syscall(SYS_pwrite64, descriptor, memory, bytes, position);
}

static void check_file(MPI_File file, int count)
{
    static int values[COUNT];
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file);
    MPI_File_read_at_all(file, 0, values, count, MPI_INT, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(values[i], i * ranks + rank);
    if (rank == 0)
        CHECK_EQUAL(peek("scratch", values, (size_t)count * sizeof(int), 0), count * sizeof(int));
    for (int i = 0; i < count && rank == 0; i++)
        CHECK_EQUAL(values[i], i);
}

int main(void)
{
    static int values[COUNT];
    enter(MPI_THREAD_SINGLE);
    for (int i = 0; i < COUNT; i++)
        values[i] = i * ranks + rank;
    MPI_File file = open_scratch();
    view_in_turns(file, 1, MPI_INT, "native");

    MPI_File_write_at(file, 0, values, 100, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_EQUAL(writes, 100);
    check_file(file, 100);

    /* The ranks' pieces are joined before they are written. */
    MPI_File_write_at_all(file, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(writes < 200);
    check_file(file, COUNT);

    refuses_locks = true;
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    int expected = world_spans_machines() ? MPI_ERR_IO : MPI_SUCCESS;
    CHECK_ERROR(MPI_File_write_at(file, 0, values, 1, MPI_INT, MPI_STATUS_IGNORE), expected);
    CHECK_ERROR(MPI_File_write_at_all(file, 0, values, 100, MPI_INT, MPI_STATUS_IGNORE), expected);
    CHECK_ERROR(MPI_File_read_at_all(file, 0, values, 100, MPI_INT, MPI_STATUS_IGNORE), expected);
    MPI_File_close(&file);
    return leave();
}
