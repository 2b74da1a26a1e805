/* ranks: 1 2 5 */
/* machines: 2+2 */
/* Individual and shared pointers, ordered calls, appending and sequential files. */
#include "files.h"

enum { MOST_RANKS = 8, TURNS = 200 };

static void seeking_follows_the_view(void)
{
    MPI_File file = open_scratch();
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    view_in_turns(file, 2, MPI_INT, "native");
    /* Three rounds of turns, and one byte of rank 0's next int. */
    MPI_File_set_size(file, 3L * 2 * ranks * (long)sizeof(int) + 1);
    MPI_File_seek(file, 0, MPI_SEEK_END);
    CHECK_EQUAL(position_of(file), rank == 0 ? 7 : 6);
    MPI_File_seek(file, 5, MPI_SEEK_SET);
    MPI_File_seek(file, -2, MPI_SEEK_CUR);
    CHECK_ERROR(MPI_File_seek(file, -4, MPI_SEEK_CUR), MPI_ERR_ARG);
    CHECK_EQUAL(position_of(file), 3);

    MPI_File_set_view(file, 1, MPI_SHORT, MPI_SHORT, "native", MPI_INFO_NULL);
    CHECK_EQUAL(position_of(file), 0);
    MPI_File_seek_shared(file, -1, MPI_SEEK_END);
    MPI_File_seek_shared(file, -2, MPI_SEEK_CUR);
    CHECK_ERROR(MPI_File_seek_shared(file, -1, MPI_SEEK_SET), MPI_ERR_ARG);
    CHECK_EQUAL(shared_position_of(file), 12 * ranks - 3);
    MPI_File_close(&file);
}

static void shared_calls_never_collide(void)
{
    MPI_File file = open_scratch();
    MPI_Request request;
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    for (int value = rank * TURNS; value < (rank + 1) * TURNS; value += 2) {
        int next = value + 1;
        MPI_File_write_shared(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_iwrite_shared(file, &next, 1, MPI_INT, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK_EQUAL(shared_position_of(file), ranks * TURNS);
    CHECK_EQUAL(position_of(file), 0);

    int seen[MOST_RANKS * TURNS] = {0}, first, second;
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    for (int turn = 0; turn < TURNS; turn += 2) {
        MPI_File_iread_shared(file, &first, 1, MPI_INT, &request);
        MPI_File_read_shared(file, &second, 1, MPI_INT, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        seen[first]++;
        seen[second]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, seen, ranks * TURNS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < ranks * TURNS; i++)
        CHECK_EQUAL(seen[i], 1);
    MPI_File_close(&file);
}

/* The other ranks stay outside MPI until the last one's byte is in the file. */
static void the_shared_pointer_needs_no_help(void)
{
    char byte;
    MPI_File file = open_scratch();
    if (rank == ranks - 1)
        MPI_File_write_shared(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    while (peek("scratch", &byte, 1, 0) == 0)
        usleep(100);
    CHECK_EQUAL(shared_position_of(file), 1);
    MPI_File_close(&file);
}

/* Rank r writes r letters, so rank 0 writes none. */
static void ordered_calls_go_by_rank(void)
{
    char mine[MOST_RANKS], got[MOST_RANKS * MOST_RANKS] = "";
    int total = ranks * (ranks - 1) / 2;
    MPI_Status status;
    MPI_File file = open_scratch();
    memset(mine, 'a' + rank, sizeof mine);
    MPI_File_write_ordered(file, mine, rank, MPI_CHAR, &status);
    MPI_File_write_ordered_begin(file, mine, rank, MPI_CHAR);
    MPI_File_write_ordered_end(file, mine, &status);
    CHECK_EQUAL(count_of(&status, MPI_CHAR), rank);
    CHECK_EQUAL(shared_position_of(file), 2 * total);
    CHECK_EQUAL(peek("scratch", got, sizeof got, total), total);
    CHECK(memcmp(got, "bccdddeeee", (size_t)total) == 0);

    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    MPI_File_read_ordered(file, got, rank, MPI_CHAR, &status);
    MPI_File_read_ordered_begin(file, got + rank, rank, MPI_CHAR);
    MPI_File_read_ordered_end(file, got + rank, &status);
    for (int i = 0; i < 2 * rank; i++)
        CHECK_EQUAL(got[i], mine[0]);
    MPI_File_close(&file);
}

static void appending_starts_both_pointers_at_the_end(void)
{
    MPI_File file = open_scratch();
    MPI_File_set_size(file, 100);
    MPI_File appender = open_file("scratch", MPI_MODE_WRONLY | MPI_MODE_APPEND);
    CHECK_EQUAL(position_of(appender), 100);
    CHECK_EQUAL(shared_position_of(appender), 100);
    MPI_File_write_at(appender, rank, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_write_shared(appender, "y", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&appender);
    CHECK_EQUAL(size_of(file), 100 + ranks);
    MPI_File_close(&file);
}

static void sequential_files_have_only_the_shared_pointer(void)
{
    MPI_File file =
        open_file("tape", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_SEQUENTIAL | MPI_MODE_DELETE_ON_CLOSE);
    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_File_write(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_ERROR(MPI_File_seek_shared(file, 0, MPI_SEEK_SET), MPI_ERR_UNSUPPORTED_OPERATION);
    MPI_File_write_shared(file, "abc", 3, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    CHECK_EQUAL(shared_position_of(file), 0);
    MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);

    int value = -1;
    peek("tape", &value, sizeof value, 3L * ranks + rank * (long)sizeof value);
    CHECK_EQUAL(value, rank);
    MPI_File_close(&file);
}

/* Files pass their shared memory on, whether or not a collective call has used it, and in any order. */
static void a_new_file_inherits_nothing(void)
{
    enum { INTS = 64 };
    int values[INTS] = {0};
    MPI_File other = open_file("other", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE);
    for (int round = 0; round < 6; round++) {
        MPI_File file = open_scratch();
        CHECK_EQUAL(shared_position_of(file), 0);
        view_in_turns(file, 1, MPI_INT, "native");
        values[INTS - 1] = round;
        if (round % 3)
            MPI_File_write_at_all(file, 0, values, INTS, MPI_INT, MPI_STATUS_IGNORE);
        else
            MPI_File_write_at(file, 0, values, INTS, MPI_INT, MPI_STATUS_IGNORE);
        int last = -1;
        peek("scratch", &last, sizeof last, ((INTS - 1) * ranks + rank) * (long)sizeof last);
        CHECK_EQUAL(last, round);
        MPI_File_seek_shared(file, 5, MPI_SEEK_SET);
        MPI_File_close(&file);
        MPI_File_seek_shared(other, 1, MPI_SEEK_CUR);
    }
    CHECK_EQUAL(shared_position_of(other), 6);
    MPI_File_close(&other);
}

int main(void)
{
    enter(MPI_THREAD_SINGLE);
    seeking_follows_the_view();
    shared_calls_never_collide();
    if (!world_spans_machines())
        the_shared_pointer_needs_no_help();
    ordered_calls_go_by_rank();
    appending_starts_both_pointers_at_the_end();
    sequential_files_have_only_the_shared_pointer();
    a_new_file_inherits_nothing();
    return leave();
}
