/* ranks: 1 4 */
/* What the standard calls ignored may be a variable that was never set. Neither a call nor a tool that
 * observes it may look at one, and a call that fails must get as far as its error. */
#include "check.h"

#define WORLD MPI_COMM_WORLD
#define NO_BUFFER ((void *)(uintptr_t)0x7e5700000)
#define NO_COMM ((MPI_Comm)(uintptr_t)0x7e570000)
#define NO_TYPE ((MPI_Datatype)(uintptr_t)0x7e570000)
#define NO_OPERATION ((MPI_Op)(uintptr_t)0x7e570000)

enum { MOST_RANKS = 4, NO_COUNT = -7 };

static const int ones[MOST_RANKS] = {1, 1, 1, 1}, steps[MOST_RANKS] = {0, 1, 2, 3};
static int rank, ranks;

/* The arguments of one side of a collective. */
typedef struct {
    void *buffer;
    int count;
    const int *counts, *places;
    MPI_Datatype type;
} side;

static side used(int *values)
{
    return (side){values, 1, ones, steps, MPI_INT};
}

static side ignored(void *buffer)
{
    return (side){buffer, NO_COUNT, NO_BUFFER, NO_BUFFER, NO_TYPE};
}

/* Each call adds its own step to a value on its way, so none can pass by doing nothing. */
static void gather_and_scatter(MPI_Comm comm, int root, bool is_root, bool is_member)
{
    int mine = 100 + rank, all[MOST_RANKS] = {100}, peers, is_inter;
    MPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &peers);
    side one = is_member ? used(&mine) : ignored(is_inter ? NO_BUFFER : MPI_IN_PLACE);
    side many = is_root ? used(all) : ignored(NO_BUFFER);
    MPI_Request request;

    MPI_Gather(one.buffer, one.count, one.type, many.buffer, many.count, many.type, root, comm);
    for (int i = 0; i < peers; i++)
        all[i]++;
    MPI_Iscatterv(many.buffer, many.counts, many.places, many.type, one.buffer, one.count, one.type, root,
                  comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    mine += 10;
    MPI_Igatherv(one.buffer, one.count, one.type, many.buffer, many.counts, many.places, many.type, root,
                 comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    mine = 0;
    MPI_Scatter_init(many.buffer, many.count, many.type, one.buffer, one.count, one.type, root, comm,
                     MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    CHECK_EQUAL(mine, is_member ? 111 + rank : 0);
}

static void in_place(void)
{
    int all[MOST_RANKS] = {0}, bytes[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
    for (int i = 0; i < MOST_RANKS; i++) {
        bytes[i] = i * (int)sizeof(int);
        types[i] = MPI_INT;
    }
    MPI_Request request;
    all[rank] = rank + 1;
    MPI_Allgather(MPI_IN_PLACE, NO_COUNT, NO_TYPE, all, 1, MPI_INT, WORLD);
    MPI_Iallgatherv(MPI_IN_PLACE, NO_COUNT, NO_TYPE, all, ones, steps, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Alltoall(MPI_IN_PLACE, NO_COUNT, NO_TYPE, all, 1, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NO_BUFFER, NO_BUFFER, NO_TYPE, all, ones, steps, MPI_INT, WORLD);
    MPI_Alltoallw(MPI_IN_PLACE, NO_BUFFER, NO_BUFFER, NO_BUFFER, all, ones, bytes, types, WORLD);
    for (int i = 0; i < ranks; i++)
        CHECK_EQUAL(all[i], rank + 1);
}

/* Rank 0 is the root, rank 2 stands by in its group, and the odd ranks are the other group. */
static void between_groups(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, rank < 2 ? WORLD : NO_COMM, 1 - rank % 2, 0, &both);
    int root = rank == 0 ? MPI_ROOT : rank == 2 ? MPI_PROC_NULL : 0, value = rank + 5, sum = 0;
    gather_and_scatter(both, root, rank == 0, rank % 2);

    side data = rank == 2 ? ignored(NO_BUFFER) : used(&value);
    MPI_Bcast(data.buffer, data.count, data.type, root, both);
    MPI_Reduce(rank % 2 ? &value : NO_BUFFER, rank == 0 ? &sum : NO_BUFFER, data.count, data.type,
               rank == 2 ? NO_OPERATION : MPI_SUM, root, both);
    CHECK_EQUAL(sum, rank == 0 ? 10 : 0);

    MPI_Comm_set_errhandler(both, MPI_ERRORS_RETURN);
    CHECK(MPI_Neighbor_alltoallv(NULL, NULL, NULL, MPI_INT, NULL, NULL, NULL, MPI_INT, both) != MPI_SUCCESS);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void with_nobody(void)
{
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Status status;
    MPI_Isend(NO_BUFFER, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Send_init(NO_BUFFER, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Start(&requests[1]);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(NO_BUFFER, 9, MPI_INT, &message, &requests[2]);
    MPI_Sendrecv_replace(NO_BUFFER, 9, MPI_INT, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK_EQUAL(status.MPI_SOURCE, MPI_PROC_NULL);
    for (int i = 0; i < 3; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[1]);
}

static void without_an_operation(void)
{
    int *word, seen[3] = {0}, next = (rank + 1) % ranks;
    MPI_Win window;
    MPI_Request request;
    MPI_Win_allocate(sizeof *word, sizeof *word, MPI_INFO_NULL, WORLD, &word, &window);
    *word = 7 + rank;
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, window);
    MPI_Get_accumulate(NO_BUFFER, NO_COUNT, NO_TYPE, &seen[0], 1, MPI_INT, next, 0, 1, MPI_INT, MPI_NO_OP,
                       window);
    MPI_Rget_accumulate(NULL, 0, MPI_DATATYPE_NULL, &seen[1], 1, MPI_INT, next, 0, 1, MPI_INT, MPI_NO_OP,
                        window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Fetch_and_op(NO_BUFFER, &seen[2], MPI_INT, next, 0, MPI_NO_OP, window);
    MPI_Put(NO_BUFFER, 9, MPI_INT, MPI_PROC_NULL, 0, 9, MPI_INT, window);
    MPI_Win_unlock_all(window);
    for (int i = 0; i < 3; i++)
        CHECK_EQUAL(seen[i], 7 + next);

    /* Outside an epoch, and with more bytes than a signed 64-bit number holds. */
    MPI_Datatype vast;
    MPI_Type_contiguous_c((MPI_Count)1 << 62, MPI_BYTE, &vast);
    MPI_Type_commit(&vast);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    CHECK(MPI_Put(seen, 3, vast, next, 0, 3, vast, window) != MPI_SUCCESS);
    MPI_Type_free(&vast);
    MPI_Win_free(&window);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    gather_and_scatter(WORLD, 0, rank == 0, rank != 0);
    in_place();
    if (ranks == MOST_RANKS)
        between_groups();
    with_nobody();
    without_an_operation();
    return MPI_Finalize();
}
