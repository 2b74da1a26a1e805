/* What one rank sends and receives in one call: a client's arguments and results, or a server's results and
 * arguments. Fortran calls the functions of sending.c and receiving.c, with indices from 1; native.f90
 * declares them.
 *
 * A fault in sending is kept, and fails the call for all ranks. One in receiving is given back at once. */
#pragma once

#include "signature.h"
#include "stream.h"

/* In place of a receiver's or a sender's rank. */
enum { REMOTE_ALL = -1 };

typedef struct {
    remote_stream stream;
    dn_bytes bytes, counts;
    int values; /* that have been begun */
    bool is_lent;
    const dunlin_part *part; /* the latest */
    MPI_Count steps[FORTRAN_MAX_RANK];
} remote_outgoing;

typedef struct {
    remote_stream stream;
    int sender;    /* whose value the stream reads, or REMOTE_ALL */
    int found;     /* the latest sender whose value was looked for, */
    size_t offset; /* and where that starts */

    /* Of a client's distributed array. */
    struct remote_proxy *owner;
    void *data;
    dn_bytes memory;        /* also the room for a fold */
    remote_variable target; /* of the next call, if it has a rank */
    MPI_Count steps[FORTRAN_MAX_RANK];
    bool went_to_target;
} remote_incoming;

typedef struct {
    remote_signature signature;
    const remote_parameters *sent, *taken; /* NULL once it is freed */
    remote_outgoing *outgoing;
    dunlin_value *values;
    dunlin_failure *fault;
    remote_incoming *incoming;
    const dunlin_received *received; /* NULL unless a call has brought something */
} remote_message;

/* Free it in either case. */
dunlin_failure *remote_message_new(remote_message *self, const char *signature, dunlin_side side);
void remote_message_free(remote_message *self);

/* Gives the values, or in their place the fault. They last until remote_message_clear. */
const dunlin_value *remote_message_values(remote_message *self);
void remote_message_clear(remote_message *self);

void remote_message_arrive(remote_message *self, const dunlin_received *received);

/* Makes the library's part from a struct that Fortran has filled. */
dunlin_failure *remote_part_new(const dunlin_part *form, const dunlin_part **part);

/* Whether a variable has the element type and the shape of a part. */
dunlin_failure *remote_check_part(const remote_variable *variable, const dn_schema *element,
                                  const dunlin_part *part);
int remote_part_extents(const dunlin_part *part, MPI_Count *extents);

/* NULL, or the fault behind the name of the call that Fortran made, as in "get(2): ". */
dunlin_failure *remote_failure_in(const char *verb, int index, dunlin_failure *fault);
