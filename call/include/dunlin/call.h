/* dunlin/call.h: collective remote calls. M clients call a service that runs on N servers.
 *
 * The two groups share an intercommunicator. All clients make each call together and in the same order, each
 * server runs the method once, and its results flow back. docs/calls.md is the manual. Link with
 * -ldunlin_call.
 *
 * A function that can fail returns a dunlin_failure, or NULL on success. A client, with its proxies and
 * pending calls, is used by one thread at a time. An error of MPI itself, or a lack of memory, ends
 * the job. The inline functions only fill structs, so a binding can do without them. */
#ifndef DUNLIN_CALL_H
#define DUNLIN_CALL_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both sides must speak the same version, or they fail to connect. */
#define DUNLIN_CALL_PROTOCOL 2

/* Failures */

typedef enum {
    DUNLIN_METHOD_FAILED = 1,  /* a server's method failed, or a sender passed dunlin_failed */
    DUNLIN_DISAGREEMENT = 2,   /* clients made different calls, or servers offer different methods */
    DUNLIN_UNKNOWN_METHOD = 3, /* the servers have no method of that name */
    DUNLIN_WRONG_SIGNATURE = 4,
    DUNLIN_WRONG_LENGTH = 5, /* of a scatter, of a value, of an array's parts, or of the room for a result */
    DUNLIN_MISUSE = 6,       /* an invalid declaration, communicator or argument */
    DUNLIN_BAD_PROTOCOL = 7, /* another version, or a message that cannot be read */
    DUNLIN_TIMED_OUT = 8,
    DUNLIN_CANCELLED = 9,
    DUNLIN_STRANDED = 10 /* a server has failed, and the others have not finished that call */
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

/* Parts of distributed arrays. Indices start at 0, and (i, j) names the same element on both sides. */

#define DUNLIN_MOST_DIMENSIONS 32

/* Which index runs fastest in a rank's own memory: the last, as in C, or the first, as in Fortran. */
typedef enum { DUNLIN_ROW_MAJOR = 0, DUNLIN_COLUMN_MAJOR = 1 } dunlin_order;

#define DUNLIN_TO_THE_END (-1)

/* The indices that a part has along one axis of the array: `count` of them from `first` on, in blocks of
 * `block` that start `stride` apart. If both are 0 they are one range. */
typedef struct {
    MPI_Count total; /* the whole array's length along this axis */
    MPI_Count first;
    MPI_Count count; /* or DUNLIN_TO_THE_END */
    MPI_Count block, stride;
} dunlin_axis;

/* Where the even block of `rank` starts. It ends where that of rank + 1 starts. */
static inline MPI_Count dunlin_block_start(MPI_Count total, int rank, int ranks)
{
    MPI_Count longer = total % ranks;
    return total / ranks * rank + (rank < longer ? rank : longer);
}

static inline dunlin_axis dunlin_range(MPI_Count total, MPI_Count first, MPI_Count count)
{
    dunlin_axis axis = {total, first, count, 0, 0};
    return axis;
}

/* One of `ranks` even blocks. With one rank it is the whole axis. */
static inline dunlin_axis dunlin_even(MPI_Count total, int rank, int ranks)
{
    MPI_Count first = dunlin_block_start(total, rank, ranks);
    return dunlin_range(total, first, dunlin_block_start(total, rank + 1, ranks) - first);
}

/* Blocks of this length are dealt to `ranks` ranks in turn. */
static inline dunlin_axis dunlin_cyclic(MPI_Count total, MPI_Count block, int rank, int ranks)
{
    dunlin_axis axis = {total, rank * block, DUNLIN_TO_THE_END, block, ranks * (block ? block : 1)};
    return axis;
}

/* The elements of an array that one rank has. Only the library makes one, and it never changes. These
 * functions call no MPI function, and any thread may use them. */
typedef struct {
    int dimensions;
    dunlin_order order;
    const dunlin_axis *axes;  /* with their counts worked out; of a list only `total` has a meaning */
    MPI_Count count;          /* of elements */
    const MPI_Count *indices; /* of a list, and otherwise NULL */
} dunlin_part;

/* A box, a block-cyclic part, or any mixture of the two: all elements whose indices lie on these axes. */
dunlin_failure *dunlin_part_new(int dimensions, const dunlin_axis *axes, dunlin_order order,
                                const dunlin_part **part);

/* These elements, in this sequence. An index counts through the whole array in `order`, so (i, j) is
 * i * shape[1] + j if that is row-major, and i + j * shape[0] if not. */
dunlin_failure *dunlin_part_new_list(int dimensions, const MPI_Count *shape, dunlin_order order,
                                     MPI_Count count, const MPI_Count *indices, const dunlin_part **part);

/* Gives the same part, which must then be freed once more. The library shares those that it still needs. */
const dunlin_part *dunlin_part_share(const dunlin_part *part);
void dunlin_part_free(const dunlin_part *part);

/* Sending values. Their memory is free again when the function that takes them returns. */

typedef enum {
    DUNLIN_ONE = 0,
    DUNLIN_EACH = 1,
    DUNLIN_BLOCK = 2,
    DUNLIN_FAILED = 3,
    DUNLIN_PART = 4
} dunlin_form;

/* Made by the functions below, which leave zeros in the fields that they do not need. */
typedef struct {
    dunlin_form form;
    const void *data;
    MPI_Count count; /* elements, or values for DUNLIN_EACH; -1 is the declared count */
    const MPI_Count *counts;
    MPI_Count first, total;
    const dunlin_part *part;
    const MPI_Count *steps;
    bool is_kept;
    void (*release)(void *owner);
    void *owner;
} dunlin_value;

/* One value for all receivers, for a parameter of varying size. */
static inline dunlin_value dunlin_one_sized(const void *data, MPI_Count count)
{
    dunlin_value value = {DUNLIN_ONE, data, count, NULL, 0, 0, NULL, NULL, false, NULL, NULL};
    return value;
}

/* The same, of the declared size. */
static inline dunlin_value dunlin_one(const void *data)
{
    return dunlin_one_sized(data, -1);
}

/* A scatter: one value for each receiver, one after another, where value j has counts[j] elements. `values`
 * must be the number of receivers. */
static inline dunlin_value dunlin_each_sized(const void *data, int values, const MPI_Count *counts)
{
    dunlin_value value = dunlin_one_sized(data, values);
    value.form = DUNLIN_EACH;
    value.counts = counts;
    return value;
}

/* The same, of the declared size. */
static inline dunlin_value dunlin_each(const void *data, int values)
{
    return dunlin_each_sized(data, values, NULL);
}

/* This sender's part of a distributed array. The senders' parts must hold each element once. `data` is the
 * part's first element, and steps[d] says how many elements further the next one along axis d lies. A list
 * has one step. With NULL the elements lie side by side, in the part's order. */
static inline dunlin_value dunlin_strided(const void *data, const dunlin_part *part, const MPI_Count *steps)
{
    dunlin_value value = dunlin_one(data);
    value.form = DUNLIN_PART;
    value.part = part;
    value.steps = steps;
    return value;
}

static inline dunlin_value dunlin_array(const void *data, const dunlin_part *part)
{
    return dunlin_strided(data, part, NULL);
}

/* The same for an array of one dimension and `total` elements, of which this sender has one range. */
static inline dunlin_value dunlin_block(const void *data, MPI_Count first, MPI_Count count, MPI_Count total)
{
    dunlin_value value = dunlin_one_sized(data, count);
    value.form = DUNLIN_BLOCK;
    value.first = first;
    value.total = total;
    return value;
}

/* In place of a value that this sender could not make: the call fails for all, with this message. */
static inline dunlin_value dunlin_failed(const char *message)
{
    dunlin_value value = dunlin_one_sized(message, 0);
    value.form = DUNLIN_FAILED;
    return value;
}

/* Saves a copy of a large result: its memory stays unchanged until this server starts its next method, or
 * dunlin_serve returns. */
static inline dunlin_value dunlin_kept(dunlin_value value)
{
    value.is_kept = true;
    return value;
}

/* Saves a copy of any large value: its memory stays unchanged until the library calls release(owner). It does
 * that once, also after a failure, inside this or a later function of the same client or server. Only a stop
 * that is given up may leave it undone. Unless the call was given up, an argument is released by the time
 * that the call has been waited for. A result that is also kept is released before the next method starts. */
static inline dunlin_value dunlin_lent(dunlin_value value, void (*release)(void *owner), void *owner)
{
    value.release = release;
    value.owner = owner;
    return value;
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
    int values;         /* how many values they make: 1 for a fold or an array */
    MPI_Count first, total; /* of a distributed array: the row-major index of data[0], and the whole length */
    void *memory;           /* the library's */
    size_t memory_size;
    const dunlin_part *part; /* of a distributed array, unless `data` is the caller's own; it lasts as long as
                                `memory` would */
    const MPI_Count *steps;  /* set by the caller beside its own `data`, as in dunlin_strided, or NULL */
} dunlin_received;

static inline dunlin_received dunlin_into(void *data, MPI_Count capacity)
{
    dunlin_received received = {data, capacity, NULL, 0, 0, 0, 0, NULL, 0, NULL, NULL};
    return received;
}

void dunlin_received_free(dunlin_received *received);

/* Declaring a service. Declarations are copied, but their datatypes and operations must live until
 * the stop. */

typedef enum {
    DUNLIN_GATHER = 1,  /* all the senders' values, in rank order */
    DUNLIN_REDUCE = 2,  /* ((start op value 0) op value 1) op ... */
    DUNLIN_SCAN = 3,    /* the same over the senders below the receiver's rank */
    DUNLIN_ARRAY = 4,   /* the receiver's part of a distributed array */
    DUNLIN_ANY_KIND = 5 /* agrees with gather, reduce or scan on the other side, and receives as gather */
} dunlin_kind;

#define DUNLIN_VARYING (-1)

/* How C holds a schema's `T[]` and `T[,]`. A list whose count is -1 is null. */
typedef struct {
    MPI_Count count;
    const void *items;
} dunlin_list;

typedef struct {
    MPI_Count rows, columns;
    const void *items; /* row-major */
} dunlin_matrix;

/* Makes this server's part of an argument, which the library frees. The servers' parts may overlap, and need
 * not cover the array. All servers run it together, whenever the exchange is planned. */
typedef dunlin_failure *dunlin_chooser(void *context, int dimensions, const MPI_Count *shape, int rank,
                                       int servers, const dunlin_part **part);

/* Gives memory for `count` elements, which are sender `index`'s value, or with index 0 the fold or the part
 * of an array. `received` has its count, values and part, and may be given steps. NULL for a count above 0
 * makes the call fail. The memory is written until the method starts, or the client's call or wait returns.
 */
typedef void *dunlin_allocator(void *context, dunlin_received *received, int index, MPI_Count count);

typedef struct {
    dunlin_kind kind;
    MPI_Datatype type; /* the sides may lay it out differently, but its basic types must agree */
    MPI_Count count;   /* the elements in a value, or DUNLIN_VARYING; ignored for an array */

    /* Only the receiver of a reduce or a scan reads these two. The operation need neither commute nor be
     * associative. Without one (0 or MPI_OP_NULL) the receiver gets the values to fold, as in a gather. */
    MPI_Op op;
    const void *start; /* a value, or NULL for zero bytes */

    const char *encoding; /* NULL, or a name for what the elements mean, on which the sides must agree */

    /* NULL, or the element's type in words that all languages share, such as "{name: string, at:
     * float64[3]}". With no `type`, elements are the matching C structs. With MPI_BYTE, values of a schema
     * that varies in size are their encoded bytes. An encoding beside it counts only where the other side has
     * no schema. */
    const char *schema;

    /* Only the receiver reads the rest. Unless it chooses its part of an array, it gets an even block of the
     * first axis, which lies in memory in this order. */
    dunlin_order order;
    dunlin_chooser *choose;     /* servers only; a client has dunlin_want */
    dunlin_allocator *allocate; /* in place of the library's memory; `data` and `counts` then stay NULL */
    void *context;              /* for those two, and the next */

    /* NULL, or for memory that can be held still only briefly. It follows each call of `allocate`, before any
     * other callback, once that memory is written. In between, only messages that have been sent are awaited.
     */
    void (*filled)(void *context);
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

/* The sides find each other's services and methods by name, whatever its underscores and the case of its
 * ASCII letters. */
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

/* Whether a client has given up the running call. The servers may learn that at different times. */
bool dunlin_cancelled(dunlin_invocation *call);

/* Has the servers choose their parts anew, in the calls that the clients make once they have waited for this
 * one or a later one. */
void dunlin_choose_again(dunlin_invocation *call);

/* Clients */

typedef struct dunlin_client dunlin_client;
typedef struct dunlin_proxy dunlin_proxy;
typedef struct dunlin_pending dunlin_pending;

/* Collective over both groups. */
dunlin_failure *dunlin_connect(MPI_Comm intercomm, dunlin_client **client);

/* Local. The proxy lives until the stop. A method that the servers lack, or declare otherwise, fails when it
 * is called. */
dunlin_failure *dunlin_bind(dunlin_client *client, const dunlin_service *service, dunlin_proxy **proxy);

/* Local. Says which part of that result this client wants in the calls that it makes from now on. The
 * clients' parts may overlap, and need not cover the array. By default, or with NULL, it gets the part that
 * it passed as the first argument of the same shape; dunlin_block does not count. Failing that it gets an
 * even block. */
dunlin_failure *dunlin_want(dunlin_proxy *proxy, int method, int result, const dunlin_part *part);

/* Local. This client gives up each call that it makes from now on, and the stop, so many seconds after it
 * began. With 0, the default, or INFINITY it waits as long as it takes. */
dunlin_failure *dunlin_set_time_limit(dunlin_client *client, double seconds);

/* Calls the method with that index in the proxy's service, and waits for the results; NULL discards them. If
 * the method has none it does not wait, and a failure is reported by the next call that waits, or by the
 * stop. */
dunlin_failure *dunlin_call(dunlin_proxy *proxy, int method, const dunlin_value *arguments,
                            dunlin_received *results);

/* Starts a call, which the servers answer even if it has no results. Each must be given to
 * dunlin_wait once. */
dunlin_pending *dunlin_start(dunlin_proxy *proxy, int method, const dunlin_value *arguments);

/* Whether dunlin_wait would have only the results to take: the answer has come, or the call is given up. It
 * never waits. */
bool dunlin_test(dunlin_pending *pending);

/* Tests for up to so many seconds, which may be INFINITY. It spins at first, and then sleeps for a sixteenth
 * of the time so far, up to 1 ms. */
bool dunlin_test_for(dunlin_pending *pending, double seconds);

/* Gives up the call, unless its answer has come. It only sets a flag, so any thread may call it at any thread
 * level, up to the start of dunlin_wait. The next test or wait of this call acts on it, and tells the
 * servers. So does that of a later call, once this is the first without an answer. */
void dunlin_cancel(dunlin_pending *pending);

/* Ends a pending call and frees it. Calls may be waited for in any order, and after the stop. */
dunlin_failure *dunlin_wait(dunlin_pending *pending, dunlin_received *results);

/* Waits until the servers have run every call, makes dunlin_serve return, and frees the client whether or not
 * it reports a failure. All clients call it. */
dunlin_failure *dunlin_stop(dunlin_client *client);

#ifdef __cplusplus
}
#endif

#endif
