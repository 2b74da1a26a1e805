/* ranks: 2 3 5 */
/* fabric: 3 */
#include "files.h"

#include <sys/syscall.h>

enum { COUNT = 400 * 1000, BATCH = 4, LARGE_PIECE = 128 << 10 };

static int values[BATCH][COUNT], back[BATCH][COUNT];

static int system_calls;

/* These take the place of the C library's. The kernel's own counts would include what a long wait reads. */
ssize_t stand_in_pread(int descriptor, void *memory, size_t bytes, off_t position) __asm__("pread");
ssize_t stand_in_pwrite(int descriptor, const void *memory, size_t bytes, off_t position) __asm__("pwrite");

ssize_t stand_in_pread(int descriptor, void *memory, size_t bytes, off_t position)
{
    system_calls++;
    return syscall(SYS_pread64, descriptor, memory, bytes, position);
}

ssize_t stand_in_pwrite(int descriptor, const void *memory, size_t bytes, off_t position)
{
    system_calls++;
    return syscall(SYS_pwrite64, descriptor, memory, bytes, position);
}

static void small_pieces_become_large_ones(void)
{
    MPI_File file = open_scratch();
    view_in_turns(file, 1, MPI_INT, "native");
    system_calls = 0;
    MPI_File_write_at_all(file, 0, values[0], COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, back[0], COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &system_calls, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    int most = 2 * (ranks * (int)sizeof values[0] / LARGE_PIECE + 1);
    if (system_calls < 2 || system_calls > most)
        FAIL("the ranks made %d reads and writes, expected 2 to %d", system_calls, most);
    CHECK(memcmp(back[0], values[0], sizeof back[0]) == 0);
    MPI_File_close(&file);
}

/* Each rank starts only after the one before it has started everything, and frees its type at once. */
static void starting_waits_for_nobody(void)
{
    MPI_Request requests[2 * BATCH];
    MPI_Datatype row;
    MPI_Type_contiguous(COUNT, MPI_INT, &row);
    MPI_Type_commit(&row);
    MPI_File file = open_scratch();
    view_in_turns(file, 100, MPI_INT, "native");
    MPI_Recv(NULL, 0, MPI_INT, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < BATCH; i++) {
        MPI_File_iwrite_all(file, values[i], 1, row, &requests[i]);
        MPI_File_iread_at_all(file, (MPI_Offset)i * COUNT, back[i], 1, row, &requests[BATCH + i]);
    }
    MPI_Type_free(&row);
    MPI_Send(NULL, 0, MPI_INT, rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD);

    MPI_Cancel(&requests[0]);
    for (int i = 2 * BATCH - 1; i >= 0; i--) {
        MPI_Status status;
        MPI_Wait(&requests[i], &status);
        CHECK_EQUAL(count_of(&status, MPI_INT), COUNT);
    }
    CHECK(memcmp(back, values, sizeof back) == 0);
    MPI_File_close(&file);
}

static void an_empty_view_takes_part(void)
{
    MPI_Datatype type;
    MPI_Status status;
    int count = rank == 0 ? 0 : 1000;
    MPI_Type_vector(count, 1, ranks, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_File file = open_scratch();
    MPI_File_set_view(file, rank * (long)sizeof(int), MPI_INT, type, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, values[0], count, MPI_INT, &status);
    CHECK_EQUAL(count_of(&status, MPI_INT), count);
    MPI_File_read_at_all(file, 0, back[0], 1000, MPI_INT, &status);
    CHECK_EQUAL(count_of(&status, MPI_INT), count);
    CHECK(memcmp(back[0], values[0], (size_t)count * sizeof(int)) == 0);

    /* Data with nowhere to go is an error on its own rank, and holds up no other. */
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_File_write_at_all(file, 0, values[0], 1000, MPI_INT, &status),
                rank == 0 ? MPI_ERR_IO : MPI_SUCCESS);
    MPI_File_close(&file);
    MPI_Type_free(&type);
}

static void pieces_may_lie_far_apart(void)
{
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_INT, 0, 1L << 33, &type);
    MPI_Type_commit(&type);
    MPI_File file = open_scratch();
    MPI_File_set_view(file, rank * (long)sizeof(int), MPI_INT, type, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, values[1], 50, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, back[0], 50, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(memcmp(back[0], values[1], 50 * sizeof(int)) == 0);
    MPI_File_close(&file);
    MPI_Type_free(&type);
}

static void split_calls_come_in_pairs(void)
{
    MPI_File file = open_scratch();
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_File_write_all_end(file, values, MPI_STATUS_IGNORE), MPI_ERR_IO);
    CHECK_ERROR(MPI_File_write_all_begin(file, values, 1, MPI_INT), MPI_SUCCESS);
    CHECK_ERROR(MPI_File_write_all_begin(file, values, 1, MPI_INT), MPI_ERR_IO);
    CHECK_ERROR(MPI_File_close(&file), MPI_ERR_IO);
    CHECK_ERROR(MPI_File_write_all_end(file, values, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_ERROR(MPI_File_close(&file), MPI_SUCCESS);
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    for (int i = 0; i < BATCH * COUNT; i++)
        values[i / COUNT][i % COUNT] = i * ranks + rank;
    small_pieces_become_large_ones();
    starting_waits_for_nobody();
    an_empty_view_takes_part();
    pieces_may_lie_far_apart();
    split_calls_come_in_pairs();
    return leave();
}
