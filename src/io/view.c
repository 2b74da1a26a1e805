/* io/view.c: checks a view's types, and translates between its offsets and the file's positions. */
#include "io/view.h"

#include "base/error.h"

#include <inttypes.h>

/* Leaves room to add two positions or offsets. */
static const dn_count position_limit = INT64_MAX / 2;

dn_view dn_view_of_bytes(void)
{
    dn_type *byte = dn_byte_type();
    return (dn_view){0, byte, byte, &dn_native, byte, 1, position_limit, position_limit};
}

static int check_layout(const dn_type *type, const char *role, bool writable)
{
    if (type->size == 0)
        return MPI_SUCCESS;
    if (type->true_lower_bound < 0)
        return dn_error(MPI_ERR_IO, "the %s has a negative displacement, %" PRId64, role,
                        type->true_lower_bound);
    if (type->ordering == DN_DESCENDING)
        return dn_error(MPI_ERR_IO, "the %s's displacements decrease", role);
    if (type->ordering == DN_OVERLAPPING && writable)
        return dn_error(MPI_ERR_IO, "the %s's blocks overlap, and the file is open for writing", role);
    return MPI_SUCCESS;
}

static int measure_etype(dn_view *view, bool writable)
{
    dn_type *etype;
    dn_try(dn_representation_type(view->representation, view->etype, &etype));
    view->etype_size = etype->size;
    int code = etype->size > 0 ? check_layout(etype, "etype", writable)
                               : dn_error(MPI_ERR_TYPE, "the etype holds no data");
    dn_type_release(etype);
    return code;
}

static int measure_tiles(dn_view *view, bool writable)
{
    const dn_type *tile = view->tile;
    dn_try(check_layout(tile, "filetype", writable));
    if (tile->size % view->etype_size != 0)
        return dn_error(MPI_ERR_TYPE,
                        "the filetype's %" PRId64 " bytes are no whole number of etypes of %" PRId64 " bytes",
                        tile->size, view->etype_size);
    view->capacity = view->ordered = 0;
    if (tile->size == 0)
        return MPI_SUCCESS;

    dn_count first_end = tile->true_lower_bound + tile->true_extent;
    if (first_end > position_limit - view->displacement)
        return dn_error(MPI_ERR_ARG, "the view starts beyond the largest file, at %" PRId64,
                        view->displacement);
    dn_count room = position_limit - view->displacement - first_end;
    dn_count tiles = tile->extent > 0 ? 1 + room / dn_max(tile->extent, tile->size) : 1;
    view->capacity = tiles * tile->size;
    if (tile->ordering == DN_ASCENDING)
        view->ordered = tile->extent >= tile->true_extent ? view->capacity : tile->size;
    return MPI_SUCCESS;
}

int dn_view_build(dn_view *view, bool writable)
{
    if (view->displacement < 0)
        return dn_error(MPI_ERR_ARG, "the displacement, %" PRId64 ", is negative", view->displacement);
    dn_try(measure_etype(view, writable));
    dn_try(dn_representation_type(view->representation, view->filetype, &view->tile));
    dn_type_retain(view->etype);
    dn_type_retain(view->filetype);
    int code = measure_tiles(view, writable);
    if (code)
        dn_view_discard(view);
    return code;
}

void dn_view_discard(dn_view *view)
{
    dn_type_release(view->etype);
    dn_type_release(view->filetype);
    dn_type_release(view->tile);
}

dn_count dn_view_position(const dn_view *view, dn_count offset)
{
    dn_runs runs;
    dn_run run;
    dn_view_runs(view, (dn_stretch){offset, offset + 1}, &runs);
    dn_runs_next(&runs, &run);
    return view->displacement + run.displacement;
}

dn_count dn_view_search(const dn_view *view, dn_stretch stretch, dn_count position)
{
    if (stretch.start < stretch.end && dn_view_position(view, stretch.end - 1) < position)
        return stretch.end;
    while (stretch.start < stretch.end) {
        dn_count middle = stretch.start + (stretch.end - stretch.start) / 2;
        if (dn_view_position(view, middle) >= position)
            stretch.end = middle;
        else
            stretch.start = middle + 1;
    }
    return stretch.start;
}

dn_count dn_view_count_runs(const dn_view *view, dn_stretch stretch)
{
    return view->tile->contiguous ? 1 : 1 + (stretch.end - stretch.start) / dn_runs_mean_length(view->tile);
}
