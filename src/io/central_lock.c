#include "io/central_lock.h"

#include "io/exclusion.h"
#include "rma/epoch.h"

int dn_central_lock_prepare(dn_file *file)
{
    if (file->commons || file->lock_window || file->mode & MPI_MODE_RDONLY)
        return MPI_SUCCESS;
    bool shares_locks;
    dn_try(dn_file_shares_locks(file, &shares_locks));
    return shares_locks ? MPI_SUCCESS : dn_file_open_window(file, NULL, 0, &file->lock_window);
}

int dn_central_lock_free(dn_file *file)
{
    return file->lock_window ? dn_window_free(file->lock_window) : MPI_SUCCESS;
}

/* A process can hold a window's lock only once, so its threads take turns. */
int dn_central_lock_transfer(dn_transfer *transfer)
{
    dn_file *file = transfer->file;
    pthread_mutex_lock(&file->lock_window_mutex);
    int code = dn_window_lock(file->lock_window, 0, MPI_LOCK_EXCLUSIVE, 0);
    if (!code) {
        dn_transfer_alone(transfer);
        code = dn_window_unlock(file->lock_window, 0);
    }
    pthread_mutex_unlock(&file->lock_window_mutex);
    return code;
}
