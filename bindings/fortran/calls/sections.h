/* The buffers of mpi_f08, which may be array sections with gaps.
 *
 * The procedure that takes descriptors turns each into an address, calls the one that takes addresses, and
 * finishes. A contiguous array is simply its address. */
#pragma once

#include "arrays/copies.h"
#include "calls/arguments.h"

/* Runs the error handler of the object with this Fortran handle. */
typedef void fortran_error_call(MPI_Fint scope, int code);
fortran_error_call fortran_comm_error, fortran_window_error, fortran_file_error, fortran_session_error;

/* What one call has made for its sections. */
typedef struct {
    const char *procedure;
    fortran_error_call *raise; /* NULL for that of MPI_COMM_SELF */
    MPI_Fint scope;
    int code; /* of an error that has been raised: then the call must not be made */
    int type_count;
    MPI_Fint types[2];
    fortran_copy *copies;
} fortran_sections;

#define fortran_sections_of(name, call, handle)                 \
    {                                                           \
        .procedure = (name), .raise = (call), .scope = (handle) \
    }

typedef struct {
    void *base;
    MPI_Count count;
    MPI_Fint datatype;
} fortran_view;

/* For a buffer with a count and a type of its own: a section gets a datatype that skips its gaps. */
fortran_view fortran_section_view(fortran_sections *sections, const fortran_array *array, MPI_Count count,
                                  MPI_Fint datatype);

/* For any other buffer: a section is copied. */
void *fortran_section_copy(fortran_sections *sections, const fortran_array *array, bool is_written);

/* For memory that is handed over to MPI: a section is an error. */
void *fortran_section_whole(fortran_sections *sections, const fortran_array *array);

/* After the call that made a partitioned request, with the count and type of one partition. */
void fortran_sections_partition(fortran_sections *sections, MPI_Count count, MPI_Fint datatype,
                                MPI_Fint request);

/* `request` is the one that the call made, or NULL if it makes none. */
void fortran_sections_finish(fortran_sections *sections, MPI_Fint *request, MPI_Fint *ierror);

/* Before requests start, and after a call that may have completed or freed them. `after` is how that call
 * left the handles. */
void fortran_refresh_copies(MPI_Count count, const MPI_Fint *requests);
void fortran_settle_copies(MPI_Count count, const MPI_Fint *requests, const MPI_Request *after);
