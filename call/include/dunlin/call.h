/* dunlin/call.h: collective remote calls. M clients call a service that runs on N servers.
 *
 * The two groups share an intercommunicator. All clients make each call together and in the same order, each
 * server runs the method once, and its results flow back. docs/calls.md is the manual. Link with
 * -ldunlin_call.
 *
 * A function that can fail returns a dunlin_failure, or NULL on success. A client, with its proxies and
 * pending calls, is used by one thread at a time. An error of MPI itself, or a lack of memory, ends
 * the job. */
#ifndef DUNLIN_CALL_H
#define DUNLIN_CALL_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both sides must speak the same version, or they fail to connect. */
#define DUNLIN_CALL_PROTOCOL 1

/* Failures */

typedef enum {
    DUNLIN_METHOD_FAILED = 1,  /* a server's method failed, or a sender passed dunlin_failed */
    DUNLIN_DISAGREEMENT = 2,   /* clients made different calls, or servers offer different methods */
    DUNLIN_UNKNOWN_METHOD = 3, /* the servers have no method of that name */
    DUNLIN_WRONG_SIGNATURE = 4,
    DUNLIN_WRONG_LENGTH = 5, /* of a scatter, of a value, of an array's blocks, or of the room for a result */
    DUNLIN_MISUSE = 6,       /* an invalid declaration, communicator or argument */
    DUNLIN_BAD_PROTOCOL = 7  /* another version, or a message that cannot be read */
} dunlin_cause;

typedef enum { DUNLIN_CLIENT = 0, DUNLIN_SERVER = 1 } dunlin_side;

/* One failure, and through `next` the others of the same call. The caller frees the list. */
typedef struct dunlin_failure {
    dunlin_cause cause;
    dunlin_side side;   /* where it arose, */
    int rank;           /* with the rank in that group, or -1 */
    bool earlier;       /* It arose in a call that nobody waited for. The call that reports it did not run. */
    const char *method; /* "service.method", or "" */
    const char *message; /* at most 8191 bytes */
    const char *text;    /* all of the above, for people */
    struct dunlin_failure *next;
} dunlin_failure;

/* A failure for a method to return. The format is printf's. */
#ifdef __GNUC__
__attribute__((format(printf, 1, 2)))
#endif
dunlin_failure *
dunlin_fail(const char *format, ...);

/* The same without a format, for languages that cannot call a variadic function. */
dunlin_failure *dunlin_fail_with(const char *message);

void dunlin_failure_free(dunlin_failure *failure);

/* Sending values. They are copied before the function that takes them returns. */

typedef enum { DUNLIN_ONE = 0, DUNLIN_EACH = 1, DUNLIN_BLOCK = 2, DUNLIN_FAILED = 3 } dunlin_form;

/* Made by the functions below. */
typedef struct {
    dunlin_form form;
    const void *data;
    MPI_Count count; /* elements, or values for DUNLIN_EACH; -1 is the declared count */
    const MPI_Count *counts;
    MPI_Count first, total;
} dunlin_value;

/* One value for all receivers. */
static inline dunlin_value dunlin_one(const void *data)
{
    dunlin_value value = {DUNLIN_ONE, data, -1, NULL, 0, 0};
    return value;
}

/* The same, for a parameter of varying size. */
static inline dunlin_value dunlin_one_sized(const void *data, MPI_Count count)
{
    dunlin_value value = {DUNLIN_ONE, data, count, NULL, 0, 0};
    return value;
}

/* A scatter: one value for each receiver, one after another. `values` must be the number of receivers. */
static inline dunlin_value dunlin_each(const void *data, int values)
{
    dunlin_value value = {DUNLIN_EACH, data, values, NULL, 0, 0};
    return value;
}

/* The same, where value j has counts[j] elements. */
static inline dunlin_value dunlin_each_sized(const void *data, int values, const MPI_Count *counts)
{
    dunlin_value value = {DUNLIN_EACH, data, values, counts, 0, 0};
    return value;
}

/* This sender's `count` elements, from index `first` on, of a distributed array of `total`. The senders'
 * blocks may have any sizes, and must cover the array in rank order. */
static inline dunlin_value dunlin_block(const void *data, MPI_Count first, MPI_Count count, MPI_Count total)
{
    dunlin_value value = {DUNLIN_BLOCK, data, count, NULL, first, total};
    return value;
}

/* In place of a value that this sender could not make: the call fails for all, with this message. */
static inline dunlin_value dunlin_failed(const char *message)
{
    dunlin_value value = {DUNLIN_FAILED, message, 0, NULL, 0, 0};
    return value;
}

/* Where the block of receiver `rank` starts. It ends where that of rank + 1 starts. */
static inline MPI_Count dunlin_block_start(MPI_Count total, int rank, int ranks)
{
    MPI_Count longer = total % ranks;
    return total / ranks * rank + (rank < longer ? rank : longer);
}

/* Receiving values */

/* What arrived for one parameter. For a result, start from dunlin_into, or from {0} to let the library find
 * the memory; it reuses that memory in later calls, until dunlin_received_free. */
