/* io/file.c: an open file's size, hints, view and consistency. */
#include "io/access.h"

#include "base/error.h"
#include "coll/coll.h"
#include "comm/agree.h"
#include "io/central_lock.h"
#include "io/exclusion.h"
#include "io/pointer.h"
#include "io/two_phase.h"
#include "op/op.h"
#include "rma/window.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int dn_file_check_direction(const dn_file *file, dn_direction direction)
{
    if (direction == DN_WRITE && file->mode & MPI_MODE_RDONLY)
        return dn_error(MPI_ERR_READ_ONLY, "\"%s\" was opened with MPI_MODE_RDONLY", file->path);
    if (direction == DN_READ && file->mode & MPI_MODE_WRONLY)
        return dn_error(MPI_ERR_ACCESS, "\"%s\" was opened with MPI_MODE_WRONLY", file->path);
    return MPI_SUCCESS;
}

int dn_file_check_seekable(const dn_file *file)
{
    if (file->mode & MPI_MODE_SEQUENTIAL)
        return dn_error(MPI_ERR_UNSUPPORTED_OPERATION, "\"%s\" was opened with MPI_MODE_SEQUENTIAL",
                        file->path);
    return MPI_SUCCESS;
}

int dn_file_settle(dn_file *file)
{
    if (file->split)
        return dn_error(MPI_ERR_IO, "a split collective call on \"%s\" has not been ended", file->path);
    return dn_wait_for((dn_wait_reason){.kind = DN_REASON_UNKNOWN},
                       atomic_load_explicit(&file->transfers_ended, memory_order_acquire) ==
                           file->transfers_begun);
}

int dn_file_any_rank(const dn_file *file, bool *truth)
{
    dn_buffer any = {truth, 1, dn_type_predefined(MPI_C_BOOL)};
    return dn_allreduce(MPI_IN_PLACE, &any, &dn_predefined_ops[DN_OP_LOR], file->comm, DN_BLOCKING);
}

int dn_file_open_window(dn_file *file, void *base, MPI_Aint bytes, dn_window **window)
{
    dn_try(dn_window_new(&(dn_window_part){MPI_WIN_FLAVOR_CREATE, base, bytes, 1}, NULL, file->comm, NULL,
                         window));
    /* dn_window_free retires a handle, so the window needs one. */
    dn_handle_publish(&(*window)->scope.object, DN_KIND_WINDOW);
    return MPI_SUCCESS;
}

int dn_file_get_size(const dn_file *file, MPI_Offset *size)
{
    /* A network file system would otherwise answer from its cache. */
    struct statx facts;
    if (statx(file->descriptor, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &facts) != 0)
        return dn_system_outcome(errno, "find the size of", file->path);
    *size = (MPI_Offset)facts.stx_size;
    return MPI_SUCCESS;
}

/* Once this returns, all ranks' earlier writes are in the file. */
static int agree_on_size(dn_file *file, dn_count size)
{
    dn_try(dn_file_check_seekable(file));
    dn_try(dn_file_check_direction(file, DN_WRITE));
    int code =
        size < 0 ? dn_error(MPI_ERR_ARG, "the size, %" PRId64 ", is negative", size) : dn_file_settle(file);
    dn_try(dn_agree_on(file->comm, code, size, "size"));
    file->is_unsynced = true;
    return MPI_SUCCESS;
}

int dn_file_set_size(dn_file *file, dn_count size)
{
    dn_try(agree_on_size(file, size));
    bool failed = file->comm->rank == 0 && TEMP_FAILURE_RETRY(ftruncate(file->descriptor, size)) != 0;
    return dn_agree(file->comm, dn_system_outcome(failed ? errno : 0, "resize", file->path));
}

/* Where the system cannot reserve room, the C library writes a zero wherever it reads one, or the file's end.
 * What it reads must not be stale. */
static int reserve(dn_file *file, dn_count size)
{
    int reason = dn_file_refresh(file);
    if (!reason)
        do
            reason = posix_fallocate(file->descriptor, 0, size);
        while (reason == EINTR);
    return dn_system_outcome(reason, "reserve room for", file->path);
}

int dn_file_preallocate(dn_file *file, dn_count size)
{
    dn_try(agree_on_size(file, size));
    return dn_agree(file->comm, file->comm->rank == 0 && size > 0 ? reserve(file, size) : MPI_SUCCESS);
}

int dn_file_store(const dn_file *file)
{
    /* EINVAL: a device that stores nothing. */
    bool failed = TEMP_FAILURE_RETRY(fsync(file->descriptor)) != 0 && errno != EINVAL;
    return dn_system_outcome(failed ? errno : 0, "synchronize", file->path);
}

