/* io/transfer.c: the life of a read or write, and moving its data without the other ranks.
 *
 * A write touches only the bytes of its view, one system call for each run. A read of close runs takes the
 * gaps between them too, and picks out what it wants. */
#include "io/transfer.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/status.h"
#include "io/exclusion.h"

#include <inttypes.h>

enum {
    /* Scattered data passes through this much memory, which stays in a core's cache. */
    SCRATCH_BYTES = 256 * DN_KiB,
    /* Reading this much from the page cache costs about as much as one more system call. */
    SIEVE_SPACING = 4 * DN_KiB,
};

int dn_transfer_measure(dn_transfer *transfer)
{
    const dn_view *view = &transfer->file->view;
    dn_count bytes;
    dn_try(dn_representation_size(view->representation, &transfer->data, &bytes));
    if (bytes % view->etype_size != 0)
        return dn_error(MPI_ERR_TYPE,
                        "%" PRId64 " bytes are no whole number of the view's etypes of %" PRId64 " bytes",
                        bytes, view->etype_size);
    transfer->etypes = bytes / view->etype_size;
    return MPI_SUCCESS;
}

static int make_image(dn_transfer *transfer, dn_count bytes)
{
    const dn_representation *representation = transfer->file->view.representation;
    transfer->image = calloc((size_t)bytes, 1);
    if (!transfer->image)
        return dn_error(MPI_ERR_NO_MEM, "no memory to convert %" PRId64 " bytes for \"%s\"", bytes,
                        representation->name);
    transfer->stream = dn_bytes(transfer->image, (size_t)bytes);
    if (transfer->direction == DN_WRITE)
        return dn_representation_export(representation, &transfer->data, transfer->image, bytes);
    return MPI_SUCCESS;
}

int dn_transfer_place(dn_transfer *transfer, dn_count etype)
{
    const dn_view *view = &transfer->file->view;
    if (etype < 0)
        return dn_error(MPI_ERR_ARG, "the offset, %" PRId64 ", is negative", etype);
    dn_count room = dn_max(view->capacity / view->etype_size - etype, 0);
    if (transfer->etypes > room && transfer->direction == DN_WRITE)
        return dn_error(MPI_ERR_IO,
                        "the view of \"%s\" has room for %" PRId64 " etypes at offset %" PRId64
                        ", not %" PRId64,
                        transfer->file->path, room, etype, transfer->etypes);
    dn_count bytes = dn_min(transfer->etypes, room) * view->etype_size;
    if (bytes == 0)
        return MPI_SUCCESS;

    transfer->stream = transfer->data;
    if (view->representation->sort != DN_NATIVE)
        dn_try(make_image(transfer, bytes));
    transfer->stretch = (dn_stretch){etype * view->etype_size, etype * view->etype_size + bytes};
    return MPI_SUCCESS;
}

void dn_transfer_copy(const dn_transfer *transfer, dn_stretch part, void *mirror, dn_count position)
{
    if (part.start == part.end)
        return;
    dn_buffer in_file = dn_view_over(&transfer->file->view, mirror, position);
    size_t offset = (size_t)(part.start - transfer->stretch.start), bytes = (size_t)(part.end - part.start);
    if (transfer->direction == DN_WRITE)
        dn_buffer_copy_at(&in_file, (size_t)part.start, &transfer->stream, offset, bytes);
    else
        dn_buffer_copy_at(&transfer->stream, offset, &in_file, (size_t)part.start, bytes);
}

/* The part of the stretch that has not been moved. */
static dn_stretch rest_of(const dn_transfer *transfer)
{
    return (dn_stretch){transfer->stretch.start + transfer->outcome.bytes, transfer->stretch.end};
}

/* Moves the next `bytes`, which lie packed in memory. False if it fell short. */
static bool move_runs(dn_transfer *transfer, char *packed, dn_count bytes)
{
    const dn_file *file = transfer->file;
    dn_count start = rest_of(transfer).start;
    dn_runs runs;
    dn_view_runs(&file->view, (dn_stretch){start, start + bytes}, &runs);
    for (dn_run run; dn_runs_next(&runs, &run); packed += run.length) {
        dn_transferred moved = dn_system_transfer(file->descriptor, transfer->direction, packed, run.length,
                                                  file->view.displacement + run.displacement);
        transfer->outcome = (dn_transferred){transfer->outcome.bytes + moved.bytes, moved.reason};
        if (moved.bytes < run.length)
            return false;
    }
    return true;
}

