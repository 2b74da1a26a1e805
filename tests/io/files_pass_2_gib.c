/* ranks: 2 */
/* labels: large */
/* More than 2^31 elements in one call, which is also more than the kernel moves at once. */
#include "files.h"

#include <sys/statvfs.h>

enum { STEP = 4093, PIECE = 16384 };

static const MPI_Count count = (1L << 31) + PIECE;

static char mark_at(MPI_Count i)
{
    return (char)(1 + i / STEP % 100);
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    struct statvfs disk;
    statvfs(".", &disk);
    int fits = disk.f_bavail * disk.f_frsize > (3UL << 30);
    MPI_Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (!fits) {
        leave();
        return TEST_SKIPPED;
    }

    MPI_Count mine = rank == 0 ? count : 0;
    char *data = calloc((size_t)mine + 1, 1);
    for (MPI_Count i = 0; i < mine; i += STEP)
        data[i] = mark_at(i);

    MPI_Status status;
    MPI_File file = open_scratch();
    MPI_File_write_at_c(file, 0, data, mine, MPI_CHAR, &status);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), mine);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(size_of(file), count);

    for (MPI_Count i = 0; i < mine; i += STEP)
        data[i] = 0;
    MPI_File_read_c(file, data, mine, MPI_CHAR, &status);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), mine);
    CHECK_EQUAL(position_of(file), mine);
    for (MPI_Count i = 0; i < mine; i += STEP)
        CHECK_EQUAL(data[i], mark_at(i));

    /* Now through the ring: rank 1 has one byte before each of rank 0's pieces. */
    MPI_Datatype blocks, filetype;
    MPI_Type_contiguous(rank == 0 ? PIECE : 1, MPI_CHAR, &blocks);
    MPI_Type_create_resized(blocks, 0, PIECE + 1, &filetype);
    MPI_Type_commit(&filetype);
    MPI_File_set_view(file, rank == 0 ? 1 : 0, MPI_CHAR, filetype, "native", MPI_INFO_NULL);
    if (rank == 1) {
        mine = count / PIECE;
        data = realloc(data, (size_t)mine);
        for (MPI_Count i = 0; i < mine; i++)
            data[i] = mark_at(i);
    }
    MPI_File_write_at_all_c(file, 0, data, mine, MPI_CHAR, &status);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), mine);
    for (MPI_Count i = 0; i < mine; i += STEP)
        data[i] = 0;
    MPI_File_read_at_all_c(file, 0, data, mine, MPI_CHAR, &status);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), mine);
    for (MPI_Count i = 0; i < mine; i += STEP)
        CHECK_EQUAL(data[i], mark_at(i));

    char byte;
    MPI_Offset position;
    MPI_Count last = (mine - 1) / STEP * STEP;
    MPI_File_get_byte_offset(file, last, &position);
    CHECK_EQUAL(position, rank == 0 ? 1 + last + last / PIECE : last * (PIECE + 1));
    peek("scratch", &byte, 1, position);
    CHECK_EQUAL(byte, mark_at(last));

    MPI_File_close(&file);
    MPI_Type_free(&blocks);
    MPI_Type_free(&filetype);
    free(data);
    return leave();
}
