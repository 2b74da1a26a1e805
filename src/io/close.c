/* io/close.c: closing a file, and what finalizing does with one that was left open. */
#include "base/error.h"
#include "coll/state.h"
#include "comm/agree.h"
#include "io/access.h"
#include "io/central_lock.h"
#include "io/mapped.h"
#include "io/pointer.h"
#include "object/errhandler.h"

#include <errno.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static dn_list open_files;

void dn_open_files_add(dn_file *file)
{
    pthread_mutex_lock(&mutex);
    dn_list_append(&open_files, &file->link);
    pthread_mutex_unlock(&mutex);
}

static bool wants_sync(const dn_file *file)
{
    return file->is_unsynced && file->syncs_on_close && !(file->mode & MPI_MODE_DELETE_ON_CLOSE);
}

/* The ranks of a node share its cache, so one sync serves them all, once all have written. */
static int sync_for_node(dn_file *file)
{
    if (file->mode & (MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE))
        return MPI_SUCCESS;
    bool is_due = wants_sync(file);
    dn_try(dn_file_any_rank(file, &is_due));
    const dn_placement *placement = dn_comm_placement(file->comm);
    bool is_leader = (placement ? placement->own_index : file->comm->rank) == 0;
    return is_due && is_leader ? dn_file_store(file) : MPI_SUCCESS;
}

int dn_file_close(dn_file **closed)
{
    dn_file *file = *closed;
    dn_try(dn_file_settle(file));
    dn_try(dn_central_lock_free(file));
    dn_try(dn_shared_pointer_withdraw(file));
    pthread_mutex_lock(&mutex);
    dn_list_remove(&open_files, &file->link);
    pthread_mutex_unlock(&mutex);

    dn_mapped_end(file);
    int code = sync_for_node(file);
    /* Network file systems report here what they could not store. */
    if (close(file->descriptor) != 0 && !code)
        code = dn_system_outcome(errno, "close", file->path);
    file->descriptor = -1;
    code = dn_agree(file->comm, code);
    if (file->mode & MPI_MODE_DELETE_ON_CLOSE) {
        int deletion = file->doomed_path ? dn_file_delete(file->doomed_path) : MPI_SUCCESS;
        code = dn_agree(file->comm, deletion ? deletion : code);
    }
    if (code)
        dn_error_blame(&file->scope);
    *closed = NULL;
    dn_scope_free(&file->scope);
    return code;
}

static dn_file *take_unfinished(const dn_session *session)
{
    dn_file *found = NULL;
    pthread_mutex_lock(&mutex);
    for (dn_list_link *link = open_files.first; link && !found; link = link->next) {
        dn_file *file = dn_container_of(link, dn_file, link);
        if (file->comm->session == session && !file->is_finished) {
            file->is_finished = true;
            found = file;
        }
    }
    pthread_mutex_unlock(&mutex);
    return found;
}

/* Threads may have opened the files in another order on each rank, so each rank syncs for itself. */
static int finish(dn_file *file)
{
    if (file->split)
        dn_try(dn_file_end(file, MPI_STATUS_IGNORE));
    dn_try(dn_file_settle(file));
    return wants_sync(file) ? dn_file_store(file) : MPI_SUCCESS;
}

void dn_open_files_finish(const dn_session *session)
{
    for (dn_file *file; (file = take_unfinished(session));)
        if (finish(file) != MPI_SUCCESS)
            dn_fatal("a file that was never closed has lost data: %s", dn_error_detail());
}