static int flush(dn_file *file)
{
    dn_try(dn_file_settle(file));
    if (!(file->mode & MPI_MODE_RDONLY)) {
        file->is_unsynced = false;
        dn_try(dn_file_store(file));
    }
    return dn_system_outcome(dn_file_refresh(file), "synchronize", file->path);
}

int dn_file_sync(dn_file *file)
{
    return dn_agree(file->comm, flush(file));
}

int dn_file_set_atomicity(dn_file *file, bool atomic)
{
    dn_try(dn_agree_on(file->comm, dn_file_settle(file), atomic, "atomicity"));
    if (atomic)
        dn_try(dn_central_lock_prepare(file));
    file->atomic = atomic;
    return MPI_SUCCESS;
}

static int check_hints(const dn_info *info)
{
    const char *syncs = dn_info_find(info, "sync_on_close");
    if (syncs && strcmp(syncs, "true") != 0 && strcmp(syncs, "false") != 0)
        return dn_error(MPI_ERR_INFO_VALUE, "the hint sync_on_close is \"%s\", not true or false", syncs);
    return MPI_SUCCESS;
}

int dn_file_set_info(dn_file *file, const dn_info *info)
{
    dn_try(check_hints(info));
    const char *buffering = dn_info_find(info, "collective_buffering");
    if (buffering)
        file->gathers = strcmp(buffering, "false") != 0;
    if (dn_info_find(info, "sync_on_close"))
        file->syncs_on_close = dn_info_is_true(info, "sync_on_close");
    return MPI_SUCCESS;
}

dn_info *dn_file_get_info(const dn_file *file)
{
    dn_info *info = dn_info_new();
    dn_info_put(info, "filename", file->name);
    dn_info_put(info, "sync_on_close", file->syncs_on_close ? "true" : "false");
    dn_info_put(info, "collective_buffering", file->gathers ? "true" : "false");
    dn_info_put_number(info, "cb_block_size", file->commons ? DN_FRAME_BYTES : DN_STRIPE_BYTES);
    dn_info_put_number(info, "cb_buffer_size",
                       file->commons ? sizeof file->commons->ring.bytes : DN_STRIPE_BYTES);
    dn_session_report_kinds(file->comm->session, info);
    return info;
}

static int build_view(dn_file *file, dn_view *view, const char *representation, const dn_info *info)
{
    dn_try(check_hints(info));
    dn_try(dn_file_settle(file));
    dn_try(dn_representation_find(representation, &view->representation));
    if (view->displacement == MPI_DISPLACEMENT_CURRENT && file->mode & MPI_MODE_SEQUENTIAL) {
        MPI_Offset etype, position;
        dn_try(dn_file_get_position_shared(file, &etype));
        dn_try(dn_file_get_byte_offset(file, etype, &position));
        view->displacement = position;
    }
    return dn_view_build(view, !(file->mode & MPI_MODE_RDONLY));
}

int dn_file_set_view(dn_file *file, dn_count displacement, dn_type *etype, dn_type *filetype,
                     const char *representation, const dn_info *info)
{
    dn_comm *comm = file->comm;
    /* The shared pointer is read only once all ranks have finished with it. */
    if (file->mode & MPI_MODE_SEQUENTIAL)
        dn_try(dn_agree(comm, MPI_SUCCESS));

    dn_view view = {.displacement = displacement, .etype = etype, .filetype = filetype};
    int own_code = build_view(file, &view, representation, info);
    int code = dn_agree(comm, own_code);
    if (code) {
        if (!own_code)
            dn_view_discard(&view);
        return code;
    }
    dn_view_discard(&file->view);
    file->view = view;
    dn_file_set_info(file, info);
    atomic_store(&file->pointer, 0);
    return dn_agree(comm, comm->rank == 0 ? dn_shared_pointer_set(file, 0) : MPI_SUCCESS);
}

void dn_file_get_view(const dn_file *file, MPI_Offset *displacement, dn_type **etype, dn_type **filetype,
                      char *representation)
{
    const dn_view *view = &file->view;
    *displacement = view->displacement;
    dn_type_retain(*etype = view->etype);
    dn_type_retain(*filetype = view->filetype);
    memcpy(representation, view->representation->name, strlen(view->representation->name) + 1);
}

int dn_file_get_type_extent(const dn_file *file, dn_type *type, dn_count *extent)
{
    dn_type *in_file;
    dn_try(dn_representation_type(file->view.representation, type, &in_file));
    *extent = in_file->extent;
    dn_type_release(in_file);
    return MPI_SUCCESS;
}
