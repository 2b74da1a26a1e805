/* io/transfer.c: the life of a read or write, and moving its data without the other ranks.
 *
 * A write touches only the bytes of its view: through a mapping, or with one system call for each run. A read
 * of close runs takes the gaps between them too, and picks out what it wants. */
#include "io/transfer.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/status.h"
#include "io/exclusion.h"
#include "io/mapped.h"

#include <inttypes.h>

enum {
    /* Scattered data passes through this much memory, which stays in a core's cache. */
    SCRATCH_BYTES = 256 * DN_KiB,
    /* Reading this much from the page cache costs about as much as one more system call. */
    SIEVE_SPACING = 4 * DN_KiB,
    /* Mapping a file costs as much as writing this many runs, and each page as much as one more. */
    RUNS_WORTH_A_MAPPING = 12,
    MAPPING_SPACING = 2 * DN_KiB,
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

    bool changes;
    dn_try(dn_representation_changes(view->representation, transfer->direction, &transfer->data, &changes));
    if (changes)
        transfer->converter =
            dn_converter_new(view->representation, transfer->direction, &transfer->data, bytes);
    transfer->stretch = (dn_stretch){etype * view->etype_size, etype * view->etype_size + bytes};
    return MPI_SUCCESS;
}

static dn_stretch copy_part(const dn_transfer *transfer, dn_stretch part, const dn_buffer *other,
                            size_t other_offset)
{
    size_t offset = (size_t)(part.start - transfer->stretch.start), bytes = (size_t)(part.end - part.start);
    if (transfer->converter)
        part.end = part.start + dn_converter_copy(transfer->converter, other, other_offset, (dn_count)bytes);
    else if (transfer->direction == DN_WRITE)
        dn_buffer_copy_at(other, other_offset, &transfer->data, offset, bytes);
    else
        dn_buffer_copy_at(&transfer->data, offset, other, other_offset, bytes);
    return part;
}

dn_stretch dn_transfer_copy(const dn_transfer *transfer, dn_stretch part, void *mirror, dn_count position)
{
    if (part.start == part.end)
        return part;
    dn_buffer in_file = dn_view_over(&transfer->file->view, mirror, position);
    return copy_part(transfer, part, &in_file, (size_t)part.start);
}

dn_stretch dn_transfer_copy_packed(const dn_transfer *transfer, dn_stretch part, void *packed)
{
    dn_buffer bytes = dn_bytes(packed, (size_t)(part.end - part.start));
    return copy_part(transfer, part, &bytes, 0);
}

/* The part of the stretch that has not been moved. */
static dn_stretch rest_of(const dn_transfer *transfer)
{
    return (dn_stretch){transfer->stretch.start + transfer->outcome.bytes, transfer->stretch.end};
}

/* Whether the runs ascend with gaps, are at least `fewest`, and start at most `spacing` apart on average. */
static bool has_close_runs(const dn_view *view, dn_stretch stretch, dn_count fewest, dn_count spacing)
{
    if (view->tile->contiguous || stretch.end > view->ordered || stretch.start == stretch.end)
        return false;
    dn_count span = dn_view_position(view, stretch.end - 1) + 1 - dn_view_position(view, stretch.start);
    dn_count runs = dn_view_count_runs(view, stretch);
    return span > stretch.end - stretch.start && runs >= fewest && span / runs <= spacing;
}

/* Moves the next `bytes`, which lie packed in memory. */
static void move_runs(dn_transfer *transfer, char *packed, dn_count bytes)
{
    dn_file *file = transfer->file;
    dn_stretch part = rest_of(transfer);
    part.end = part.start + bytes;
    if (transfer->direction == DN_WRITE && file->may_be_mapped &&
        has_close_runs(&file->view, part, RUNS_WORTH_A_MAPPING, MAPPING_SPACING)) {
        dn_count written = dn_mapped_write(file, part, packed);
        transfer->outcome.bytes += written;
        part.start += written;
        packed += written;
    }
    dn_runs runs;
    dn_view_runs(&file->view, part, &runs);
    for (dn_run run; dn_runs_next(&runs, &run); packed += run.length) {
        dn_transferred moved = dn_system_transfer(file->descriptor, transfer->direction, packed, run.length,
                                                  file->view.displacement + run.displacement);
        transfer->outcome = (dn_transferred){transfer->outcome.bytes + moved.bytes, moved.reason};
        if (moved.bytes < run.length)
            return;
    }
}

static void move_scattered(dn_transfer *transfer, dn_count total)
{
    char *scratch = dn_allocate((size_t)dn_min(total, SCRATCH_BYTES));
    for (bool whole = true; whole && transfer->outcome.bytes < total;) {
        dn_stretch part = rest_of(transfer);
        part.end = dn_min(part.end, part.start + SCRATCH_BYTES);
        dn_count reached;
        if (transfer->direction == DN_WRITE) {
            move_runs(transfer, scratch, dn_transfer_copy_packed(transfer, part, scratch).end - part.start);
            reached = rest_of(transfer).start;
        } else {
            move_runs(transfer, scratch, part.end - part.start);
            reached =
                dn_transfer_copy_packed(transfer, (dn_stretch){part.start, rest_of(transfer).start}, scratch)
                    .end;
        }
        whole = reached == part.end;
    }
    free(scratch);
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
    dn_stretch stretch = rest_of(transfer);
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
    else if (transfer->direction == DN_READ &&
             has_close_runs(&file->view, transfer->stretch, 1, SIEVE_SPACING))
        sieve(transfer, total);
    else if (!transfer->converter && dn_buffer_is_plain(&transfer->data))
        move_runs(transfer, dn_buffer_start(&transfer->data) + transfer->outcome.bytes,
                  total - transfer->outcome.bytes);
    else
        move_scattered(transfer, total);
    int reason = dn_exclusion_end(exclusion);
    if (reason)
        transfer->outcome = (dn_transferred){0, reason};
}

bool dn_transfer_step_alone(dn_transfer *transfer)
{
    enum { STEP_BYTES = 4 * DN_MiB }; /* a millisecond or two in the page cache */
    dn_stretch rest = rest_of(transfer);
    if (!transfer->file->atomic)
        transfer->stretch.end = rest.start + dn_min(rest.end - rest.start, STEP_BYTES);
    dn_transfer_alone(transfer);
    bool is_whole = rest_of(transfer).start == transfer->stretch.end;
    transfer->stretch.end = rest.end;
    return is_whole && rest_of(transfer).start < rest.end;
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
    int code = transfer->converter ? dn_converter_finish(transfer->converter, &bytes) : MPI_SUCCESS;
    dn_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, bytes);
    return code ? code : dn_system_outcome(transfer->outcome.reason, reading ? "read" : "write", file->path);
}
