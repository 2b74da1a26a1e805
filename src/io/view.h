/* io/view.h: the part of a file that one rank sees.
 *
 * The bytes of a view form a stream without gaps. An "offset" counts bytes of that stream, and a "position"
 * counts bytes of the file. A view never changes, so threads share it freely. */
#pragma once

#include "datatype/runs.h"
#include "io/representation.h"

typedef struct {
    dn_count displacement;
    dn_type *etype, *filetype; /* as the user gave them */
    const dn_representation *representation;
    dn_type *tile;       /* the filetype as it lies in the file */
    dn_count etype_size; /* in the file */
    dn_count capacity;   /* offsets beyond this have no position */
    dn_count ordered;    /* up to this offset, each byte lies after the one before it */
} dn_view;

/* The whole file, as native bytes. */
dn_view dn_view_of_bytes(void);

/* Completes a view whose first four members are set, and retains its types. */
int dn_view_build(dn_view *view, bool writable);
void dn_view_discard(dn_view *view);

/* Bytes of a view's stream: [start, end). */
typedef struct {
    dn_count start, end;
} dn_stretch;

/* The runs' displacements are positions less the view's displacement. */
static inline void dn_view_runs(const dn_view *view, dn_stretch stretch, dn_runs *runs)
{
    dn_runs_start(runs, view->tile, stretch.start, stretch.end - stretch.start);
}

/* `offset` must be below the capacity. */
dn_count dn_view_position(const dn_view *view, dn_count offset);

/* The first offset of a stretch that lies at or after `position`, or else the stretch's end. */
dn_count dn_view_search(const dn_view *view, dn_stretch stretch, dn_count position);

/* About how many runs a stretch has. */
dn_count dn_view_count_runs(const dn_view *view, dn_stretch stretch);

/* The stream as a buffer, for memory that mirrors the file from `position` on. */
static inline dn_buffer dn_view_over(const dn_view *view, void *mirror, dn_count position)
{
    return (dn_buffer){dn_displace(mirror, view->displacement - position), view->capacity / view->tile->size,
                       view->tile};
}