static void move_scattered(dn_transfer *transfer, dn_count total)
{
    char *scratch = dn_allocate((size_t)dn_min(total, SCRATCH_BYTES));
    for (bool whole = true; whole && transfer->outcome.bytes < total;) {
        dn_count done = transfer->outcome.bytes, bytes = dn_min(total - done, SCRATCH_BYTES);
        if (transfer->direction == DN_WRITE)
            dn_pack(&transfer->stream, (size_t)done, scratch, (size_t)bytes);
        whole = move_runs(transfer, scratch, bytes);
        if (transfer->direction == DN_READ)
            dn_unpack(&transfer->stream, (size_t)done, scratch, (size_t)(transfer->outcome.bytes - done));
    }
    free(scratch);
}

static bool is_worth_sieving(const dn_view *view, dn_stretch stretch)
{
    if (view->tile->dense || stretch.end > view->ordered)
        return false;
    dn_count span = dn_view_position(view, stretch.end - 1) + 1 - dn_view_position(view, stretch.start);
    return span > stretch.end - stretch.start && span / dn_view_count_runs(view, stretch) <= SIEVE_SPACING;
}

static void sieve(dn_transfer *transfer, dn_count total)
{
    const dn_view *view = &transfer->file->view;
    char *scratch = dn_allocate(SCRATCH_BYTES);
    for (bool whole = true; whole && transfer->outcome.bytes < total;) {
        dn_stretch part = rest_of(transfer);
        dn_count position = dn_view_position(view, part.start);
        part.end = dn_view_search(view, part, position + SCRATCH_BYTES);
        dn_count span = dn_view_position(view, part.end - 1) + 1 - position;
        dn_transferred moved =
            dn_system_transfer(transfer->file->descriptor, DN_READ, scratch, span, position);
        whole = moved.bytes == span;
        if (!whole)
            part.end = dn_view_search(view, part, position + moved.bytes);
        dn_transfer_copy(transfer, part, scratch, position);
        transfer->outcome = (dn_transferred){part.end - transfer->stretch.start, moved.reason};
    }
    free(scratch);
}

/* In a view that goes back on itself, the bytes may lie anywhere. */
static dn_exclusion exclude_others(const dn_transfer *transfer)
{
    const dn_view *view = &transfer->file->view;
    dn_stretch stretch = transfer->stretch;
    if (stretch.end > view->ordered)
        return dn_exclusion_begin(transfer->file, transfer->direction, 0, INT64_MAX);
    return dn_exclusion_begin(transfer->file, transfer->direction, dn_view_position(view, stretch.start),
                              dn_view_position(view, stretch.end - 1) + 1);
}

void dn_transfer_alone(dn_transfer *transfer)
{
    const dn_file *file = transfer->file;
    dn_count total = transfer->stretch.end - transfer->stretch.start;
    if (total == 0)
        return;

    dn_exclusion exclusion =
        file->atomic || file->is_cached_apart ? exclude_others(transfer) : (dn_exclusion){0};
    if (exclusion.reason)
        transfer->outcome.reason = exclusion.reason;
    else if (transfer->direction == DN_READ && is_worth_sieving(&file->view, transfer->stretch))
        sieve(transfer, total);
    else if (dn_buffer_is_dense(&transfer->stream))
        move_runs(transfer, dn_buffer_start(&transfer->stream), total);
    else
        move_scattered(transfer, total);
    dn_exclusion_end(exclusion);
}

void dn_transfer_stop_at(dn_transfer *transfer, dn_stop stop)
{
    dn_count reached = dn_view_search(&transfer->file->view, transfer->stretch, stop.position);
    transfer->outcome = (dn_transferred){reached - transfer->stretch.start, stop.reason};
}

int dn_transfer_finish(dn_transfer *transfer, MPI_Status *status)
{
    const dn_file *file = transfer->file;
    dn_count bytes = transfer->outcome.bytes;
    bool reading = transfer->direction == DN_READ;
    int code = MPI_SUCCESS;
    if (transfer->image && bytes > 0)
        code = reading ? dn_representation_import(file->view.representation, &transfer->data, transfer->image,
                                                  &bytes)
                       : dn_representation_measure(file->view.representation, &transfer->data, &bytes);
    free(transfer->image);
    dn_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, code ? 0 : bytes);
    return code ? code : dn_system_outcome(transfer->outcome.reason, reading ? "read" : "write", file->path);
}