typedef struct {
    void *data;         /* the elements, laid out as the parameter's datatype says */
    MPI_Count capacity; /* the elements that the caller's own `data` has room for */
    MPI_Count *counts;  /* the elements in each value of varying size; beside the caller's own `data`, it is
                           the caller's array with room for every sender, or NULL */
    MPI_Count count;    /* the elements in `data` */
    int values;         /* how many values they make: 1 for a fold or a block */
    MPI_Count first, total; /* of a distributed array: the index of data[0], and the whole length */
    void *memory;           /* the library's */
    size_t memory_size;
} dunlin_received;

static inline dunlin_received dunlin_into(void *data, MPI_Count capacity)
{
    dunlin_received received = {data, capacity, NULL, 0, 0, 0, 0, NULL, 0};
    return received;
}

void dunlin_received_free(dunlin_received *received);

/* Declaring a service. Declarations are copied, but their datatypes and operations must live until
 * the stop. */

typedef enum {
    DUNLIN_GATHER = 1,  /* all the senders' values, in rank order */
    DUNLIN_REDUCE = 2,  /* ((start op value 0) op value 1) op ... */
    DUNLIN_SCAN = 3,    /* the same over the senders below the receiver's rank */
    DUNLIN_ARRAY = 4,   /* the receiver's block of a distributed array */
    DUNLIN_ANY_KIND = 5 /* agrees with gather, reduce or scan on the other side, and receives as gather */
} dunlin_kind;

#define DUNLIN_VARYING (-1)

typedef struct {
    dunlin_kind kind;
    MPI_Datatype type; /* the sides may lay it out differently, but its basic types must agree */
    MPI_Count count;   /* the elements in a value, or DUNLIN_VARYING; ignored for an array */

    /* Only the receiver of a reduce or a scan reads these two. The operation need neither commute nor be
     * associative. Without one (0 or MPI_OP_NULL) the receiver gets the values to fold, as in a gather. */
    MPI_Op op;
    const void *start; /* a value, or NULL for zero bytes */

    const char *encoding; /* NULL, or a name for what the elements mean, on which the sides must agree */
} dunlin_parameter;

/* What a method is given. It and its arguments are valid until the method returns. */
typedef struct {
    const dunlin_received *arguments;
    void *state; /* the service's */
    int method;  /* the index in the service's methods */
    int rank;    /* of this server */
    int servers, clients;
} dunlin_invocation;

typedef struct {
    const char *name;
    int argument_count;
    const dunlin_parameter *arguments;
    int result_count;
    const dunlin_parameter *results;

    /* Servers only. It returns dunlin_return(...), or a failure, or NULL if it has no results. */
    dunlin_failure *(*run)(dunlin_invocation *call);
} dunlin_method;

/* The sides find each other's services and methods by name, whatever the case of its ASCII headers. */
typedef struct {
    const char *name;
    int method_count;
    const dunlin_method *methods;
    void *state;
} dunlin_service;

/* Servers */

/* Answers calls until the clients stop. All servers call it with the same methods, while all clients call
 * dunlin_connect. The calls travel apart from the program's own messages on the intercommunicator. */
dunlin_failure *dunlin_serve(MPI_Comm intercomm, int service_count, const dunlin_service *services);

/* Gives the running method's results, one for each that it declares. */
dunlin_failure *dunlin_return(dunlin_invocation *call, const dunlin_value *results);

/* Clients */

typedef struct dunlin_client dunlin_client;
typedef struct dunlin_proxy dunlin_proxy;
typedef struct dunlin_pending dunlin_pending;

/* Collective over both groups. */
dunlin_failure *dunlin_connect(MPI_Comm intercomm, dunlin_client **client);

/* Local. The proxy lives until the stop. A method that the servers lack, or declare otherwise, fails when it
 * is called. */
dunlin_failure *dunlin_bind(dunlin_client *client, const dunlin_service *service, dunlin_proxy **proxy);

/* Calls the method with that index in the proxy's service, and waits for the results; NULL discards them. If
 * the method has none it does not wait, and a failure is reported by the next call that waits, or by the
 * stop. */
dunlin_failure *dunlin_call(dunlin_proxy *proxy, int method, const dunlin_value *arguments,
                            dunlin_received *results);

/* Starts a call, which the servers answer even if it has no results. Each must be given to
 * dunlin_wait once. */
dunlin_pending *dunlin_start(dunlin_proxy *proxy, int method, const dunlin_value *arguments);

/* Whether dunlin_wait would return at once. It never waits. */
bool dunlin_test(dunlin_pending *pending);

/* Ends a pending call and frees it. Calls may be waited for in any order, and after the stop. */
dunlin_failure *dunlin_wait(dunlin_pending *pending, dunlin_received *results);

/* Waits until the servers have run every call, makes dunlin_serve return, and frees the client whether or not
 * it reports a failure. All clients call it. */
dunlin_failure *dunlin_stop(dunlin_client *client);

#ifdef __cplusplus
}
#endif

#endif
