/* What the tests of collective calls share: two groups and their intercommunicator, and checks
 * of failures. */
#pragma once

#include "check.h"

#include <dunlin/call.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define VALUES(...) ((const dunlin_value[]){__VA_ARGS__})

#define CHECK_OK(call) check_ok(__FILE__, __LINE__, (call))

/* The call gives exactly one failure, with this cause and text. */
#define CHECK_FAILURE(call, cause, text) CHECK_OK(check_failure(__FILE__, __LINE__, (call), (cause), (text)))

/* The same for the first failure of a list. It gives the rest. */
#define CHECK_FIRST_FAILURE(call, cause, text) check_failure(__FILE__, __LINE__, (call), (cause), (text))

static inline void check_ok(const char *file, int line, const dunlin_failure *failure)
{
    if (failure)
        check_fail(file, line, "unexpected failure: %s", failure->text);
}

static inline dunlin_failure *check_failure(const char *file, int line, dunlin_failure *failure,
                                            dunlin_cause cause, const char *text)
{
    if (!failure)
        check_fail(file, line, "no failure, expected \"%s\"", text);
    check_string(file, line, "the failure", failure->text, text);
    check_equal(file, line, "its cause", failure->cause, cause);
    dunlin_failure *rest = failure->next;
    failure->next = NULL;
    dunlin_failure_free(failure);
    return rest;
}

/* The first ranks of the world are clients, and the next ones are servers. The others take no part. */
typedef struct {
    int clients, servers, rank;
    bool is_client, is_server;
    MPI_Comm own, bridge;
} groups;

static inline groups groups_new(int clients, int servers)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    groups made = {
        clients,       servers,      -1, rank < clients, rank >= clients && rank < clients + servers,
        MPI_COMM_NULL, MPI_COMM_NULL};
    MPI_Comm_split(MPI_COMM_WORLD, rank < clients + servers ? made.is_client : MPI_UNDEFINED, 0, &made.own);
    if (made.own != MPI_COMM_NULL) {
        MPI_Intercomm_create(made.own, 0, MPI_COMM_WORLD, made.is_client ? clients : 0, 0, &made.bridge);
        MPI_Comm_rank(made.own, &made.rank);
    }
    return made;
}

static inline void groups_free(groups *both)
{
    if (both->own != MPI_COMM_NULL) {
        MPI_Comm_free(&both->bridge);
        MPI_Comm_free(&both->own);
    }
}

static inline int world_size(void)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

typedef struct {
    dunlin_client *client;
    dunlin_proxy *proxy;
} connection;

static inline connection connect_to(MPI_Comm bridge, const dunlin_service *service)
{
    connection made;
    CHECK_OK(dunlin_connect(bridge, &made.client));
    CHECK_OK(dunlin_bind(made.client, service, &made.proxy));
    return made;
}

/* The servers serve, while the clients connect, run the script and stop. */
static inline void run_script(const groups *both, const dunlin_service *service,
                              void (*script)(dunlin_proxy *))
{
    if (both->is_server)
        CHECK_OK(dunlin_serve(both->bridge, 1, service));
    if (both->is_client) {
        connection link = connect_to(both->bridge, service);
        script(link.proxy);
        CHECK_OK(dunlin_stop(link.client));
    }
}
