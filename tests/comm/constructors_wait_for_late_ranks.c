/* ranks: 4 */
/* machines: 2+2 */
#include "late.h"
#include "members.h"

#define WORLD MPI_COMM_WORLD

static int rank, size, late_rank;

#define CHECK_HOLDS(call)                            \
    do {                                             \
        MPI_Comm made = MPI_COMM_NULL;               \
        int64_t entered = arrive(rank == late_rank); \
        call;                                        \
        check_all_had_entered(#call, entered);       \
        if (made != MPI_COMM_NULL)                   \
            MPI_Comm_free(&made);                    \
    } while (0)

static void duplicate_and_wait(MPI_Comm *made)
{
    MPI_Request request;
    MPI_Comm_idup(WORLD, made, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void check_groups(void)
{
    MPI_Group all, even = alternate_ranks(0);
    MPI_Comm_group(WORLD, &all);
    CHECK_HOLDS(MPI_Comm_dup(WORLD, &made));
    CHECK_HOLDS(MPI_Comm_dup_with_info(WORLD, MPI_INFO_NULL, &made));
    CHECK_HOLDS(duplicate_and_wait(&made));
    CHECK_HOLDS(MPI_Comm_create(WORLD, even, &made));
    CHECK_HOLDS(MPI_Comm_create_group(WORLD, all, 0, &made));
    CHECK_HOLDS(MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made));
    CHECK_HOLDS(MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &made));
    CHECK_HOLDS(MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &made));
    MPI_Group_free(&all);
    MPI_Group_free(&even);
}

static void check_intercommunicators(void)
{
    MPI_Comm half, inter;
    MPI_Group ours = alternate_ranks(rank % 2), theirs = alternate_ranks(1 - rank % 2);
    int ranks[MOST_RANKS];
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &inter);
    CHECK_HOLDS(MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &made));
    CHECK_HOLDS(MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, "halves", MPI_INFO_NULL,
                                                 MPI_ERRORS_ARE_FATAL, &made));
    CHECK_HOLDS(MPI_Intercomm_merge(inter, rank % 2, &made));
    CHECK_HOLDS(MPI_Comm_dup(inter, &made));
    CHECK_HOLDS(MPI_Comm_create(inter, ours, &made));
    CHECK_HOLDS(MPI_Allgather(&rank, 1, MPI_INT, ranks, 1, MPI_INT, inter));
    CHECK_HOLDS(MPI_Comm_disconnect(&inter));
    MPI_Comm_free(&half);
    MPI_Group_free(&ours);
    MPI_Group_free(&theirs);
}

static void check_topologies(void)
{
    MPI_Comm grid;
    int none[MOST_RANKS] = {0};
    MPI_Cart_create(WORLD, 2, (int[]){2, size / 2}, none, 0, &grid);
    CHECK_HOLDS(MPI_Cart_create(WORLD, 1, (int[]){1}, none, 0, &made));
    CHECK_HOLDS(MPI_Cart_sub(grid, (int[]){0, 1}, &made));
    CHECK_HOLDS(MPI_Graph_create(WORLD, size, none, none, 0, &made));
    CHECK_HOLDS(MPI_Dist_graph_create(WORLD, 0, none, none, none, none, MPI_INFO_NULL, 0, &made));
    CHECK_HOLDS(MPI_Dist_graph_create_adjacent(WORLD, 0, none, none, 0, none, none, MPI_INFO_NULL, 0, &made));
    MPI_Comm_free(&grid);
}

static void check_windows(void)
{
    MPI_Win window;
    CHECK_HOLDS(MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window));
    CHECK_HOLDS(MPI_Win_set_info(window, MPI_INFO_ENV));
    CHECK_HOLDS(MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED, window));
    CHECK_HOLDS(MPI_Win_free(&window));
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(WORLD);
    size = size_of(WORLD);
    for (late_rank = 0; late_rank < size; late_rank += size - 1) {
        check_groups();
        check_intercommunicators();
        check_topologies();
        check_windows();
    }
    return MPI_Finalize();
}
