/* Sets a collective remote call beside the protocol that people write by hand, on the same MPI.
 *
 *     mpicc -O2 bench/call.c -ldunlin_call -o call && mpiexec -n 16 ./call [CLIENTS [CALLS]]
 *
 * By hand, client 0 announces the method to every server, every client sends its integers to every server in
 * one message, and every server answers every client in one message. Both versions combine the integers as
 * reduce, scan, gather, reduce, scan, gather, or only the first of those, in both directions. */
#include <dunlin/call.h>
#include <stdio.h>
#include <stdlib.h>

#include "median.h"

enum { MOST_VALUES = 6, MOST_RANKS = 256, TRIALS = 15 };
enum { TAG_METHOD, TAG_VALUES };

static MPI_Comm group, bridge;
static int rank, remote_size;

static const dunlin_parameter six[MOST_VALUES] = {
    {.kind = DUNLIN_REDUCE, .type = MPI_INT, .count = 1, .op = MPI_SUM},
    {.kind = DUNLIN_SCAN, .type = MPI_INT, .count = 1, .op = MPI_SUM},
    {.kind = DUNLIN_GATHER, .type = MPI_INT, .count = 1},
    {.kind = DUNLIN_REDUCE, .type = MPI_INT, .count = 1, .op = MPI_SUM},
    {.kind = DUNLIN_SCAN, .type = MPI_INT, .count = 1, .op = MPI_SUM},
    {.kind = DUNLIN_GATHER, .type = MPI_INT, .count = 1},
};

/* What one rank has received: a fold is at [i][0]. */
static int combined[MOST_VALUES][MOST_RANKS];

static void send_to_all(const int *values, int count)
{
    for (int peer = 0; peer < remote_size; peer++)
        MPI_Send(values, count, MPI_INT, peer, TAG_VALUES, bridge);
}

static void receive_from_all(int count)
{
    for (int i = 0; i < count; i++)
        combined[i][0] = 0;
    for (int peer = 0; peer < remote_size; peer++) {
        int values[MOST_VALUES];
        MPI_Recv(values, count, MPI_INT, peer, TAG_VALUES, bridge, MPI_STATUS_IGNORE);
        for (int i = 0; i < count; i++) {
            if (six[i].kind == DUNLIN_GATHER)
                combined[i][peer] = values[i];
            else if (six[i].kind == DUNLIN_REDUCE || peer < rank)
                combined[i][0] += values[i];
        }
    }
}

/* The method is the number of values, and 0 stops. */
static void announce(int method)
{
    for (int server = 0; rank == 0 && server < remote_size; server++)
        MPI_Send(&method, 1, MPI_INT, server, TAG_METHOD, bridge);
}

static void serve_by_hand(void)
{
    for (;;) {
        int count, results[MOST_VALUES];
        MPI_Recv(&count, 1, MPI_INT, 0, TAG_METHOD, bridge, MPI_STATUS_IGNORE);
        if (count == 0)
            return;
        receive_from_all(count);
        for (int i = 0; i < count; i++)
            results[i] = combined[i][0];
        send_to_all(results, count);
    }
}

static dunlin_failure *echo(dunlin_invocation *call)
{
    dunlin_value results[MOST_VALUES];
    for (int i = 0, count = *(const int *)call->state; i < count; i++)
        results[i] = dunlin_one(call->arguments[i].data);
    return dunlin_return(call, results);
}

static void check(dunlin_failure *failure)
{
    if (failure) {
        fprintf(stderr, "%s\n", failure->text);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static const int ones[MOST_VALUES] = {1, 1, 1, 1, 1, 1};

static double time_by_hand(int count, int calls)
{
    MPI_Barrier(group);
    double start = MPI_Wtime();
    for (int call = 0; call < calls; call++) {
        announce(count);
        send_to_all(ones, count);
        receive_from_all(count);
    }
    double seconds = MPI_Wtime() - start;
    announce(0);
    return seconds;
}

static double time_library(const dunlin_service *service, int count, int calls)
{
    dunlin_client *client;
    dunlin_proxy *proxy;
    check(dunlin_connect(bridge, &client));
    check(dunlin_bind(client, service, &proxy));
    dunlin_value arguments[MOST_VALUES];
    dunlin_received results[MOST_VALUES];
    for (int i = 0; i < count; i++) {
        arguments[i] = dunlin_one(&ones[i]);
        results[i] = dunlin_into(combined[i], MOST_RANKS);
    }
    MPI_Barrier(group);
    double start = MPI_Wtime();
    for (int call = 0; call < calls; call++)
        check(dunlin_call(proxy, 0, arguments, results));
    double seconds = MPI_Wtime() - start;
    check(dunlin_stop(client));
    return seconds;
}

/* The two take turns, so that both meet the same state of the machine. */
static void measure(bool is_client, int clients, int count, int calls)
{
    dunlin_method method = {"echo", count, six, count, six, echo};
    dunlin_service service = {"bench", 1, &method, &count};
    double by_hand[TRIALS], library[TRIALS];
    for (int trial = 0; trial < TRIALS; trial++) {
        if (!is_client) {
            serve_by_hand();
            check(dunlin_serve(bridge, 1, &service));
            continue;
        }
        by_hand[trial] = time_by_hand(count, calls) / calls * 1e6;
        combined[0][0] = 0;
        library[trial] = time_library(&service, count, calls) / calls * 1e6;
        if (combined[0][0] != clients * remote_size)
            check(dunlin_fail("the sum is %d, expected %d", combined[0][0], clients * remote_size));
    }
    if (is_client && rank == 0)
        printf("%dx%d, %d integer%s each way: by hand %.3f us, dunlin_call %.3f us, ratio %.2f\n", clients,
               remote_size, count, count > 1 ? "s" : "", median(by_hand, TRIALS), median(library, TRIALS),
               median(library, TRIALS) / median(by_hand, TRIALS));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int world_rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int clients = argc > 1 ? atoi(argv[1]) : size / 2;
    int calls = argc > 2 ? atoi(argv[2]) : size == 2 ? 50000 : 1000;
    if (clients < 1 || clients >= size || size > MOST_RANKS || calls < 1)
        check(dunlin_fail("usage: mpiexec -n RANKS call [CLIENTS [CALLS]], with 0 < CLIENTS < RANKS <= 256"));

    bool is_client = world_rank < clients;
    MPI_Comm_split(MPI_COMM_WORLD, is_client, 0, &group);
    MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, is_client ? clients : 0, 0, &bridge);
    MPI_Comm_rank(group, &rank);
    MPI_Comm_remote_size(bridge, &remote_size);
    measure(is_client, clients, 1, calls);
    measure(is_client, clients, MOST_VALUES, calls);
    MPI_Finalize();
    return 0;
}
