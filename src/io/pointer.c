#include "io/pointer.h"

#include "rma/atomics.h"

int dn_shared_pointer_register(dn_file *file)
{
    MPI_Aint bytes = file->comm->rank == 0 ? sizeof file->shared_pointer : 0;
    dn_try(dn_file_open_window(file, &file->shared_pointer, bytes, &file->window));
    return dn_window_lock(file->window, 0, MPI_LOCK_SHARED, MPI_MODE_NOCHECK);
}

int dn_shared_pointer_withdraw(dn_file *file)
{
    if (!file->window)
        return MPI_SUCCESS;
    dn_try(dn_window_unlock(file->window, 0));
    return dn_window_free(file->window);
}

static int update_at_rank_0(dn_file *file, dn_op_code op, dn_count operand, dn_count *before)
{
    dn_target_place word = {.count = 1, .type = dn_type_predefined(MPI_INT64_T)};
    dn_try(dn_fetch_and_op(&operand, before, &word, &dn_predefined_ops[op], file->window));
    return dn_window_flush(file->window, 0, true);
}

int dn_shared_pointer_add(dn_file *file, dn_count etypes, dn_count *before)
{
    if (file->window)
        return update_at_rank_0(file, DN_OP_SUM, etypes, before);
    *before = atomic_fetch_add(&file->commons->pointer, etypes);
    return MPI_SUCCESS;
}

int dn_shared_pointer_set(dn_file *file, dn_count etype)
{
    dn_count before;
    if (file->window)
        return update_at_rank_0(file, DN_OP_REPLACE, etype, &before);
    atomic_store(&file->commons->pointer, etype);
    return MPI_SUCCESS;
}
