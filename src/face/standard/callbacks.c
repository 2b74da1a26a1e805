#include "face/standard/callbacks.h"

#include "face/standard/handles.h"

static void reduce(dn_function function, bool large, const void *in, void *inout, dn_count count,
                   dn_handle type)
{
    MPI_Datatype datatype = handle_of(type);

    if (large)
        ((MPI_User_function_c *)function)((void *)in, inout, &count, &datatype);
    else
        ((MPI_User_function *)function)((void *)in, inout, &(int){(int)count}, &datatype);
}

static void handle_error(dn_function function, dn_kind kind, dn_handle owner, int *code)
{
    void *handle = handle_of(owner);

    if (kind == DN_KIND_COMM)
        ((MPI_Comm_errhandler_function *)function)(&(MPI_Comm){handle}, code);
    else if (kind == DN_KIND_WINDOW)
        ((MPI_Win_errhandler_function *)function)(&(MPI_Win){handle}, code);
    else if (kind == DN_KIND_FILE)
        ((MPI_File_errhandler_function *)function)(&(MPI_File){owner ? handle : MPI_FILE_NULL}, code);
    else
        ((MPI_Session_errhandler_function *)function)(&(MPI_Session){handle}, code);
}

static int copy_attribute(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *state,
                          void *value, void **copy, int *keep)
{
    if (kind == DN_KIND_COMM)
        return ((MPI_Comm_copy_attr_function *)function)(handle_of(owner), keyval, state, value, copy, keep);
    if (kind == DN_KIND_TYPE)
        return ((MPI_Type_copy_attr_function *)function)(handle_of(owner), keyval, state, value, copy, keep);
    return ((MPI_Win_copy_attr_function *)function)(handle_of(owner), keyval, state, value, copy, keep);
}

static int delete_attribute(dn_function function, dn_kind kind, dn_handle owner, int keyval, void *value,
                            void *state)
{
    if (kind == DN_KIND_COMM)
        return ((MPI_Comm_delete_attr_function *)function)(handle_of(owner), keyval, value, state);
    if (kind == DN_KIND_TYPE)
        return ((MPI_Type_delete_attr_function *)function)(handle_of(owner), keyval, value, state);
    return ((MPI_Win_delete_attr_function *)function)(handle_of(owner), keyval, value, state);
}

static int query_request(dn_function function, void *state, MPI_Status *status)
{
    return ((MPI_Grequest_query_function *)function)(state, status);
}

static int free_request(dn_function function, void *state)
{
    return ((MPI_Grequest_free_function *)function)(state);
}

static int cancel_request(dn_function function, void *state, bool complete)
{
    return ((MPI_Grequest_cancel_function *)function)(state, complete);
}

static int convert_data(dn_function function, bool large, void *user_data, dn_handle type, dn_count count,
                        void *file_data, dn_count position, void *state)
{
    if (large)
        return ((MPI_Datarep_conversion_function_c *)function)(user_data, handle_of(type), count, file_data,
                                                               position, state);
    return ((MPI_Datarep_conversion_function *)function)(user_data, handle_of(type), (int)count, file_data,
                                                         position, state);
}

static int file_extent(dn_function function, dn_handle type, dn_count *extent, void *state)
{
    MPI_Aint result = 0;
    int code = ((MPI_Datarep_extent_function *)function)(handle_of(type), &result, state);

    *extent = result;
    return code;
}

static void deliver_event(dn_function function, MPI_T_event_instance event,
                          MPI_T_event_registration registration, MPI_T_cb_safety safety, void *state)
{
    ((MPI_T_event_cb_function *)function)(event, registration, safety, state);
}

static void report_dropped(dn_function function, dn_count count, MPI_T_event_registration registration,
                           int source, MPI_T_cb_safety safety, void *state)
{
    ((MPI_T_event_dropped_cb_function *)function)(count, registration, source, safety, state);
}

static void free_registration(dn_function function, MPI_T_event_registration registration,
                              MPI_T_cb_safety safety, void *state)
{
    ((MPI_T_event_free_cb_function *)function)(registration, safety, state);
}

const dn_face standard_face = {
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
};
