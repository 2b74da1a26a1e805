#include "abi/callbacks.h"

#include "abi/codes.h"

typedef void error_function(void *owner, int *code, ...);
typedef int copy_function(abi_Comm owner, int keyval, void *state, void *value, void *copy, int *keep);
typedef int delete_function(abi_Comm owner, int keyval, void *value, void *state);

static abi_Datatype type_of(dn_handle type)
{
    return to_abi_type(handle_of(type));
}

static void reduce(dn_function function, bool large, const void *in, void *inout, dn_count count,
                   dn_handle type)
{
    void *length = large ? (void *)&count : &(int){(int)count};

    ((void (*)(const void *, void *, void *, void *))function)(in, inout, length,
                                                               &(abi_Datatype){type_of(type)});
}

static void handle_error(dn_function function, dn_kind kind, dn_handle owner, int *code)
{
    int abi_code = to_abi_error(*code);

    if (kind == DN_KIND_FILE)
        ((error_function *)function)(&(abi_File){to_abi_file(owner ? handle_of(owner) : MPI_FILE_NULL)},
                                     &abi_code);
    else
        ((error_function *)function)(&(abi_Comm){owner_of(kind, owner)}, &abi_code);
    *code = from_abi_error(abi_code);
}

static int copy_attribute(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *state,
                          void *value, void **copy, int *keep)
{
    return from_abi_error(
        ((copy_function *)function)(owner_of(kind, owner), keyval, state, value, copy, keep));
}

static int delete_attribute(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *value,
                            void *state)
{
    return from_abi_error(((delete_function *)function)(owner_of(kind, owner), keyval, value, state));
}

static int query_request(dn_function function, void *state, MPI_Status *status)
{
    abi_Status answer = {0};

    to_abi_status(status, &answer);
    int code = ((int (*)(void *, abi_Status *))function)(state, &answer);
    from_abi_status(&answer, status);
    return from_abi_error(code);
}

static int free_request(dn_function function, void *state)
{
    return from_abi_error(((MPI_Grequest_free_function *)function)(state));
}

static int cancel_request(dn_function function, void *state, bool complete)
{
    return from_abi_error(((MPI_Grequest_cancel_function *)function)(state, complete));
}

static int convert_data(dn_function function, bool large, void *user_data, dn_handle type, dn_count count,
                        void *file_data, dn_count position, void *state)
{
    typedef int small_function(void *, abi_Datatype, int, void *, MPI_Offset, void *);
    typedef int large_function(void *, abi_Datatype, MPI_Count, void *, MPI_Offset, void *);

    return from_abi_error(
        large
            ? ((large_function *)function)(user_data, type_of(type), count, file_data, position, state)
            : ((small_function *)function)(user_data, type_of(type), (int)count, file_data, position, state));
}

static int file_extent(dn_function function, dn_handle type, dn_count *extent, void *state)
{
    MPI_Aint result = 0;
    int code = ((int (*)(abi_Datatype, MPI_Aint *, void *))function)(type_of(type), &result, state);

    *extent = result;
    return from_abi_error(code);
}

static void deliver_event(dn_function function, MPI_T_event_instance event,
                          MPI_T_event_registration registration, MPI_T_cb_safety safety, void *state)
{
    ((MPI_T_event_cb_function *)function)(event, registration, to_abi_cb_safety(safety), state);
}

static void report_dropped(dn_function function, dn_count count, MPI_T_event_registration registration,
                           int source, MPI_T_cb_safety safety, void *state)
{
    ((MPI_T_event_dropped_cb_function *)function)(count, registration, source, to_abi_cb_safety(safety),
                                                  state);
}

static void free_registration(dn_function function, MPI_T_event_registration registration,
                              MPI_T_cb_safety safety, void *state)
{
    ((MPI_T_event_free_cb_function *)function)(registration, to_abi_cb_safety(safety), state);
}

const dn_abi this_abi = {
    .reduce = reduce,
    .handle_error = handle_error,
    .copy_attribute = copy_attribute,
    .delete_attribute = delete_attribute,
    .query_request = query_request,
    .free_request = free_request,
    .cancel_request = cancel_request,
    .convert_data = convert_data,
    .file_extent = file_extent,
    .deliver_event = deliver_event,
    .report_dropped = report_dropped,
    .free_registration = free_registration,
    .counts_padding = ABI_COUNTS_PADDING,
};
