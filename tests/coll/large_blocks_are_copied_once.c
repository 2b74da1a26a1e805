/* ranks: 3 */
/* fabric: none */
/* Collectives whose blocks go as messages, once the ranks have agreed on that. Ranks that share cores never
 * do. An argument says that each seems to have one, which test_hierarchies.py sees to. */
#include "forms.h"
#include "huge_pages.h"
#include "single_copy.h"

#define WORLD MPI_COMM_WORLD

static int rank, size, block;
static char *out, *in;

static int seed_of(int time, int from, int to)
{
    return (time * size + from) * size + to;
}

static void fill_blocks(char *blocks, int time)
{
    for (int to = 0; to < size; to++)
        fill(blocks + (size_t)to * block, block, seed_of(time, rank, to));
}

static void check_blocks(int time)
{
    for (int from = 0; from < size; from++)
        check_filled(in + (size_t)from * block, block, seed_of(time, from, rank));
}

static void alltoalls(int times)
{
    for (int time = 0; time < times; time++) {
        fill_blocks(out, time);
        CHECK_EQUAL(RUN(time % FORMS, Alltoall, Ialltoall, out, block, MPI_BYTE, in, block, MPI_BYTE, WORLD),
                    MPI_SUCCESS);
        check_blocks(time);
    }
}

static void a_persistent_alltoall_runs_again(void)
{
    MPI_Request request;
    MPI_Alltoall_init(out, block, MPI_BYTE, in, block, MPI_BYTE, WORLD, MPI_INFO_NULL, &request);
    for (int time = 0; time < 3; time++) {
        fill_blocks(out, time);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        check_blocks(time);
    }
    MPI_Request_free(&request);
}

/* Its items are the two halves of a block, of which the second lies first. */
static void one_rank_has_a_type_with_gaps(void)
{
    MPI_Datatype swapped;
    MPI_Type_create_indexed_block(2, block / 2, (int[]){block / 2, 0}, MPI_BYTE, &swapped);
    MPI_Type_commit(&swapped);
    fill_blocks(out, 0);
    for (int to = 0; to < size && rank == 0; to++) {
        const char *bytes = noise_for(seed_of(0, rank, to));
        memcpy(out + (size_t)to * block, bytes + block / 2, block / 2);
        memcpy(out + (size_t)to * block + block / 2, bytes, block / 2);
    }
    CHECK_EQUAL(
        MPI_Alltoall(out, rank == 0 ? 1 : block, rank == 0 ? swapped : MPI_BYTE, in, block, MPI_BYTE, WORLD),
        MPI_SUCCESS);
    check_blocks(0);
    MPI_Type_free(&swapped);
}

static void an_alltoall_in_place(void)
{
    fill_blocks(in, 0);
    CHECK_EQUAL(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, in, block, MPI_BYTE, WORLD), MPI_SUCCESS);
    check_blocks(0);
}

static void sizes_that_differ_are_an_error(int odd_size)
{
    int count = rank == 0 ? odd_size : block;
    CHECK_ERROR(MPI_Alltoall(out, count, MPI_BYTE, in, count, MPI_BYTE, WORLD),
                rank == 0 ? MPI_ERR_TRUNCATE : MPI_ERR_COUNT);
}

static void broadcasts(int times)
{
    for (int time = 0; time < times; time++) {
        if (rank == time % size)
            fill(in, block, time);
        CHECK_EQUAL(RUN(time % FORMS, Bcast, Ibcast, in, block, MPI_BYTE, time % size, WORLD), MPI_SUCCESS);
        check_filled(in, block, time);
    }
}

static void a_broadcast_meets_other_room(int room)
{
    if (rank == 0)
        fill(in, block, room);
    else
        memset(in, 0, block + 8);
    CHECK_ERROR(MPI_Bcast(in, rank == 0 ? block : room, MPI_BYTE, 0, WORLD),
                rank != 0 && room < block ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    int arrived = room < block ? room : block;
    check_filled(in, arrived, room);
    if (rank != 0)
        CHECK(memcmp(in + arrived, (char[8]){0}, 8) == 0);
}

int main(int count, char **words)
{
    (void)words;
    bool has_cores = count > 1;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    bool is_wide = size >= 6;
    block = is_wide ? 130 << 10 : 640 << 10;
    out = new_frame(HUGE_PAGE);
    in = new_frame(HUGE_PAGE);
    bool may_copy_once = ranks_reach_each_other() && has_cores;

    /* Two ranks broadcast by messages once their buffers are huge. Here other messages make them so. */
    bool is_huge_pair = size == 2 && huge_pages_come_on_request();
    if (is_huge_pair)
        use_again_and_again(in, HUGE_PAGE);
    direct_bytes();
    alltoalls(ENOUGH_FOR_A_TRIAL);
    if (may_copy_once && is_wide)
        CHECK(direct_bytes() >= 4LL * size * (size - 1) * block);
    a_persistent_alltoall_runs_again();
    one_rank_has_a_type_with_gaps();
    an_alltoall_in_place();
    sizes_that_differ_are_an_error(8);
    sizes_that_differ_are_an_error(block - 8);
    alltoalls(1);

    direct_bytes();
    broadcasts(2 * ENOUGH_FOR_A_TRIAL);
    if (may_copy_once && is_huge_pair)
        CHECK(direct_bytes() >= 8LL * block);
    a_broadcast_meets_other_room(block + 8);
    a_broadcast_meets_other_room(block - 8);
    a_broadcast_meets_other_room(8);
    broadcasts(1);
    return MPI_Finalize();
}
