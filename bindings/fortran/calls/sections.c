#include "calls/sections.h"

#include "base/error.h"

void fortran_comm_error(MPI_Fint scope, int code)
{
    PMPI_Comm_call_errhandler(PMPI_Comm_f2c(scope), code);
}

void fortran_window_error(MPI_Fint scope, int code)
{
    PMPI_Win_call_errhandler(PMPI_Win_f2c(scope), code);
}

void fortran_file_error(MPI_Fint scope, int code)
{
    PMPI_File_call_errhandler(PMPI_File_f2c(scope), code);
}

void fortran_session_error(MPI_Fint scope, int code)
{
    PMPI_Session_call_errhandler(PMPI_Session_f2c(scope), code);
}

/* MPI_ERR_BUFFER has the engine's value in every ABI. */
static void refuse(fortran_sections *sections, const char *reason)
{
    sections->code = dn_error(MPI_ERR_BUFFER, "%s: %s", sections->procedure, reason);
    if (sections->raise)
        sections->raise(sections->scope, sections->code);
    else
        PMPI_Comm_call_errhandler(MPI_COMM_SELF, sections->code);
}

fortran_view fortran_section_view(fortran_sections *sections, const fortran_array *array, MPI_Count count,
                                  MPI_Fint datatype)
{
    fortran_view view = {array->base, count, datatype};
    fortran_section section;

    if (!fortran_find_section(array, &section) || count <= 0 || sections->code != MPI_SUCCESS)
        return view;

    MPI_Datatype item = PMPI_Type_f2c(datatype), packed = MPI_DATATYPE_NULL;
    if (item == MPI_DATATYPE_NULL)
        return view;
    if ((sections->code = PMPI_Type_contiguous_c(count, item, &packed)) != MPI_SUCCESS)
        return view;
    if (fortran_section_type(&section, PMPI_Type_c2f(packed), &view.datatype))
        sections->types[sections->type_count++] = view.datatype;
    else
        refuse(sections, dn_error_detail());
    PMPI_Type_free(&packed);
    view.count = 1;
    return view;
}

void *fortran_section_copy(fortran_sections *sections, const fortran_array *array, bool is_written)
{
    fortran_section section;

    if (!fortran_find_section(array, &section))
        return array->base;
    return fortran_copy_new(&sections->copies, &section, is_written);
}

void *fortran_section_whole(fortran_sections *sections, const fortran_array *array)
{
    fortran_section section;

    if (fortran_find_section(array, &section))
        refuse(sections, "the array section has gaps, but this memory must be contiguous");
    return array->base;
}

void fortran_sections_partition(fortran_sections *sections, MPI_Count count, MPI_Fint datatype,
                                MPI_Fint request)
{
    MPI_Count extent, start, length;

    if (!sections->copies || PMPI_Request_f2c(request) == MPI_REQUEST_NULL)
        return;
    PMPI_Type_get_extent_c(PMPI_Type_f2c(datatype), &start, &extent);
    PMPI_Type_get_true_extent_c(PMPI_Type_f2c(datatype), &start, &length);
    if (start >= 0 && start + length <= extent)
        fortran_copy_partition(sections->copies, count * extent);
}

void fortran_sections_finish(fortran_sections *sections, MPI_Fint *request, MPI_Fint *ierror)
{
    for (int i = 0; i < sections->type_count; i++)
        PMPI_Type_free(&(MPI_Datatype){PMPI_Type_f2c(sections->types[i])});
    if (sections->code != MPI_SUCCESS) {
        fortran_return(sections->code, ierror);
        if (request)
            *request = PMPI_Request_c2f(MPI_REQUEST_NULL);
    }
    if (!sections->copies)
        return;
    if (request && PMPI_Request_f2c(*request) != MPI_REQUEST_NULL)
        fortran_copies_keep(sections->copies, *request);
    else
        fortran_copies_finish(sections->copies);
}

void fortran_refresh_copies(MPI_Count count, const MPI_Fint *requests)
{
    for (MPI_Count i = 0; fortran_requests_with_copies > 0 && i < count; i++)
        fortran_take_copies(requests[i]);
}

void fortran_settle_copies(MPI_Count count, const MPI_Fint *requests, const MPI_Request *after)
{
    for (MPI_Count i = 0; fortran_requests_with_copies > 0 && i < count; i++) {
        int is_freed = after[i] == MPI_REQUEST_NULL, is_complete = is_freed;

        if (!is_freed && fortran_has_copies(requests[i]))
            PMPI_Request_get_status(after[i], &is_complete, MPI_STATUS_IGNORE);
        if (is_complete)
            fortran_deliver_copies(requests[i], is_freed);
    }
}
