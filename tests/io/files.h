/* What the tests of files share: a directory of their own, which must end up empty. */
#pragma once

#include "machines.h"

#include <fcntl.h>
#include <limits.h>

static int rank, ranks;
static char directory[PATH_MAX];

/* Starts MPI, and moves all ranks into a new directory. */
static inline void enter(int thread_level)
{
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);

    const char *parent = getenv("TMPDIR");
    snprintf(directory, sizeof directory, "%s/dunlin-test-XXXXXX", parent ? parent : "/tmp");
    CHECK(rank > 0 || mkdtemp(directory));
    MPI_Bcast(directory, sizeof directory, MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(chdir(directory), 0);
}

static inline int leave(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank > 0 || rmdir(directory) == 0);
    return MPI_Finalize();
}

static inline MPI_File open_file(const char *path, int mode)
{
    MPI_File file;
    CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, path, mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    return file;
}

static inline MPI_File open_scratch(void)
{
    return open_file("scratch", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE);
}

/* Rank r sees the blocks r, r + ranks, and so on, of `length` items each. */
static inline void view_in_turns(MPI_File file, int length, MPI_Datatype type, const char *representation)
{
    MPI_Datatype filetype;
    MPI_Type_create_subarray(1, (int[]){length * ranks}, &length, (int[]){length * rank}, MPI_ORDER_C, type,
                             &filetype);
    MPI_Type_commit(&filetype);
    CHECK_ERROR(MPI_File_set_view(file, 0, type, filetype, representation, MPI_INFO_NULL), MPI_SUCCESS);
    MPI_Type_free(&filetype);
}

/* Reads a file without MPI, and gives the bytes that it got. */
static inline long peek(const char *path, void *bytes, size_t room, off_t position)
{
    int descriptor = open(path, O_RDONLY);
    CHECK(descriptor >= 0);
    long got = pread(descriptor, bytes, room, position);
    close(descriptor);
    return got;
}

static inline MPI_Count count_of(const MPI_Status *status, MPI_Datatype type)
{
    MPI_Count count;
    MPI_Get_count_c(status, type, &count);
    return count;
}

static inline MPI_Offset size_of(MPI_File file)
{
    MPI_Offset size;
    MPI_File_get_size(file, &size);
    return size;
}

static inline MPI_Offset position_of(MPI_File file)
{
    MPI_Offset position;
    MPI_File_get_position(file, &position);
    return position;
}

/* Collective, so that no rank moves the pointer while another looks. */
static inline MPI_Offset shared_position_of(MPI_File file)
{
    MPI_Offset position;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_get_position_shared(file, &position);
    MPI_Barrier(MPI_COMM_WORLD);
    return position;
}
