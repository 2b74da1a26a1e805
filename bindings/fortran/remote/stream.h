/* Writes or reads one value of a schema, a variable at a time. Fortran cannot look into a derived type, so a
 * record with strings or lists comes field by field, and each variable is checked against the next item.
 *
 * A variable of rank n stands for n levels of lists or tuples, its first dimension for the outermost. */
#pragma once

#include "variable.h"

/* A type. For a list of several dimensions, also how many of them have been entered. */
typedef struct {
    const dn_schema *schema;
    size_t dimension;
} remote_type;

/* Starts as {0}. */
typedef struct {
    remote_type next; /* has no schema once the value is complete */
    dn_bytes levels;  /* the records and lists that have been entered */
    dn_bytes *out;    /* NULL when it reads */
    dn_cursor in;

    /* A string or a list of fixed items that is a whole value has its count beside its bytes, not in them. */
    bool is_bare;
    MPI_Count count;
} remote_stream;

bool remote_is_bare(const dn_schema *schema);

/* The size of what the library counts in a value that varies in size. */
size_t remote_counted_size(const dn_schema *schema);

/* Whether two values are the same. The padding of a fixed record may differ. */
bool remote_values_agree(const dn_schema *schema, dn_cursor left, dn_cursor right);

void remote_stream_write(remote_stream *self, const dn_schema *schema, dn_bytes *out);
void remote_stream_read(remote_stream *self, const dn_schema *schema, dn_cursor in);

/* These move the next item. Strings in an array lose their trailing blanks, or get them. */
dunlin_failure *remote_stream_variable(remote_stream *self, const remote_variable *variable);
dunlin_failure *remote_stream_string(remote_stream *self, dn_cursor *string);

/* Moves only the length of the next list, whose items then come one by one. A null list has the length -1. */
dunlin_failure *remote_stream_length(remote_stream *self, MPI_Count *length);

/* Gives the next item's extents without moving on. Those of a null list are 0. */
dunlin_failure *remote_stream_shape(remote_stream *self, int *rank, MPI_Count *extents);

void remote_stream_free(remote_stream *self);
