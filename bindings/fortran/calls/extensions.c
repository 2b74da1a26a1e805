/* Generalized requests and data representations: C's extra state holds the Fortran procedures. */

#include "base/memory.h"
#include "procedures.h"

typedef void query_procedure(const MPI_Aint *extra_state, MPI_Status *status, MPI_Fint *ierror);
typedef void free_procedure(const MPI_Aint *extra_state, MPI_Fint *ierror);
typedef void cancel_procedure(const MPI_Aint *extra_state, const MPI_Fint *complete, MPI_Fint *ierror);

typedef struct {
    query_procedure *query;
    free_procedure *release;
    cancel_procedure *cancel;
    const MPI_Aint *extra_state; /* the caller's own variable: programs expect to see it change */
} request_procedures;

static int query_request(void *state, MPI_Status *status)
{
    const request_procedures *request = state;
    MPI_Fint code = MPI_SUCCESS;

    request->query(request->extra_state, status, &code);
    return code;
}

static int free_request(void *state)
{
    request_procedures *request = state;
    MPI_Fint code = MPI_SUCCESS;

    request->release(request->extra_state, &code);
    free(request);
    return code;
}

static int cancel_request(void *state, int complete)
{
    const request_procedures *request = state;
    MPI_Fint code = MPI_SUCCESS;

    request->cancel(request->extra_state, &(MPI_Fint){complete != 0}, &code);
    return code;
}

void fortran_Grequest_start(fortran_procedure *query_fn, fortran_procedure *free_fn,
                            fortran_procedure *cancel_fn, const MPI_Aint *extra_state, MPI_Fint *request,
                            MPI_Fint *ierror)
{
    request_procedures *state = dn_allocate(sizeof *state);
    MPI_Request c_request = MPI_REQUEST_NULL;

    *state = (request_procedures){(query_procedure *)query_fn, (free_procedure *)free_fn,
                                  (cancel_procedure *)cancel_fn, extra_state};
    int code = PMPI_Grequest_start(query_request, free_request, cancel_request, state, &c_request);
    if (code != MPI_SUCCESS)
        free(state);
    *request = PMPI_Request_c2f(c_request);
    fortran_return(code, ierror);
}

/* The count is an INTEGER, or in the large form an MPI_Count; one address serves for both. */
typedef void conversion_procedure(void *user_data, const MPI_Fint *datatype, const void *count,
                                  void *file_data, const MPI_Offset *position, MPI_Aint *extra_state,
                                  MPI_Fint *ierror);
typedef void extent_procedure(const MPI_Fint *datatype, MPI_Aint *extent, MPI_Aint *extra_state,
                              MPI_Fint *ierror);

/* A representation cannot be removed, so this is never freed. */
typedef struct {
    conversion_procedure *read, *write;
    extent_procedure *extent;
    MPI_Aint extra_state;
} representation;

/* MPI_CONVERSION_FN_NULL, which is recognised and never called. */
void fortran_do_not_convert(void)
{
}

/* In a program that is not position-independent, a procedure's address is that of a stub in the program. */
extern __attribute__((weak)) fortran_procedure mpi_conversion_fn_null_, mpi_conversion_fn_null_c_,
    __mpi_f08_callbacks_MOD_mpi_conversion_fn_null, __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;

static bool converts(fortran_procedure *procedure)
{
    return procedure != fortran_do_not_convert && procedure != mpi_conversion_fn_null_ &&
           procedure != mpi_conversion_fn_null_c_ &&
           procedure != __mpi_f08_callbacks_MOD_mpi_conversion_fn_null &&
           procedure != __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;
}

static int convert(conversion_procedure *procedure, representation *state, void *user_data,
                   MPI_Datatype datatype, MPI_Count count, void *file_data, MPI_Offset position)
{
    MPI_Fint code = MPI_SUCCESS;

    procedure(user_data, &(MPI_Fint){PMPI_Type_c2f(datatype)}, &count, file_data, &position,
              &state->extra_state, &code);
    return code;
}

static int read_data(void *user_data, MPI_Datatype datatype, MPI_Count count, void *file_data,
                     MPI_Offset position, void *state)
{
    return convert(((representation *)state)->read, state, user_data, datatype, count, file_data, position);
}

static int write_data(void *user_data, MPI_Datatype datatype, MPI_Count count, void *file_data,
                      MPI_Offset position, void *state)
{
    return convert(((representation *)state)->write, state, user_data, datatype, count, file_data, position);
}

static int read_few(void *user_data, MPI_Datatype datatype, int count, void *file_data, MPI_Offset position,
                    void *state)
{
    return read_data(user_data, datatype, count, file_data, position, state);
}

static int write_few(void *user_data, MPI_Datatype datatype, int count, void *file_data, MPI_Offset position,
                     void *state)
{
    return write_data(user_data, datatype, count, file_data, position, state);
}

static int file_extent(MPI_Datatype datatype, MPI_Aint *extent, void *state)
{
    representation *procedures = state;
    MPI_Fint code = MPI_SUCCESS;

    procedures->extent(&(MPI_Fint){PMPI_Type_c2f(datatype)}, extent, &procedures->extra_state, &code);
    return code;
}

static int register_procedures(const char *datarep, fortran_length length, bool large,
                               fortran_procedure *read, fortran_procedure *write, fortran_procedure *extent,
                               MPI_Aint extra_state)
{
    FORTRAN_SCRATCH(scratch);
    const char *name = fortran_word(&scratch, datarep, length);
    representation *state = dn_allocate(sizeof *state);

    *state = (representation){(conversion_procedure *)read, (conversion_procedure *)write,
                              (extent_procedure *)extent, extra_state};
    int code = large ? PMPI_Register_datarep_c(name, converts(read) ? read_data : NULL,
                                               converts(write) ? write_data : NULL, file_extent, state)
                     : PMPI_Register_datarep(name, converts(read) ? read_few : NULL,
                                             converts(write) ? write_few : NULL, file_extent, state);
    if (code != MPI_SUCCESS)
        free(state);
    return code;
}

void fortran_Register_datarep(const char *datarep, fortran_procedure *read_conversion_fn,
                              fortran_procedure *write_conversion_fn, fortran_procedure *dtype_file_extent_fn,
                              const MPI_Aint *extra_state, MPI_Fint *ierror, fortran_length datarep_length)
{
    fortran_return(register_procedures(datarep, datarep_length, false, read_conversion_fn,
                                       write_conversion_fn, dtype_file_extent_fn, *extra_state),
                   ierror);
}

void fortran_Register_datarep_c(const char *datarep, fortran_procedure *read_conversion_fn,
                                fortran_procedure *write_conversion_fn,
                                fortran_procedure *dtype_file_extent_fn, const MPI_Aint *extra_state,
                                MPI_Fint *ierror, fortran_length datarep_length)
{
    fortran_return(register_procedures(datarep, datarep_length, true, read_conversion_fn, write_conversion_fn,
                                       dtype_file_extent_fn, *extra_state),
                   ierror);
}
