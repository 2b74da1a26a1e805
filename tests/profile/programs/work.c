/* "late": rank 1 keeps the others waiting. "kinds": one transfer of each kind. A number: that many tiny
 * calls. */
#include <sys/resource.h>

#include "check.h"

#define WORLD MPI_COMM_WORLD

static int rank, size;
static char bytes[1 << 20];

static void be_late(void)
{
    MPI_Request request;
    /* A rank that was slow to start must not miss the delay. */
    for (int others = size - 1; rank == 1 && others > 0; others--)
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
    if (rank != 1)
        MPI_Ssend(NULL, 0, MPI_BYTE, 1, 1, WORLD);
    for (int round = 0; round < 3; round++) {
        if (rank == 1)
            usleep(200000);
        for (int other = 0; round < 2 && rank == 1 && other < size; other++)
            MPI_Send(bytes, 1000, MPI_BYTE, other == 1 ? MPI_PROC_NULL : other, 0, WORLD);
        if (round == 0 && rank != 1)
            MPI_Recv(bytes, 1000, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE); /* the first wait */
        if (round == 1 && rank != 1) {
            MPI_Irecv(bytes, 1000, MPI_BYTE, 1, 0, WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
    MPI_Barrier(WORLD);
}

/* In a communicator whose ranks are the world's, backwards. */
static void use_each_kind(void)
{
    MPI_Comm backwards;
    MPI_Request request;
    MPI_Win window;
    char *memory;
    int counts[] = {3, 4}, places[] = {0, 3};
    MPI_Comm_split(WORLD, 0, -rank, &backwards);
    MPI_Win_allocate(4096, 1, MPI_INFO_NULL, backwards, &memory, &window);
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Put(bytes, 100, MPI_BYTE, 0, 0, 100, MPI_BYTE, window);
        MPI_Get(bytes + 100, 2000, MPI_BYTE, 0, 100, 2000, MPI_BYTE, window);
        MPI_Get_accumulate(NULL, 0, MPI_BYTE, bytes + 2100, 300, MPI_BYTE, 0, 2100, 300, MPI_BYTE, MPI_NO_OP,
                           window);
        MPI_Send_init(bytes + 4096, 2500, MPI_INT, 0, 0, backwards, &request);
    } else {
        MPI_Recv_init(bytes, 2500, MPI_INT, 1, 0, backwards, &request);
    }
    MPI_Win_fence(0, window);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Allreduce(MPI_IN_PLACE, bytes, 5, MPI_INT, MPI_BOR, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, bytes, counts, places, MPI_BYTE, WORLD);
    MPI_Request_free(&request);
    MPI_Win_free(&window);
    MPI_Comm_free(&backwards);
}

static long repeat(long calls)
{
    struct rusage usage;
    while (calls-- > 0)
        MPI_Send(bytes, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    CHECK_EQUAL(chdir("/"), 0);
    if (strcmp(argv[1], "late") == 0) {
        be_late();
    } else if (strcmp(argv[1], "kinds") == 0) {
        use_each_kind();
    } else {
        long early = repeat(atol(argv[1]) / 4);
        CHECK(repeat(atol(argv[1]) / 4 * 3) - early < 1024);
    }
    return MPI_Finalize();
}
