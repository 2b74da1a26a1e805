/* ranks: 2 5 */
/* machines: 1+1+1+1 2+1+2+1 */
/* A broadcast, gather or scatter whose receivers have room for more than comes is wrong, but runs on other
 * MPIs. */
#include "check.h"

enum { SENT = 6, ROOM = 10, MOST_RANKS = 8, UNTOUCHED = -1 };

static int rank, size, got[MOST_RANKS * 2 * ROOM], numbers[MOST_RANKS * SENT];

static void clear(void)
{
    for (size_t i = 0; i < sizeof got / sizeof *got; i++)
        got[i] = UNTOUCHED;
}

/* The rest of the room must be as it was. */
static void check_block(const int *block, int stride, int first)
{
    for (int i = 0; i < ROOM * stride; i++)
        CHECK_EQUAL(block[i], i % stride == 0 && i / stride < SENT ? first + i / stride : UNTOUCHED);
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
            check_block(got, way == 2 ? 2 : 1, 0);
    }
    MPI_Request_free(&request);
    MPI_Type_free(&scattered);
}

static void broadcast_between_groups(void)
{
    MPI_Comm half, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 0, &both);
    for (int shift = 0; shift < 3; shift++)
        broadcast(both, rank == 0 ? MPI_ROOT : 0, rank == 0, shift);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
}

static void gather(int root)
{
    clear();
    MPI_Gather(numbers + rank * SENT, SENT, MPI_INT, got, ROOM, MPI_INT, root, MPI_COMM_WORLD);
    for (int sender = 0; rank == root && sender < size; sender++)
        check_block(got + sender * ROOM, 1, sender * SENT);
}

static void scatter(int root)
{
    clear();
    MPI_Scatter(numbers, SENT, MPI_INT, got, ROOM, MPI_INT, root, MPI_COMM_WORLD);
    check_block(got, 1, rank * SENT);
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
        check_block(got, 1, 0);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < MOST_RANKS * SENT; i++)
        numbers[i] = i;
    for (int root = 0; root < size; root++) {
        for (int shift = 0; shift < 3; shift++)
            broadcast(MPI_COMM_WORLD, root, rank == root, shift);
        gather(root);
        scatter(root);
    }
    broadcast_between_groups();
    for (int narrow = 1; narrow < size; narrow++)
        truncation_never_passes_for_a_short_block(narrow);
    return MPI_Finalize();
}
