/* ranks: 2 4 */
/* machines: 1+2+1 */
/* labels: call */
/* Started calls and calls without results return while the servers are still busy, run in order, and may be
 * waited for in any order. One client never waits for another to ask for its answer. */
#include "groups.h"

enum { GATE, ECHO, ADD, TOTAL };
enum { BIG = 100000, PENDING = 40 };

static groups both;
static long total;

/* Holds each server until client 0 sends a message of its own on the same intercommunicator. */
static dunlin_failure *gate(dunlin_invocation *call)
{
    (void)call;
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, both.bridge, MPI_STATUS_IGNORE);
    return NULL;
}

static void open_gate(void)
{
    MPI_Barrier(both.own);
    for (int server = 0; both.rank == 0 && server < both.servers; server++)
        MPI_Send(NULL, 0, MPI_INT, server, 0, both.bridge);
}

static dunlin_failure *echo(dunlin_invocation *call)
{
    const dunlin_received *block = &call->arguments[0];
    return dunlin_return(call, VALUES(dunlin_block(block->data, block->first, block->count, block->total),
                                      dunlin_one_sized(block->data, block->count)));
}

static dunlin_failure *add(dunlin_invocation *call)
{
    total = (total * 3 + *(const int *)call->arguments[0].data) % 1000003;
    return NULL;
}

static dunlin_failure *tell_total(dunlin_invocation *call)
{
    return dunlin_return(call, VALUES(dunlin_one(&total)));
}

static const dunlin_parameter arrays[] = {{.kind = DUNLIN_ARRAY, .type = MPI_INT},
                                          {.kind = DUNLIN_GATHER, .type = MPI_INT, .count = DUNLIN_VARYING}};
static const dunlin_parameter sum = {.kind = DUNLIN_REDUCE, .type = MPI_INT, .count = 1, .op = MPI_SUM};
static const dunlin_parameter most = {.kind = DUNLIN_REDUCE, .type = MPI_LONG, .count = 1, .op = MPI_MAX};
static const dunlin_method methods[] = {{"gate", 0, NULL, 0, NULL, gate},
                                        {"echo", 1, arrays, 2, arrays, echo},
                                        {"add", 1, &sum, 0, NULL, add},
                                        {"total", 0, NULL, 1, &most, tell_total}};
static const dunlin_service service = {"s", LENGTH(methods), methods, NULL};

/* Its buffer is reused at once, which shows that the values were copied. */
static dunlin_pending *start_echo(dunlin_proxy *proxy, int each, int value)
{
    static int data[BIG];
    for (int i = 0; i < each; i++)
        data[i] = value;
    return dunlin_start(proxy, ECHO, VALUES(dunlin_block(data, both.rank * each, each, both.clients * each)));
}

static void check_echo(dunlin_pending *pending, int each, int value)
{
    dunlin_received results[2] = {0};
    CHECK_OK(dunlin_wait(pending, results));
    for (int r = 0; r < 2; r++) {
        CHECK_EQUAL(results[r].count, r ? both.clients * each : each);
        for (int i = 0; i < results[r].count; i++)
            CHECK_EQUAL(((int *)results[r].data)[i], value);
        dunlin_received_free(&results[r]);
    }
}

static void return_before_the_servers(dunlin_proxy *proxy)
{
    CHECK_OK(dunlin_call(proxy, GATE, NULL, NULL));
    dunlin_pending *pending = start_echo(proxy, BIG, 5);
    CHECK(!dunlin_test(pending));
    open_gate();
    while (!dunlin_test(pending))
        usleep(100);
    CHECK(dunlin_test(pending));
    check_echo(pending, BIG, 5);
}

static void wait_in_any_order(dunlin_proxy *proxy)
{
    dunlin_pending *pending[PENDING];
    for (int i = 0; i < PENDING; i++)
        pending[i] = start_echo(proxy, i % 10 ? i : BIG, i);
    CHECK_OK(dunlin_call(proxy, TOTAL, NULL, NULL));
    for (int turn = 0; turn < PENDING; turn++) {
        int i = (turn * 7 + both.rank) % PENDING;
        check_echo(pending[i], i % 10 ? i : BIG, i);
    }
}

static void wait_one_after_another(dunlin_proxy *proxy)
{
    dunlin_pending *pending = start_echo(proxy, BIG, 9);
    for (int turn = both.clients - 1; turn >= 0; turn--) {
        if (turn == both.rank)
            check_echo(pending, BIG, 9);
        MPI_Barrier(both.own);
    }
}

/* More calls than a client keeps unsent. */
static void run_in_order(dunlin_proxy *proxy)
{
    int calls = both.clients == 1 ? 20000 : 100;
    long expected = 0, actual;
    for (int i = 0; i < calls; i++) {
        CHECK_OK(dunlin_call(proxy, ADD, VALUES(dunlin_one(&i)), NULL));
        expected = (expected * 3 + i * both.clients) % 1000003;
    }
    dunlin_received result = dunlin_into(&actual, 1);
    CHECK_OK(dunlin_call(proxy, TOTAL, NULL, &result));
    CHECK_EQUAL(actual, expected);
}

static void wait_after_the_stop(void)
{
    connection link = connect_to(both.bridge, &service);
    dunlin_pending *pending = start_echo(link.proxy, BIG, 3);
    CHECK_OK(dunlin_stop(link.client));
    CHECK(dunlin_test(pending));
    check_echo(pending, BIG, 3);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    both = groups_new(world_size() / 2, world_size() / 2);
    run_script(&both, &service, return_before_the_servers);
    run_script(&both, &service, wait_in_any_order);
    run_script(&both, &service, wait_one_after_another);
    run_script(&both, &service, run_in_order);
    if (both.is_client)
        wait_after_the_stop();
    else
        CHECK_OK(dunlin_serve(both.bridge, 1, &service));
    groups_free(&both);
    MPI_Finalize();
}
