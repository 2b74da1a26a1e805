/* ranks: 5 */
/* labels: call */
/* Each error reaches every client with its origin, nothing hangs, and the service stays usable. */
#include "groups.h"

enum { CLIENTS = 2, SERVERS = 3, BIG = 40000 };
enum { COUNT, CHECK_MASK, NOTIFY, SPREAD, SHIFT, FORGET, BAD_SCATTER };

static groups both;
static int runs;
static int big[SERVERS * BIG];

static dunlin_failure *count(dunlin_invocation *call)
{
    runs++;
    return dunlin_return(call, VALUES(dunlin_one(&runs)));
}

/* The servers whose bit is set fail. */
static dunlin_failure *notify(dunlin_invocation *call)
{
    int mask = *(const int *)call->arguments[0].data;
    return mask >> call->rank & 1 ? dunlin_fail("bit %d of %d", call->rank, mask) : NULL;
}

/* The others send long payloads, which the clients must still take. */
static dunlin_failure *check_mask(dunlin_invocation *call)
{
    dunlin_failure *failure = notify(call);
    return failure ? failure : dunlin_return(call, VALUES(dunlin_each(big, CLIENTS)));
}

static dunlin_failure *forget(dunlin_invocation *call)
{
    return call->rank == 1 ? NULL : dunlin_return(call, VALUES(dunlin_one(&runs)));
}

static dunlin_failure *bad_scatter(dunlin_invocation *call)
{
    return dunlin_return(call, VALUES(dunlin_each(big, call->rank == 2 ? 3 : CLIENTS)));
}

static const dunlin_parameter one[] = {{.kind = DUNLIN_GATHER, .type = MPI_INT, .count = 1}};
static const dunlin_parameter many[] = {{.kind = DUNLIN_GATHER, .type = MPI_INT, .count = BIG}};
static const dunlin_parameter array[] = {{.kind = DUNLIN_ARRAY, .type = MPI_INT}};
static const dunlin_method methods[] = {
    [COUNT] = {"count", 0, NULL, 1, one, count},
    [CHECK_MASK] = {"check", 1, one, 1, many, check_mask},
    [NOTIFY] = {"notify", 1, one, 0, NULL, notify},
    [SPREAD] = {"spread", 1, many, 1, one, count},
    [SHIFT] = {"shift", 1, array, 1, one, count},
    [FORGET] = {"forget", 0, NULL, 1, one, forget},
    [BAD_SCATTER] = {"bad", 0, NULL, 1, one, bad_scatter},
};
static const dunlin_service service = {"s", LENGTH(methods), methods, NULL};

/* The service answers, and no server has run a call that failed before it began. */
static void check_usable(dunlin_proxy *proxy)
{
    int counts[SERVERS];
    dunlin_received result = dunlin_into(counts, SERVERS);
    CHECK_OK(dunlin_call(proxy, COUNT, NULL, &result));
    runs++;
    for (int server = 0; server < SERVERS; server++)
        CHECK_EQUAL(counts[server], runs);
}

static dunlin_failure *call_with(dunlin_proxy *proxy, int method, int mask)
{
    return dunlin_call(proxy, method, VALUES(dunlin_one(&mask)), NULL);
}

static void failed_methods(dunlin_proxy *proxy)
{
    dunlin_failure *failure = call_with(proxy, CHECK_MASK, 4);
    CHECK(failure && failure->side == DUNLIN_SERVER && !failure->earlier);
    CHECK_EQUAL(failure->rank, 2);
    CHECK_STRING(failure->method, "s.check");
    CHECK_STRING(failure->message, "bit 2 of 4");
    CHECK_FAILURE(failure, DUNLIN_METHOD_FAILED, "server 2 in s.check: bit 2 of 4");
    check_usable(proxy);

    failure = dunlin_wait(dunlin_start(proxy, CHECK_MASK, VALUES(dunlin_one(&(int){3}))), NULL);
    failure = CHECK_FIRST_FAILURE(failure, DUNLIN_METHOD_FAILED, "server 0 in s.check: bit 0 of 3");
    CHECK_FAILURE(failure, DUNLIN_METHOD_FAILED, "server 1 in s.check: bit 1 of 3");
    CHECK_OK(call_with(proxy, CHECK_MASK, 0));

    CHECK_FAILURE(dunlin_call(proxy, FORGET, NULL, NULL), DUNLIN_MISUSE,
                  "server 1 in s.forget: the method gave no results to dunlin_return");
    check_usable(proxy);
}

