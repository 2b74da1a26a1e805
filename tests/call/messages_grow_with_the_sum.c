/* ranks: 16 */
/* labels: call */
/* Counts the library's sends through the profiling interface. Without a scatter a call takes 2 (M + N - 1)
 * messages, and large values and the pieces of an array go straight to their owners. */
#include "groups.h"

enum { SIX, LONG, ARRAY, LONG_COUNT = 3000, EACH = 120 };

static groups both;
static long messages;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    messages++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Send_c(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    messages++;
    return PMPI_Send_c(buf, count, datatype, dest, tag, comm);
}

int MPI_Isend_c(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    messages++;
    return PMPI_Isend_c(buf, count, datatype, dest, tag, comm, request);
}

static dunlin_failure *echo(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    if (call->method == ARRAY)
        return dunlin_return(call, VALUES(dunlin_block(got->data, got->first, got->count, got->total)));
    dunlin_value value = dunlin_one(got->data);
    return dunlin_return(call, VALUES(value, value, value, value, value, value));
}

#define INTS(kind_, count_)                                                \
    {                                                                      \
        .kind = (kind_), .type = MPI_INT, .count = (count_), .op = MPI_SUM \
    }
static const dunlin_parameter six[] = {INTS(DUNLIN_GATHER, 1), INTS(DUNLIN_REDUCE, 1), INTS(DUNLIN_SCAN, 1),
                                       INTS(DUNLIN_GATHER, 1), INTS(DUNLIN_REDUCE, 1), INTS(DUNLIN_SCAN, 1)};
static const dunlin_parameter vector = INTS(DUNLIN_REDUCE, LONG_COUNT), array = INTS(DUNLIN_ARRAY, 1);
static const dunlin_method methods[] = {{"six", 6, six, 6, six, echo},
                                        {"long", 1, &vector, 1, &vector, echo},
                                        {"array", 1, &array, 1, &array, echo}};
static const dunlin_service service = {"s", LENGTH(methods), methods, NULL};

static int method;
static dunlin_value value;

static void call_once(dunlin_proxy *proxy)
{
    if (method >= 0)
        CHECK_OK(dunlin_call(proxy, method, VALUES(value, value, value, value, value, value), NULL));
}

/* The messages of all ranks, from the connection to the stop. */
static long count_session(int called, dunlin_value passed)
{
    method = called;
    value = passed;
    messages = 0;
    run_script(&both, &service, call_once);
    MPI_Allreduce(MPI_IN_PLACE, &messages, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return messages;
}

static int count_overlaps(MPI_Count total)
{
    int overlaps = 0;
    for (int client = 0; client < both.clients; client++)
        for (int server = 0; server < both.servers; server++)
            overlaps += client * total / both.clients < (server + 1) * total / both.servers &&
                        server * total / both.servers < (client + 1) * total / both.clients;
    return overlaps;
}

static void check_counts(int clients, int servers)
{
    static int data[LONG_COUNT];
    both = groups_new(clients, servers);
    long stop = count_session(-1, dunlin_one(data)), round_trip = 2 * (clients + servers - 1);
    CHECK_EQUAL(stop, round_trip);
    CHECK_EQUAL(count_session(SIX, dunlin_one(data)) - stop, round_trip);
    CHECK_EQUAL(count_session(SIX, dunlin_each(data, servers)) - stop, round_trip);
    CHECK_EQUAL(count_session(LONG, dunlin_one(data)) - stop, round_trip + 2 * clients * servers);

    MPI_Count each = EACH * servers, total = each * clients;
    CHECK_EQUAL(count_session(ARRAY, dunlin_block(data, both.rank * each, each, total)) - stop,
                round_trip + 2 * count_overlaps(total));
    groups_free(&both);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    const int sizes[][2] = {{1, 1}, {2, 2}, {1, 3}, {3, 2}, {6, 4}, {8, 8}};
    for (int i = 0; i < LENGTH(sizes); i++)
        if (sizes[i][0] + sizes[i][1] <= world_size())
            check_counts(sizes[i][0], sizes[i][1]);
    MPI_Finalize();
}
