/* io/access.c: finds where a read or write starts, and runs it in its blocking, nonblocking or split form. */
#include "io/access.h"

#include "base/status.h"
#include "coll/coll.h"
#include "comm/agree.h"
#include "io/central_lock.h"
#include "io/collective.h"
#include "io/pointer.h"
#include "op/op.h"

#include <inttypes.h>

/* Collective: moves the shared pointer past all ranks' etypes, and gives the first of this rank's. */
static int claim_in_order(dn_file *file, dn_count etypes, dn_count *start)
{
    dn_comm *comm = file->comm;
    dn_count through_mine, base = 0;
    dn_buffer sum = {&through_mine, 1, dn_type_predefined(MPI_INT64_T)}, news = dn_bytes(&base, sizeof base);
    dn_try(dn_scan(&etypes, &sum, &dn_predefined_ops[DN_OP_SUM], comm, DN_BLOCKING));
    /* The last rank has heard from all, so their earlier uses of the pointer are over. */
    if (comm->rank == comm->size - 1)
        dn_try(dn_shared_pointer_add(file, through_mine, &base));
    dn_try(dn_bcast(&news, comm->size - 1, comm, DN_BLOCKING));
    *start = base + through_mine - etypes;
    return MPI_SUCCESS;
}

static int check_access(const dn_file *file, dn_access access)
{
    if (access.positioning == DN_EXPLICIT || access.positioning == DN_INDIVIDUAL)
        dn_try(dn_file_check_seekable(file));
    return dn_file_check_direction(file, access.direction);
}

/* A rank whose data is at fault still takes part in a collective call, with an empty transfer. */
static int prepare(dn_transfer *transfer, dn_access access)
{
    dn_file *file = transfer->file;
    int code = dn_transfer_measure(transfer);
    dn_count start = access.offset;
    if (access.positioning == DN_INDIVIDUAL)
        start = atomic_fetch_add(&file->pointer, transfer->etypes);
    else if (access.positioning == DN_SHARED)
        dn_try(dn_shared_pointer_add(file, transfer->etypes, &start));
    else if (access.positioning == DN_ORDERED)
        dn_try(claim_in_order(file, transfer->etypes, &start));
    return code ? code : dn_transfer_place(transfer, start);
}

/* A transfer is never cancelled, which the standard allows. */
static int carry_on(dn_request *request)
{
    (void)request;
    return MPI_SUCCESS;
}

/* A request's `state` is set once the user has been told its outcome. */
static int tell(dn_request *request, MPI_Status *status)
{
    request->state = request;
    dn_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, dn_status_bytes(&request->status));
    return dn_request_outcome(request);
}

/* The standard makes an error fatal when no call is left to return it. */
static int check_told(dn_request *request)
{
    if (request->error && !request->state)
        dn_fatal("a request that was freed has failed: %s", request->detail);
    return MPI_SUCCESS;
}

static const dn_request_kind transfer_kind = {.cancel = carry_on, .query = tell, .destroy = check_told};

static int start(dn_file *file, dn_access access, const dn_buffer *data, bool blocks, dn_request **request)
{
    dn_try(check_access(file, access));
    if (access.direction == DN_WRITE)
        atomic_store_explicit(&file->is_unsynced, true, memory_order_relaxed);
    /* A progress hook cannot wait for the central lock, and atomic mode never uses two phases. */
    bool locks_centrally = file->lock_window && file->atomic;
    access.collective &= !locks_centrally;

    dn_transfer transfer = {.file = file, .direction = access.direction, .data = *data};
    int code = prepare(&transfer, access);
    if (code && !access.collective) {
        dn_transfer_finish(&transfer, NULL);
        return code;
    }

    *request = dn_request_new(&transfer_kind, &file->scope);
    if (access.collective) {
        dn_request_fail(*request, code);
        dn_collective_transfer(&transfer, *request, blocks);
        return MPI_SUCCESS;
    }
    if (locks_centrally)
        dn_request_fail(*request, dn_central_lock_transfer(&transfer));
    else
        dn_transfer_alone(&transfer);
    dn_request_fail(*request, dn_transfer_finish(&transfer, &(*request)->status));
    dn_request_complete(*request);
    return MPI_SUCCESS;
}

