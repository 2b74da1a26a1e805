/* ranks: 2 5 13 */
/* machines: 1+1+1+1 2+1+2+1 a4+b1+c5+a3 */
/* A broadcast, gather or scatter whose receivers have room for more than comes is wrong, but runs on other
 * MPIs. */
#include "check.h"
#include "machines.h"

enum { SENT = 6, ROOM = 10, LONG_ROOM = 5000, MOST_RANKS = 24, UNTOUCHED = -1 };

static int rank, size, got[2 * ROOM], numbers[MOST_RANKS * LONG_ROOM], row[MOST_RANKS * LONG_ROOM];

static void clear(void)
{
    for (size_t i = 0; i < sizeof got / sizeof *got; i++)
        got[i] = UNTOUCHED;
}

/* The rest of the room must be as it was. */
static void check_got(int stride)
{
    for (int i = 0; i < ROOM * stride; i++)
        CHECK_EQUAL(got[i], i % stride == 0 && i / stride < SENT ? i / stride : UNTOUCHED);
}

static void check_block(const int *block, int room, int sent, int first)
{
    for (int i = 0; i < room; i++)
        CHECK_EQUAL(block[i], i < sent ? first + i : UNTOUCHED);
}

/* Each rank has another room: exact, larger, or one scattered item that the data does not fill. */
static void broadcast(MPI_Comm comm, int root, bool is_root, int shift)
{
    MPI_Datatype scattered;
    MPI_Type_vector(ROOM, 1, 2, MPI_INT, &scattered);
    MPI_Type_commit(&scattered);
    int way = is_root ? 0 : (rank + shift) % 3;
    MPI_Request request;
    MPI_Bcast_init(is_root ? numbers : got, (int[]){SENT, ROOM, 1}[way], way == 2 ? scattered : MPI_INT, root,
                   comm, MPI_INFO_NULL, &request);
    for (int run = 0; run < 2; run++) {
        clear();
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (!is_root && root != MPI_PROC_NULL)
            check_got(way == 2 ? 2 : 1);
    }
    MPI_Request_free(&request);
    MPI_Type_free(&scattered);
}

/* It takes several pieces, which the levels of a large machine pass on as they come. */
static void long_broadcast(int root)
{
    int most = MOST_RANKS * LONG_ROOM, sent = most * 2 / 3,
        room = rank == root || rank % 3 == 1 ? sent : most;
    memset(row, UNTOUCHED, sizeof row);
    MPI_Bcast(rank == root ? numbers : row, room, MPI_INT, root, MPI_COMM_WORLD);
    check_block(row, most, rank == root ? 0 : sent, 0);
}

/* From nothing to all of the room, so that some blocks are small and others large. */
static int amount(int member, int shift, int room)
{
    return (int[]){room, SENT, room - 1, 0}[(member + shift) % 4];
}

/* `member` is this rank's number among the `members` that have a block, or -1. */
static void gather_and_scatter(MPI_Comm comm, int root, bool is_root, int member, int members, int shift)
{
    int room = shift % 2 ? ROOM : LONG_ROOM;
    memset(row, UNTOUCHED, (size_t)(members * room) * sizeof *row);
    MPI_Gather(numbers + rank, amount(member + 4, shift, room), MPI_INT, row, room, MPI_INT, root, comm);
    for (int sender = 0; is_root && sender < members; sender++)
        check_block(row + sender * room, room, amount(sender, shift, room), sender + size - members);

    int sent = shift % 4 < 2 ? SENT : room - 1, own_room = member % 3 ? room : sent;
    memset(row, UNTOUCHED, (size_t)room * sizeof *row);
    MPI_Scatter(numbers, sent, MPI_INT, row, own_room, MPI_INT, root, comm);
    if (member >= 0)
        check_block(row, room, sent, member * sent);
}

static void between_groups(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 0, &both);
    for (int shift = 0; shift < 4; shift++) {
        broadcast(both, rank == 0 ? MPI_ROOT : 0, rank == 0, shift);
        gather_and_scatter(both, rank == 0 ? MPI_ROOT : 0, rank == 0, rank - 1, size - 1, shift);
    }
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

/* Those whose data passes through a rank with too little room must not take the rest for all of it. */
static void truncation_never_passes_for_a_short_block(int narrow)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    clear();
    int code = MPI_Bcast(rank == 0 ? numbers : got, rank == narrow ? SENT - 1 : SENT, MPI_INT, 0, comm);
    if (rank == narrow)
        CHECK_ERROR(code, MPI_ERR_TRUNCATE);
    else if (rank > 0 && code == MPI_SUCCESS)
        check_got(1);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= MOST_RANKS);
    for (int i = 0; i < MOST_RANKS * LONG_ROOM; i++)
        numbers[i] = i;
    for (int root = 0; root < size; root++)
        for (int shift = 0; shift < 4; shift++) {
            broadcast(MPI_COMM_WORLD, root, rank == root, shift);
            gather_and_scatter(MPI_COMM_WORLD, root, rank == root, rank, size, shift);
        }
    for (int root = 0; root < size && !world_spans_machines(); root += 4)
        long_broadcast(root);
    between_groups();
    for (int narrow = 1; narrow < size; narrow++)
        truncation_never_passes_for_a_short_block(narrow);
    return MPI_Finalize();
}
