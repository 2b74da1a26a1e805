/* ranks: 3 */
/* labels: call */
/* Unknown methods, signatures that differ, invalid declarations and another protocol are each a clear error
 * on both sides. Several services share one intercommunicator. */
#include "groups.h"

static groups both;

static dunlin_failure *tell_state(dunlin_invocation *call)
{
    return dunlin_return(call, VALUES(dunlin_one(call->state)));
}

static const dunlin_parameter sum = {.kind = DUNLIN_REDUCE, .type = MPI_INT, .count = 1, .op = MPI_SUM};
static const dunlin_method get = {"get", 1, &sum, 1, &sum, tell_state};

/* Calls a method that is declared as given. */
static dunlin_failure *try_call(dunlin_client *client, const char *service, const char *name,
                                dunlin_parameter argument, int *answer)
{
    dunlin_proxy *proxy;
    dunlin_method method = {name, 1, &argument, 1, &sum, NULL};
    dunlin_failure *failure = dunlin_bind(client, &(dunlin_service){service, 1, &method, NULL}, &proxy);
    dunlin_received result = dunlin_into(answer, 1);
    return failure ? failure : dunlin_call(proxy, 0, VALUES(dunlin_one((double[2]){0})), &result);
}

static void check_differs(dunlin_client *client, dunlin_parameter argument, const char *declared)
{
    char text[200];
    snprintf(text, sizeof text,
             "client 0 in red.get: the client declares (%s) -> (reduce int32), "
             "but the servers declare (reduce int32) -> (reduce int32)",
             declared);
    CHECK_FAILURE(try_call(client, "red", "get", argument, &(int){0}), DUNLIN_WRONG_SIGNATURE, text);
}

static void check_invalid(dunlin_client *client, dunlin_parameter argument, const char *text)
{
    CHECK_FAILURE(try_call(client, "red", "get", argument, &(int){0}), DUNLIN_MISUSE, text);
}

static void call_two_services(void)
{
    dunlin_client *client;
    int answer;
    CHECK_OK(dunlin_connect(both.bridge, &client));
    CHECK_FAILURE(try_call(client, "red", "put", sum, &answer), DUNLIN_UNKNOWN_METHOD,
                  "client 0 in red.put: the servers have no such method; they have blue.get, red.get");
    check_differs(client, (dunlin_parameter){DUNLIN_SCAN, MPI_INT, .count = 1}, "scan int32");
    check_differs(client, (dunlin_parameter){DUNLIN_REDUCE, MPI_FLOAT, .count = 1}, "reduce float32");
    check_differs(client, (dunlin_parameter){DUNLIN_REDUCE, MPI_UNSIGNED, .count = 1}, "reduce uint32");
    check_differs(client, (dunlin_parameter){DUNLIN_ANY_KIND, MPI_2INT, .count = 2}, "any int32[4]");
    check_differs(client, (dunlin_parameter){DUNLIN_REDUCE, MPI_INT, .count = DUNLIN_VARYING},
                  "reduce int32[]");
    check_differs(client, (dunlin_parameter){DUNLIN_ARRAY, MPI_INT, .count = 1}, "array int32");
    check_differs(client, (dunlin_parameter){DUNLIN_REDUCE, MPI_INT, 1, .encoding = "metres"},
                  "reduce int32 as metres");

    check_invalid(client, (dunlin_parameter){.type = MPI_INT, .count = 1},
                  "argument 0 of red.get has no valid kind");
    check_invalid(client, (dunlin_parameter){DUNLIN_GATHER, .count = 1},
                  "argument 0 of red.get has no datatype");
    check_invalid(
        client, (dunlin_parameter){DUNLIN_GATHER, .type = MPI_INT},
        "argument 0 of red.get needs a count of DUNLIN_VARYING, or from 1 to what fills 2^52 bytes");

    CHECK_OK(try_call(client, "RED", "G_et", (dunlin_parameter){DUNLIN_ANY_KIND, MPI_INT32_T, .count = 1},
                      &answer));
    CHECK_EQUAL(answer, 2 * 10);
    CHECK_OK(try_call(client, "blue", "get", sum, &answer));
    CHECK_EQUAL(answer, 2 * 7);
    CHECK_OK(dunlin_stop(client));
}

/* The servers may list them in different orders. */
static void serve_two_services(void)
{
    dunlin_service red = {"red", 1, &get, &(int){10}}, blue = {"blue", 1, &get, &(int){7}};
    CHECK_OK(dunlin_serve(both.bridge, 2, (dunlin_service[]){red, blue, red} + both.rank));
}

/* Server 1 declares these methods instead. */
static dunlin_failure *open_with(int count, const dunlin_method *methods)
{
    dunlin_client *client;
    if (both.is_client)
        return dunlin_connect(both.bridge, &client);
    return dunlin_serve(both.bridge, 1,
                        &(dunlin_service){"s", both.rank ? count : 1, both.rank ? methods : &get, NULL});
}

static void refuse_to_open(void)
{
    dunlin_parameter varying = sum;
    varying.count = DUNLIN_VARYING;
    CHECK_FAILURE(open_with(0, NULL), DUNLIN_DISAGREEMENT, "servers 0 and 1 declare different methods");
    CHECK_FAILURE(open_with(2, (dunlin_method[]){get, get}), DUNLIN_MISUSE,
                  "server 1: s.get is declared twice");
    CHECK_FAILURE(open_with(1, &(dunlin_method){.name = "get"}), DUNLIN_MISUSE,
                  "server 1: s.get has no function to run");
    CHECK_FAILURE(open_with(1, &(dunlin_method){"get", 1, &varying, 0, NULL, tell_state}), DUNLIN_MISUSE,
                  "server 1: argument 0 of s.get varies in size, so no MPI operation can fold it");

    dunlin_client *client;
    const char *sides = "all of one group must serve, and all of the other must connect";
    CHECK_FAILURE(dunlin_connect(both.bridge, &client), DUNLIN_MISUSE, sides);
    CHECK_FAILURE(dunlin_serve(both.bridge, 0, NULL), DUNLIN_MISUSE, sides);
    const char *inter = "calls need an intercommunicator between the clients and the servers";
    CHECK_FAILURE(dunlin_connect(both.own, &client), DUNLIN_MISUSE, inter);
    CHECK_FAILURE(dunlin_serve(MPI_COMM_NULL, 0, NULL), DUNLIN_MISUSE, inter);
}

/* The client greets as a later version would. */
static void refuse_another_protocol(void)
{
    if (both.is_server) {
        CHECK_FAILURE(dunlin_serve(both.bridge, 0, NULL), DUNLIN_BAD_PROTOCOL,
                      "this process speaks protocol 2, and another speaks 3");
        return;
    }
    MPI_Comm merged;
    uint64_t greetings[3][4];
    MPI_Intercomm_merge(both.bridge, true, &merged);
    MPI_Allgather((uint64_t[4]){3}, 4, MPI_UINT64_T, greetings, 4, MPI_UINT64_T, merged);
    CHECK_EQUAL(greetings[0][0], DUNLIN_CALL_PROTOCOL);
    MPI_Comm_free(&merged);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    both = groups_new(1, 2);
    refuse_to_open();
    refuse_another_protocol();
    if (both.is_client)
        call_two_services();
    else
        serve_two_services();
    groups_free(&both);
    MPI_Finalize();
}