static void failures_without_waiting(dunlin_proxy *proxy)
{
    CHECK_OK(call_with(proxy, NOTIFY, 2));
    CHECK_OK(call_with(proxy, NOTIFY, 0));
    CHECK_OK(call_with(proxy, NOTIFY, 1));
    dunlin_failure *failure = dunlin_call(proxy, COUNT, NULL, NULL);
    CHECK(failure && failure->earlier);
    failure = CHECK_FIRST_FAILURE(failure, DUNLIN_METHOD_FAILED,
                                  "server 1 in an earlier call of s.notify: bit 1 of 2");
    CHECK_FAILURE(failure, DUNLIN_METHOD_FAILED, "server 0 in an earlier call of s.notify: bit 0 of 1");
    check_usable(proxy);

    CHECK_FAILURE(dunlin_wait(dunlin_start(proxy, NOTIFY, VALUES(dunlin_one(&(int){4}))), NULL),
                  DUNLIN_METHOD_FAILED, "server 2 in s.notify: bit 2 of 4");
    check_usable(proxy);

    for (int i = 0; i < 335; i++)
        CHECK_OK(call_with(proxy, NOTIFY, 7));
    failure = dunlin_call(proxy, COUNT, NULL, NULL);
    for (int i = 0; i < 1000; i++) {
        char text[80];
        snprintf(text, sizeof text, "server %d in an earlier call of s.notify: bit %d of 7", i % 3, i % 3);
        failure = CHECK_FIRST_FAILURE(failure, DUNLIN_METHOD_FAILED, text);
    }
    CHECK_FAILURE(failure, DUNLIN_METHOD_FAILED,
                  "server 0 in an earlier call: 5 more failures were not kept");
    check_usable(proxy);
}

static void disagreements(dunlin_proxy *proxy)
{
    CHECK_FAILURE(
        dunlin_call(proxy, both.rank == 0 ? SPREAD : COUNT, VALUES(dunlin_each(big, SERVERS)), NULL),
        DUNLIN_DISAGREEMENT, "client 1: it called s.count, but client 0 called s.spread");
    check_usable(proxy);

    /* Client 0 does not wait, so both hear of it at the next call. */
    dunlin_failure *failure = call_with(proxy, both.rank == 0 ? NOTIFY : COUNT, 0);
    if (both.rank == 0)
        CHECK_OK(failure);
    else
        CHECK_FAILURE(failure, DUNLIN_DISAGREEMENT,
                      "client 1: it called s.count, but client 0 called s.notify");
    CHECK_FAILURE(dunlin_call(proxy, COUNT, NULL, NULL), DUNLIN_DISAGREEMENT,
                  "client 1 in an earlier call: it called s.count, but client 0 called s.notify");
    check_usable(proxy);
}

/* Client 1 passes the value, while client 0 sends long payloads that the servers must still take. */
static dunlin_failure *spread(dunlin_proxy *proxy, dunlin_value value)
{
    return dunlin_call(proxy, SPREAD, VALUES(both.rank == 1 ? value : dunlin_each(big, SERVERS)), NULL);
}

