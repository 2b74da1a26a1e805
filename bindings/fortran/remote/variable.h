/* A Fortran variable of any type, rank and strides, and how it compares with a schema's element. */
#pragma once

#include "arrays/descriptor.h"
#include "schema.h"

/* The type of an array that has elements but no memory. */
enum { REMOTE_UNALLOCATED = -1 };

/* native.f90 has its twin. */
typedef struct {
    char *base;
    size_t size; /* of an element */
    int type, rank;
    MPI_Count extents[FORTRAN_MAX_RANK];
    MPI_Count strides[FORTRAN_MAX_RANK]; /* in bytes */
    bool is_sliced;                      /* from a variable that has one more dimension */
} remote_variable;

/* Whether its elements can stand for this number, string or fixed type. A logical of any kind is a bool. */
bool remote_variable_holds(const remote_variable *self, const dn_schema *element);

/* Whether they also have the same bytes. */
bool remote_variable_is(const remote_variable *self, const dn_schema *element);

/* The failure for one that does not fit, or whose extents are not these. */
dunlin_failure *remote_wrong_type(const remote_variable *self, const dn_schema *expected);
dunlin_failure *remote_check_extents(const remote_variable *self, int rank, const MPI_Count *extents);

/* Whether the library may keep the address of what `lend` or `into` was given. */
dunlin_failure *remote_check_target(const remote_variable *self);

/* Gives its strides in elements. False if they are not whole elements. */
bool remote_variable_steps(const remote_variable *self, MPI_Count *steps);

/* Copies `count` elements of that size, which lie so many bytes apart on each side. */
void remote_copy_row(char *to, MPI_Count to_stride, const char *from, MPI_Count from_stride, size_t size,
                     MPI_Count count);

/* Copies all elements to or from memory where they lie side by side, column-major. */
void remote_variable_pack(const remote_variable *self, void *packed);
void remote_variable_unpack(const remote_variable *self, const void *packed);

/* MPI_DATATYPE_NULL for what is no number. */
MPI_Datatype remote_datatype_of(const dn_schema *element);
