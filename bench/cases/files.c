/* Files, in the working directory. In a step every rank writes AMOUNT bytes, and reads them back. */
#include "harness.h"

static MPI_File open_file(void)
{
    MPI_File file;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(WORLD, "data", mode, MPI_INFO_NULL, &file);
    return file;
}

/* The ranks' runs of `length` words take turns in the file. */
static MPI_File open_interleaved(int length)
{
    MPI_File file = open_file();
    MPI_Datatype runs;
    MPI_Type_vector((words + length - 1) / length, length, length * size, MPI_DOUBLE, &runs);
    MPI_Type_commit(&runs);
    MPI_File_set_view(file, sizeof(double) * rank * length, MPI_DOUBLE, runs, "native", MPI_INFO_NULL);
    MPI_Type_free(&runs);
    return file;
}

static void time_independent(MPI_File file)
{
    while (timing()) {
        fill(out, step + rank);
        MPI_File_write_at(file, 0, out, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        MPI_File_read_at(file, 0, in, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + rank));
    }
    MPI_File_close(&file);
}

CASE(file_contiguous)
{
    time_independent(open_interleaved(words));
}

CASE(file_strided)
{
    time_independent(open_interleaved(8));
}

CASE(file_strided_all)
{
    MPI_File file = open_interleaved(8);
    while (timing()) {
        fill(out, step + rank);
        MPI_File_write_at_all(file, 0, out, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        MPI_File_read_at_all(file, 0, in, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + rank));
    }
    MPI_File_close(&file);
}

/* ---- The shared file pointer ---- */

static void rewind_together(MPI_File file)
{
    MPI_Barrier(WORLD);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
}

/* A rank may get any other's record, so all write the same. */
CASE(file_shared)
{
    MPI_File file = open_file();
    while (timing()) {
        fill(out, step);
        rewind_together(file);
        MPI_File_write_shared(file, out, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        rewind_together(file);
        MPI_File_read_shared(file, in, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step));
    }
    MPI_File_close(&file);
}

CASE(file_ordered)
{
    MPI_File file = open_file();
    while (timing()) {
        fill(out, step + rank);
        rewind_together(file);
        MPI_File_write_ordered(file, out, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        rewind_together(file);
        MPI_File_read_ordered(file, in, words, MPI_DOUBLE, MPI_STATUS_IGNORE);
        REQUIRE(holds(in, step + rank));
    }
    MPI_File_close(&file);
}

/* A file is only created, closed and deleted. */
CASE(file_open)
{
    while (timing()) {
        MPI_File file = open_file();
        MPI_File_close(&file);
        MPI_Barrier(WORLD);
    }
}
