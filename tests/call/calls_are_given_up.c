/* ranks: 2 4 */
/* machines: 2+2 */
/* labels: call threads */
/* A client that cancels, or reaches its time limit, is free at once, and the service stays usable. Gates keep
 * the servers busy, so nothing here depends on how long anything takes. */
#include "groups.h"

#include <math.h>
#include <pthread.h>

enum { GATE, ECHO, LINGER, COMPLAIN, CHOSEN };
enum { LARGE = 50000 };

static groups both;
static int runs, large[LARGE];

static void pass_gate(void)
{
    for (int client = 0; client < both.clients; client++)
        MPI_Recv(NULL, 0, MPI_INT, client, 0, both.bridge, MPI_STATUS_IGNORE);
}

static void open_gate(void)
{
    for (int server = 0; server < both.servers; server++)
        MPI_Send(NULL, 0, MPI_INT, server, 0, both.bridge);
}

/* A server's method says by this that it has begun. */
static void greet_clients(void)
{
    for (int client = 0; client < both.clients; client++)
        MPI_Send(NULL, 0, MPI_INT, client, 0, both.bridge);
}

static void await_greetings(void)
{
    for (int server = 0; server < both.servers; server++)
        MPI_Recv(NULL, 0, MPI_INT, server, 0, both.bridge, MPI_STATUS_IGNORE);
}

static dunlin_failure *gate(dunlin_invocation *call)
{
    (void)call;
    greet_clients();
    pass_gate();
    return NULL;
}

static dunlin_failure *echo(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    runs++;
    return dunlin_return(call, VALUES(dunlin_array(got->data, got->part), dunlin_one(&runs)));
}

static dunlin_failure *linger(dunlin_invocation *call)
{
    CHECK(!dunlin_cancelled(call));
    MPI_Barrier(both.own);
    greet_clients();
    while (!dunlin_cancelled(call))
        usleep(100);
    pass_gate();
    return echo(call);
}

static dunlin_failure *complain(dunlin_invocation *call)
{
    return call->rank == 0 ? dunlin_fail("no") : NULL;
}

static dunlin_failure *choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    (void)context;
    return dunlin_part_new(dimensions, (dunlin_axis[]){dunlin_cyclic(*shape, 100, rank, servers)},
                           DUNLIN_ROW_MAJOR, part);
}

static const dunlin_parameter array[] = {{DUNLIN_ARRAY, .type = MPI_INT},
                                         {DUNLIN_REDUCE, MPI_INT, 1, .op = MPI_MAX}};
static const dunlin_parameter chosen = {DUNLIN_ARRAY, MPI_INT, .choose = choose};
static const dunlin_method methods[] = {[GATE] = {"gate", 0, NULL, 0, NULL, gate},
                                        [ECHO] = {"echo", 1, array, 2, array, echo},
                                        [LINGER] = {"linger", 1, array, 2, array, linger},
                                        [COMPLAIN] = {"complain", 0, NULL, 0, NULL, complain},
                                        [CHOSEN] = {"chosen", 1, &chosen, 2, array, echo}};
static const dunlin_service service = {"s", LENGTH(methods), methods, NULL};

static connection servers;

static dunlin_pending *start(int method)
{
    large[0] = large[LARGE - 1] = method;
    return dunlin_start(servers.proxy, method,
                        VALUES(dunlin_block(large, both.rank * LARGE, LARGE, both.clients * LARGE)));
}

/* If the call succeeds, the servers have run one more than before. If not, its results are untouched. */
static dunlin_failure *finish(dunlin_pending *pending, int method)
{
    int count = -1;
    large[0] = large[LARGE - 1] = -1;
    dunlin_failure *failure =
        dunlin_wait(pending, (dunlin_received[]){dunlin_into(large, LARGE), dunlin_into(&count, 1)});
    CHECK_EQUAL(count, failure ? -1 : ++runs);
    CHECK_EQUAL(large[0], failure ? -1 : method);
    CHECK_EQUAL(large[LARGE - 1], large[0]);
    return failure;
}

static void check_usable(int method)
{
    CHECK_OK(dunlin_set_time_limit(servers.client, both.rank ? 0 : 1e6));
    CHECK_OK(finish(start(method), method));
    CHECK_OK(dunlin_set_time_limit(servers.client, 0));
}

static void check_given_up(dunlin_failure *failure, dunlin_cause cause, int client, int method,
                           const char *message)
{
    char text[200];
    snprintf(text, sizeof text, "client %d in s.%s: %s", client, methods[method].name, message);
    CHECK_FAILURE(failure, cause, text);
}

static const char *const cancelled = "the call was cancelled",
                         *const late = "the servers did not answer within 0.002 s";
static const char *const given_up = "it gave the call up before the servers began it";

static void close_gate(void)
{
    CHECK_OK(dunlin_call(servers.proxy, GATE, NULL, NULL));
    await_greetings();
}

/* Only the last client gives up, and the others hear of that. */
static void before_its_turn(int method, dunlin_cause cause)
{
    int last = both.clients - 1;
    close_gate();
    if (both.rank == last) {
        CHECK_OK(dunlin_set_time_limit(servers.client, cause == DUNLIN_TIMED_OUT ? 0.002 : 0));
        dunlin_pending *pending = start(method);
        if (cause == DUNLIN_CANCELLED) {
            CHECK(!dunlin_test_for(pending, 0.002));
            dunlin_cancel(pending);
            CHECK(dunlin_test(pending));
        }
        check_given_up(finish(pending, method), cause, last, method,
                       cause == DUNLIN_CANCELLED ? cancelled : late);
    }
    open_gate();
    if (both.rank != last)
        check_given_up(finish(start(method), method), cause, last, method, given_up);
    check_usable(method);
}

