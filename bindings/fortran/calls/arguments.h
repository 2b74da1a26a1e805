/* Between Fortran's arguments and C's. This folder is compiled once for each ABI, with that ABI's mpi.h.
 *
 * Integers, logicals and statuses need no translation: INTEGER is an int, any value but 0 is true, and in
 * each ABI a Fortran status has the layout of C's. */
#pragma once

#include <mpi.h>
#include <stdalign.h>
#include <stdint.h>

#include "base/compiler.h"
#include "calls/dialect.h"
#include "tools/observing.h"

/* A handle that is made at run time is the same number in Fortran and in C. So is a predefined one, unless
 * C's is the address of an object. These spare the usual kinds a call for each conversion. */
#define FORTRAN_AS_C(type, handle) ((type)(uintptr_t)(uint32_t)(handle))
#define FORTRAN_FROM_C(handle) ((MPI_Fint)(uintptr_t)(handle))
#ifndef FORTRAN_C_HANDLES_ARE_ADDRESSES
#define PMPI_Comm_f2c(handle) FORTRAN_AS_C(MPI_Comm, handle)
#define PMPI_Op_f2c(handle) FORTRAN_AS_C(MPI_Op, handle)
#define PMPI_Request_f2c(handle) FORTRAN_AS_C(MPI_Request, handle)
#define PMPI_Type_f2c(handle) FORTRAN_AS_C(MPI_Datatype, handle)
#define PMPI_Win_f2c(handle) FORTRAN_AS_C(MPI_Win, handle)
#define PMPI_Request_c2f(handle) FORTRAN_FROM_C(handle)
#endif

/* Of a string. Compilers pass an int or a size_t, and reading an int suits both. */
typedef int fortran_length;

typedef void fortran_procedure(void);

/* In mpi_f08 the caller may leave out ierror. */
static inline void fortran_return(int code, MPI_Fint *ierror)
{
    if (ierror)
        *ierror = code;
}

/* Memory that lasts until the function that declares it returns. */
typedef struct {
    struct fortran_block *blocks;
    size_t used;
    alignas(void *) char stack[1024];
} fortran_scratch;

#define FORTRAN_SCRATCH(name)                                               \
    fortran_scratch name __attribute__((cleanup(fortran_scratch_release))); \
    (name).blocks = NULL, (name).used = 0

void *fortran_reserve(fortran_scratch *scratch, size_t bytes);
void fortran_scratch_release(fortran_scratch *scratch);

/* These turn Fortran's sentinels into C's, and pass anything else on. */
void *fortran_buffer(const void *buffer);
MPI_Status *fortran_status(const MPI_Fint *status);
MPI_Status *fortran_waitall_statuses(int count, MPI_Fint *statuses);
int *fortran_weights(const MPI_Fint *weights);

/* Stores the address of a detached buffer in a TYPE(C_PTR). */
void fortran_return_buffer(void *buffer, void *pointer);

/* Turns C's indices into Fortran's, but for MPI_UNDEFINED. */
void fortran_count_from_one(int count, MPI_Fint *indices);

/* Arrays of handles. Without `handles` the result is for C to fill. */
MPI_Request *fortran_requests(fortran_scratch *scratch, MPI_Count count, const MPI_Fint *handles);
MPI_Datatype *fortran_types(fortran_scratch *scratch, MPI_Count count, const MPI_Fint *handles);
void fortran_return_requests(MPI_Count count, const MPI_Request *requests, MPI_Fint *handles);
void fortran_return_types(MPI_Count count, const MPI_Datatype *types, MPI_Fint *handles);

/* The lengths of a collective's arrays, or 0 where the collective itself will find a fault. */
int fortran_peers(MPI_Fint comm);
int fortran_indegree(MPI_Fint comm);
int fortran_outdegree(MPI_Fint comm);

/* C strings: a text loses the blanks at its end, and a word those at both ends. */
char *fortran_text(fortran_scratch *scratch, const char *text, fortran_length length);
char *fortran_word(fortran_scratch *scratch, const char *text, fortran_length length);

/* Enough for any string that MPI gives. */
enum { FORTRAN_TEXT_ROOM = 8192 };
char *fortran_text_room(fortran_scratch *scratch);

/* Cuts the text to the length, or pads it with blanks. */
void fortran_return_text(const char *text, char *result, fortran_length length);