static void wrong_values(dunlin_proxy *proxy)
{
    CHECK_FAILURE(spread(proxy, dunlin_each(big, 2)), DUNLIN_WRONG_LENGTH,
                  "client 1 in s.spread: argument 0 scatters 2 values over 3 receivers");
    CHECK_FAILURE(spread(proxy, dunlin_one_sized(big, 7)), DUNLIN_WRONG_LENGTH,
                  "client 1 in s.spread: argument 0 has a value of 7 elements, but is declared with 40000");
    CHECK_FAILURE(spread(proxy, dunlin_one(NULL)), DUNLIN_MISUSE,
                  "client 1 in s.spread: argument 0 is a null pointer");
    CHECK_FAILURE(spread(proxy, dunlin_block(big, 0, 1, 1)), DUNLIN_MISUSE,
                  "client 1 in s.spread: argument 0 needs one value for all receivers, or one for each");
    CHECK_FAILURE(spread(proxy, dunlin_failed("100% lost")), DUNLIN_METHOD_FAILED,
                  "client 1 in s.spread: 100% lost");
    CHECK_FAILURE(dunlin_call(proxy, BAD_SCATTER, NULL, NULL), DUNLIN_WRONG_LENGTH,
                  "server 2 in s.bad: result 0 scatters 3 values over 2 receivers");
    CHECK_FAILURE(dunlin_call(proxy, both.rank == 0 ? 99 : COUNT, NULL, NULL), DUNLIN_UNKNOWN_METHOD,
                  "client 0: there is no method 99 in a service of 7 methods");
    check_usable(proxy);

    CHECK_OK(dunlin_call(proxy, NOTIFY, VALUES(dunlin_each(big, both.rank == 0 ? 1 : SERVERS)), NULL));
    CHECK_FAILURE(dunlin_call(proxy, COUNT, NULL, NULL), DUNLIN_WRONG_LENGTH,
                  "client 0 in an earlier call of s.notify: argument 0 scatters 1 values over 3 receivers");

    int counts[SERVERS] = {0, 0, -1};
    dunlin_received result = dunlin_into(counts, 2);
    char text[80];
    snprintf(text, sizeof text, "client %d in s.count: result 0 has 3 elements, but there is room for 2",
             both.rank);
    CHECK_FAILURE(dunlin_call(proxy, COUNT, NULL, &result), DUNLIN_WRONG_LENGTH, text);
    CHECK_EQUAL(counts[2], -1);
    runs++;
    check_usable(proxy);
}

static void check_blocks(dunlin_proxy *proxy, dunlin_value second, const char *message)
{
    char text[128];
    snprintf(text, sizeof text, "server 0 in s.shift: in argument 0, %s", message);
    CHECK_FAILURE(dunlin_call(proxy, SHIFT, VALUES(both.rank ? second : dunlin_block(big, 0, 4, 10)), NULL),
                  DUNLIN_WRONG_LENGTH, text);
}

static void wrong_blocks(dunlin_proxy *proxy)
{
    check_blocks(proxy, dunlin_block(big, 3, 6, 10), "senders 0 and 1 both hold element (3)");
    check_blocks(proxy, dunlin_block(big, 4, 5, 10), "the senders' parts hold 9 elements of an array of 10");
    check_blocks(proxy, dunlin_block(big, 4, 7, 11),
                 "the array's shape is 10 at sender 0, but 11 at sender 1");
    CHECK_FAILURE(dunlin_call(proxy, SHIFT, VALUES(dunlin_block(big, 4 * both.rank, 4, 7)), NULL),
                  DUNLIN_WRONG_LENGTH,
                  "client 1 in s.shift: argument 0 cannot have a block of 4 elements at 4 in an array of 7");
    check_usable(proxy);
}

static void failure_at_the_stop(void)
{
    connection link = connect_to(both.bridge, &service);
    CHECK_OK(call_with(link.proxy, NOTIFY, 4));
    CHECK_FAILURE(dunlin_stop(link.client), DUNLIN_METHOD_FAILED,
                  "server 2 in an earlier call of s.notify: bit 2 of 4");
}

/* The client that stops is not held up, and the other fails until it stops too. */
static void early_stop(int stopper)
{
    const char *text = stopper ? "client 1: it stopped, but client 0 called s.count"
                               : "client 1: it called s.count, but client 0 stopped";
    connection link = connect_to(both.bridge, &service);
    CHECK_FAILURE(both.rank == stopper ? dunlin_stop(link.client)
                                       : dunlin_call(link.proxy, COUNT, NULL, NULL),
                  DUNLIN_DISAGREEMENT, text);
    MPI_Barrier(both.own);
    if (both.rank != stopper) {
        CHECK_FAILURE(dunlin_call(link.proxy, COUNT, NULL, NULL), DUNLIN_DISAGREEMENT, text);
        CHECK_OK(dunlin_stop(link.client));
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    both = groups_new(CLIENTS, SERVERS);
    run_script(&both, &service, failed_methods);
    run_script(&both, &service, failures_without_waiting);
    run_script(&both, &service, disagreements);
    run_script(&both, &service, wrong_values);
    run_script(&both, &service, wrong_blocks);
    if (both.is_client) {
        failure_at_the_stop();
        early_stop(0);
        early_stop(1);
    }
    for (int i = 0; i < 3 && both.is_server; i++)
        CHECK_OK(dunlin_serve(both.bridge, 1, &service));
    groups_free(&both);
    MPI_Finalize();
}
