/* ranks: 2 */
/* labels: threads */
/* The requests, unexpected messages and tables of a burst are freed once a rank is idle, and the handles of
 * those requests serve again. */
#include "check.h"
#include "heap.h"

enum { MESSAGES = 10000, ALLOWANCE = 256 << 10, MOST_RESTS = 10 };

/* Synchronous sends each keep a request at the sender, and an offer at the receiver. */
static void burst(MPI_Comm comm)
{
    static MPI_Request requests[MESSAGES];
    static int numbers[MESSAGES];
    int rank;
    MPI_Comm_rank(comm, &rank);
    for (int tag = 0; tag < MESSAGES; tag++) {
        numbers[tag] = tag;
        MPI_Issend(&numbers[tag], 1, MPI_INT, !rank, tag, comm, &requests[tag]);
    }
    for (int tag = MESSAGES, number; tag-- > 0;) {
        MPI_Recv(&number, 1, MPI_INT, !rank, tag, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(number, tag);
    }
    MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
}

static void make_and_free_requests(MPI_Comm comm)
{
    static MPI_Request requests[MESSAGES];
    for (int tag = 0; tag < MESSAGES; tag++)
        MPI_Send_init(NULL, 0, MPI_INT, 0, tag, comm, &requests[tag]);
    for (int tag = 0; tag < MESSAGES; tag++)
        MPI_Request_free(&requests[tag]);
}

/* A request that is in flight meanwhile must stay as it is. */
static void await_heap_of(size_t most, void work(MPI_Comm), MPI_Comm comm)
{
    int rank, number = -1, is_over = true;
    MPI_Request pending;
    MPI_Comm_rank(comm, &rank);
    MPI_Irecv(&number, 1, MPI_INT, !rank, MESSAGES, comm, &pending);
    work(comm);
    for (int rests = 0; is_over; rests++) {
        if (rests == MOST_RESTS)
            FAIL("the heap has %zu bytes, expected at most %zu", heap_in_use(), most);
        rest();
        is_over = heap_in_use() > most;
        MPI_Allreduce(MPI_IN_PLACE, &is_over, 1, MPI_INT, MPI_LOR, comm);
    }
    MPI_Send(&rank, 1, MPI_INT, !rank, MESSAGES, comm);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    CHECK_EQUAL(number, !rank);
}

int main(void)
{
    MPI_Comm comm;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Barrier(comm);
    size_t before = heap_in_use();
    await_heap_of(before + ALLOWANCE, burst, comm);
    await_heap_of(before + ALLOWANCE, make_and_free_requests, comm);
    burst(comm);
    MPI_Comm_free(&comm);
    MPI_Finalize();
}
