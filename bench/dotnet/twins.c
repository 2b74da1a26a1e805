/* twins.c: what the rows of the C# benchmark do, in C. The benchmark loads it, so that both run in the same
 * two processes and on the same buffers. */
#include <mpi.h>

/* Twin.cs mirrors it. */
typedef struct {
    double *send, *receive;
    MPI_Win window;
    MPI_File file;
    int count, rank;
} operands;

/* Defines a function that does its statements `rounds` times. */
#define TWIN(name, ...)                                \
    void name(const operands *on, int rounds);         \
    void name(const operands *on, int rounds)          \
    {                                                  \
        (void)on;                                      \
        for (int round = 0; round < rounds; round++) { \
            __VA_ARGS__;                               \
        }                                              \
    }

#define SENT on->send, on->count, MPI_DOUBLE
#define RECEIVED on->receive, on->count, MPI_DOUBLE
#define PEER (1 - on->rank)
#define WORLD MPI_COMM_WORLD

enum { BATCH = 64 };

static void take_turns(const operands *on, int probes)
{
    if (on->rank == 0)
        MPI_Send(RECEIVED, PEER, 0, WORLD);
    if (probes)
        MPI_Probe(PEER, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(RECEIVED, PEER, 0, WORLD, MPI_STATUS_IGNORE);
    if (on->rank == 1)
        MPI_Send(RECEIVED, PEER, 0, WORLD);
}

static void start_pairs(const operands *on, int pairs, MPI_Request *requests)
{
    for (int i = 0; i < pairs; i++) {
        MPI_Irecv(on->receive + i, on->count, MPI_DOUBLE, PEER, 0, WORLD, &requests[2 * i]);
        MPI_Isend(SENT, PEER, 0, WORLD, &requests[2 * i + 1]);
    }
}

static void exchange(const operands *on, int pairs)
{
    MPI_Request requests[BATCH];
    start_pairs(on, pairs, requests);
    MPI_Waitall(2 * pairs, requests, MPI_STATUSES_IGNORE);
}

static void exchange_in_any_order(const operands *on)
{
    MPI_Request requests[BATCH];
    start_pairs(on, BATCH / 2, requests);
    for (int i = 0, index; i < BATCH; i++)
        MPI_Waitany(BATCH, requests, &index, MPI_STATUS_IGNORE);
}

static void start_allreduce_and_wait(const operands *on)
{
    MPI_Request request;
    MPI_Iallreduce(on->send, RECEIVED, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void alltoall_with_counts(const operands *on)
{
    int counts[] = {on->count, on->count}, starts[] = {0, on->count};
    MPI_Alltoallv(on->send, counts, starts, MPI_DOUBLE, on->receive, counts, starts, MPI_DOUBLE, WORLD);
}

static void duplicate_and_free(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_free(&copy);
}

static MPI_Offset own_part(const operands *on)
{
    return (MPI_Offset)sizeof(double) * on->count * on->rank;
}

#define TARGET PEER, 0, on->count, MPI_DOUBLE
#define FLUSH MPI_Win_flush(PEER, on->window)

TWIN(round_trip, take_turns(on, 0))
TWIN(probed_round_trip, take_turns(on, 1))
TWIN(send_receive, MPI_Sendrecv(SENT, PEER, 0, RECEIVED, PEER, 0, WORLD, MPI_STATUS_IGNORE))
TWIN(two_requests, exchange(on, 1))
TWIN(wait_all, exchange(on, BATCH / 2))
TWIN(wait_any, exchange_in_any_order(on))

TWIN(barrier, MPI_Barrier(WORLD))
TWIN(broadcast, MPI_Bcast(RECEIVED, round % 2, WORLD))
TWIN(gather, MPI_Gather(SENT, RECEIVED, round % 2, WORLD))
TWIN(scatter, MPI_Scatter(SENT, RECEIVED, round % 2, WORLD))
TWIN(allgather, MPI_Allgather(SENT, RECEIVED, WORLD))
TWIN(alltoall, MPI_Alltoall(SENT, RECEIVED, WORLD))
TWIN(alltoallv, alltoall_with_counts(on))
TWIN(scan, MPI_Scan(on->send, RECEIVED, MPI_SUM, WORLD))
TWIN(allreduce, MPI_Allreduce(on->send, RECEIVED, MPI_SUM, WORLD))
TWIN(iallreduce, start_allreduce_and_wait(on))
TWIN(duplicate, duplicate_and_free())

TWIN(put, MPI_Put(SENT, TARGET, on->window), FLUSH)
TWIN(get, MPI_Get(RECEIVED, TARGET, on->window), FLUSH)
TWIN(accumulate, MPI_Accumulate(SENT, TARGET, MPI_SUM, on->window), FLUSH)
TWIN(fetch_and_add, MPI_Fetch_and_op(on->send, on->receive, MPI_DOUBLE, PEER, 0, MPI_SUM, on->window), FLUSH)
TWIN(fence, MPI_Put(SENT, TARGET, on->window), MPI_Win_fence(0, on->window))

TWIN(write_at, MPI_File_write_at(on->file, own_part(on), SENT, MPI_STATUS_IGNORE))
TWIN(read_at, MPI_File_read_at(on->file, own_part(on), RECEIVED, MPI_STATUS_IGNORE))
TWIN(write_at_all, MPI_File_write_at_all(on->file, own_part(on), SENT, MPI_STATUS_IGNORE))