int dn_file_start(dn_file *file, dn_access access, const dn_buffer *data, dn_request **request)
{
    return start(file, access, data, false, request);
}

int dn_file_access(dn_file *file, dn_access access, const dn_buffer *data, MPI_Status *status)
{
    dn_request *request;
    dn_try(start(file, access, data, true, &request));
    return dn_wait(&request, status);
}

int dn_file_begin(dn_file *file, dn_access access, const dn_buffer *data)
{
    dn_try(dn_file_settle(file));
    dn_request *request;
    dn_try(dn_file_start(file, access, data, &request));
    file->split = request;
    return MPI_SUCCESS;
}

int dn_file_end(dn_file *file, MPI_Status *status)
{
    dn_request *request = file->split;
    if (!request)
        return dn_error(MPI_ERR_IO, "no split collective call on \"%s\" has begun", file->path);
    file->split = NULL;
    return dn_wait(&request, status);
}

/* The first etype that starts after the file's last byte. */
static int find_end(const dn_file *file, dn_count *etype)
{
    const dn_view *view = &file->view;
    MPI_Offset size;
    dn_try(dn_file_get_size(file, &size));
    dn_count offset = dn_view_search(view, (dn_stretch){0, view->capacity}, size);
    *etype = (offset + view->etype_size - 1) / view->etype_size;
    return MPI_SUCCESS;
}

/* Changes `*pointer`, a copy, to where a seek leads. */
static int aim(const dn_file *file, dn_count *pointer, dn_count offset, int whence)
{
    dn_count origin = 0;
    if (whence == MPI_SEEK_CUR)
        origin = *pointer;
    else if (whence == MPI_SEEK_END)
        dn_try(find_end(file, &origin));
    else if (whence != MPI_SEEK_SET)
        return dn_error(MPI_ERR_ARG, "whence is %d, not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
    if (__builtin_add_overflow(origin, offset, pointer) || *pointer < 0)
        return dn_error(MPI_ERR_ARG, "seeking by %" PRId64 " from %" PRId64 " leaves the view", offset,
                        origin);
    return MPI_SUCCESS;
}

int dn_file_seek(dn_file *file, dn_count offset, int whence)
{
    dn_try(dn_file_check_seekable(file));
    dn_count pointer = atomic_load(&file->pointer);
    dn_try(aim(file, &pointer, offset, whence));
    atomic_store(&file->pointer, pointer);
    return MPI_SUCCESS;
}

static int move_shared_pointer(dn_file *file, dn_count offset, int whence)
{
    dn_count pointer;
    dn_try(dn_shared_pointer_add(file, 0, &pointer));
    dn_try(aim(file, &pointer, offset, whence));
    return dn_shared_pointer_set(file, pointer);
}

int dn_file_seek_shared(dn_file *file, dn_count offset, int whence)
{
    dn_comm *comm = file->comm;
    dn_try(dn_file_check_seekable(file));
    dn_try(dn_agree_on(comm, MPI_SUCCESS, offset, "offset"));
    int code = comm->rank == 0 ? move_shared_pointer(file, offset, whence) : MPI_SUCCESS;
    return dn_agree_on(comm, code, whence, "origin of the seek");
}

int dn_file_get_position(const dn_file *file, MPI_Offset *offset)
{
    dn_try(dn_file_check_seekable(file));
    *offset = atomic_load(&file->pointer);
    return MPI_SUCCESS;
}

int dn_file_get_position_shared(dn_file *file, MPI_Offset *offset)
{
    dn_count pointer;
    dn_try(dn_shared_pointer_add(file, 0, &pointer));
    *offset = pointer;
    return MPI_SUCCESS;
}

int dn_file_get_byte_offset(const dn_file *file, dn_count offset, MPI_Offset *position)
{
    const dn_view *view = &file->view;
    if (offset == 0 && view->capacity == 0)
        *position = view->displacement;
    else if (offset >= 0 && offset < view->capacity / view->etype_size)
        *position = dn_view_position(view, offset * view->etype_size);
    else
        return dn_error(MPI_ERR_ARG, "the offset, %" PRId64 ", is outside the view", offset);
    return MPI_SUCCESS;
}
