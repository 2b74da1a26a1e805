/* ranks: 2 4 */
/* labels: call */
/* Large values leave from the memory that they were passed in, and arrive in the memory that was named for
 * them, where the manual says so. Memory that the library borrows is never read after the program may change
 * it. The profiling interface shows the addresses. */
#include "groups.h"

enum { LARGE = 40000, CALLS = 4 };
enum { ECHO, PLAIN, KEPT, LENT, FAILS, ALLOCATED, METHODS };

static groups both;
static const void *sent_from, *received_into;
static int memory[CALLS][2][LARGE], lent_out, runs;

int MPI_Isend_c(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    if (count == sizeof memory[0][0])
        sent_from = buf;
    return PMPI_Isend_c(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv_c(void *buf, MPI_Count count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    if (count == sizeof memory[0][0])
        received_into = buf;
    return PMPI_Irecv_c(buf, count, datatype, source, tag, comm, request);
}

static int *fill(int *data, int value)
{
    for (int i = 0; i < LARGE; i++)
        data[i] = value;
    return data;
}

static void check_filled(const int *data, int value)
{
    for (int i = 0; i < LARGE; i++)
        CHECK_EQUAL(data[i], value);
}

static void release(void *data)
{
    CHECK(lent_out-- > 0);
    free(fill(data, -1));
}

static dunlin_value lend(int value, MPI_Count count)
{
    int *data = fill(malloc(sizeof memory[0][0]), value);
    lent_out++;
    return dunlin_lent(dunlin_one_sized(data, count), release, data);
}

static void *allocate(void *context, dunlin_received *received, int index, MPI_Count count)
{
    CHECK(context == memory && received->count == received->values * count);
    return count == LARGE ? memory[1][index] : NULL;
}

/* What the latest result must have been sent from, if the clients were blocked. */
static const void *expected_source;

static dunlin_failure *run(dunlin_invocation *call)
{
    static bool were_blocked;
    if (expected_source && were_blocked)
        CHECK(sent_from == expected_source);
    int last = both.clients - 1;
    const int *got =
        call->method == ALLOCATED ? memory[1][last] : (const int *)call->arguments[0].data + last * LARGE;
    CHECK(received_into == got);
    check_filled(got, *got);
    were_blocked = *got % 2;

    dunlin_value result =
        call->method == LENT || call->method == FAILS
            ? lend(*got, LARGE)
            : dunlin_one_sized(call->method == ECHO ? got : fill(memory[0][0], *got), LARGE);
    expected_source =
        call->method == ECHO || call->method == KEPT || call->method == LENT ? result.data : NULL;
    result.is_kept = call->method == ECHO || call->method == KEPT;
    dunlin_failure *failure = dunlin_return(call, &result);
    if (call->method == PLAIN)
        fill(memory[0][0], -1);
    return call->method == FAILS && call->rank == 0 ? dunlin_fail("too late") : failure;
}

static void check_result(dunlin_failure *failure, int method, int (*got)[LARGE], int value)
{
    if (method == FAILS) {
        CHECK_FAILURE(failure, DUNLIN_METHOD_FAILED, "server 0 in s.fails: too late");
        return;
    }
    CHECK_OK(failure);
    for (int server = 0; server < both.servers; server++)
        check_filled(got[server], value);
}

/* Values are odd if the clients are blocked. The results land on the argument. */
static void call_blocking(dunlin_proxy *proxy, int method)
{
    int value = 2 * ++runs + 1;
    dunlin_received result = method == ALLOCATED ? (dunlin_received){0} : dunlin_into(memory[1], 2 * LARGE);
    dunlin_failure *failure =
        dunlin_call(proxy, method, VALUES(dunlin_one_sized(fill(memory[1][0], value), LARGE)), &result);
    CHECK(sent_from == memory[1][0]);
    CHECK(method == FAILS || received_into == memory[1][both.servers - 1]);
    check_result(failure, method, memory[1], value);
}

/* The servers run all of them before any result is taken. */
static void call_started(dunlin_proxy *proxy, int method)
{
    dunlin_pending *pending[CALLS];
    for (int i = 0; i < CALLS; i++) {
        dunlin_value argument =
            i % 2 ? lend(2 * i, LARGE) : dunlin_one_sized(fill(memory[0][0], 2 * i), LARGE);
        pending[i] = dunlin_start(proxy, method, &argument);
        CHECK_EQUAL(sent_from == argument.data, i % 2);
    }
    dunlin_pending *meeting = dunlin_start(proxy, METHODS, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < CALLS; i++)
        check_result(dunlin_wait(pending[i], (dunlin_received[]){dunlin_into(memory[i], 2 * LARGE)}), method,
                     memory[i], 2 * i);
    CHECK_OK(dunlin_wait(meeting, NULL));
    CHECK_EQUAL(lent_out, 0);
}

static dunlin_failure *meet(dunlin_invocation *call)
{
    (void)call;
    MPI_Barrier(MPI_COMM_WORLD);
    return NULL;
}

static void call_all(dunlin_proxy *proxy)
{
    for (int method = 0; method < METHODS; method++) {
        call_blocking(proxy, method);
        call_blocking(proxy, method);
        call_started(proxy, method);
    }
    dunlin_failure *failure = dunlin_call(proxy, ECHO, VALUES(lend(0, -5)), NULL);
    CHECK_EQUAL(failure->cause, DUNLIN_WRONG_LENGTH);
    dunlin_failure_free(failure);
    failure = dunlin_call(proxy, ALLOCATED, VALUES(lend(0, 3)), NULL);
    CHECK_STRING(failure->text, "server 0 in s.allocated: argument 0 got no memory for 3 elements");
    dunlin_failure_free(failure);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    both = groups_new(world_size() / 2, world_size() / 2);
    const dunlin_parameter numbers = {DUNLIN_GATHER, MPI_INT, .count = DUNLIN_VARYING};
    const dunlin_parameter allocated = {DUNLIN_GATHER, MPI_INT, DUNLIN_VARYING, .allocate = allocate,
                                        .context = memory};
    const char *names[] = {"echo", "plain", "kept", "lent", "fails", "allocated"};
    dunlin_method methods[METHODS + 1] = {[METHODS] = {"meet", .run = meet}};
    for (int i = 0; i < METHODS; i++) {
        const dunlin_parameter *parameter = i == ALLOCATED ? &allocated : &numbers;
        methods[i] = (dunlin_method){names[i], 1, parameter, 1, parameter, run};
    }
    run_script(&both, &(dunlin_service){"s", LENGTH(methods), methods, NULL}, call_all);
    CHECK_EQUAL(lent_out, 0);
    groups_free(&both);
    MPI_Finalize();
}