static void *cancel(void *pending)
{
    dunlin_cancel(pending);
    return NULL;
}

/* Client 0 cancels from another thread, and the others get the results. */
static void while_it_runs(void)
{
    dunlin_pending *pending = start(LINGER);
    await_greetings();
    if (both.rank == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, cancel, pending);
        CHECK(dunlin_test_for(pending, INFINITY));
        pthread_join(thread, NULL);
        check_given_up(finish(pending, LINGER), DUNLIN_CANCELLED, 0, LINGER, cancelled);
        runs++;
    }
    open_gate();
    if (both.rank > 0)
        CHECK_OK(finish(pending, LINGER));
    check_usable(ECHO);
}

static void while_a_later_one_is_awaited(void)
{
    dunlin_pending *lingering = start(LINGER);
    await_greetings();
    dunlin_cancel(lingering);
    open_gate();
    runs++;
    CHECK_OK(finish(start(ECHO), ECHO));

    /* Another client's cancelling may have ended the method first. */
    dunlin_failure *failure = dunlin_wait(lingering, NULL);
    CHECK(!failure || failure->cause == DUNLIN_CANCELLED);
    dunlin_failure_free(failure);
}

static void after_its_answer(void)
{
    dunlin_pending *pending = start(ECHO);
    CHECK(dunlin_test_for(pending, INFINITY));
    dunlin_cancel(pending);
    CHECK_OK(finish(pending, ECHO));
}

static void every_other_of_many(void)
{
    dunlin_pending *pending[40];
    close_gate();
    for (int i = 0; i < LENGTH(pending); i++)
        pending[i] = start(ECHO);
    for (int i = LENGTH(pending) - 1; i >= 0; i -= 2) {
        dunlin_cancel(pending[i]);
        check_given_up(finish(pending[i], ECHO), DUNLIN_CANCELLED, both.rank, ECHO, cancelled);
    }
    open_gate();
    for (int i = 0; i < LENGTH(pending); i += 2)
        CHECK_OK(finish(pending[i], ECHO));
}

static void earlier_failure_is_not_lost(void)
{
    CHECK_OK(dunlin_call(servers.proxy, COMPLAIN, NULL, NULL));
    close_gate();
    CHECK_OK(dunlin_set_time_limit(servers.client, 0.002));
    dunlin_failure *failure = dunlin_call(servers.proxy, ECHO, VALUES(dunlin_block(large, 0, 0, 0)), NULL);
    check_given_up(failure, DUNLIN_TIMED_OUT, both.rank, ECHO, late);
    open_gate();
    CHECK_OK(dunlin_set_time_limit(servers.client, 0));
    CHECK_FAILURE(finish(start(ECHO), ECHO), DUNLIN_METHOD_FAILED,
                  "server 0 in an earlier call of s.complain: no");
    check_usable(ECHO);
}

static void stop_too_late(void)
{
    CHECK_OK(dunlin_set_time_limit(servers.client, 0.002));
    char text[200];
    snprintf(text, sizeof text, "client %d: %s", both.rank, late);
    CHECK_FAILURE(dunlin_stop(servers.client), DUNLIN_TIMED_OUT, text);
    open_gate();
}

/* The servers run a call whose large results nobody will take, and still return. */
static void stop_with_results_on_their_way(void)
{
    servers = connect_to(both.bridge, &service);
    close_gate();
    dunlin_pending *pending = start(ECHO);
    stop_too_late();
    check_given_up(finish(pending, ECHO), DUNLIN_TIMED_OUT, both.rank, ECHO, "the stop was given up");
    runs++;
}

/* An answer that nobody took does not reach the next link, even if MPI uses its contexts again. */
static void connect_after_late_stop(void)
{
    servers = connect_to(both.bridge, &service);
    close_gate();
    stop_too_late();
    servers = connect_to(both.bridge, &service);
    check_usable(CHOSEN);
    CHECK_OK(dunlin_stop(servers.client));
}

int main(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    both = groups_new(world_size() / 2, world_size() / 2);
    if (both.is_client) {
        servers = connect_to(both.bridge, &service);
        CHECK_FAILURE(dunlin_set_time_limit(servers.client, -1), DUNLIN_MISUSE,
                      "a time limit cannot be -1 seconds");
        before_its_turn(ECHO, DUNLIN_CANCELLED);
        before_its_turn(ECHO, DUNLIN_TIMED_OUT);
        before_its_turn(CHOSEN, DUNLIN_TIMED_OUT);
        while_it_runs();
        while_a_later_one_is_awaited();
        after_its_answer();
        every_other_of_many();
        earlier_failure_is_not_lost();
        CHECK_OK(dunlin_stop(servers.client));
        stop_with_results_on_their_way();
        connect_after_late_stop();
    }
    for (int i = 0; i < 4 && both.is_server; i++)
        CHECK_OK(dunlin_serve(both.bridge, 1, &service));
    MPI_Barrier(MPI_COMM_WORLD);
    groups_free(&both);
    MPI_Finalize();
}
