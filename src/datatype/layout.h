/* datatype/layout.h: a datatype compiled to strided loops. Only datatype/ looks inside.
 *
 * A layout is a list of pieces in packing order. A piece runs one loop from its displacement until it has
 * yielded its bytes. Layouts point at those of the types that they are built of, and never copy long ones. */
#pragma once

#include "base/object.h"

#include <stdbool.h>

typedef struct dn_layout dn_layout;

/* Units of `size` packed bytes that lie `stride` apart. A unit is `body`, or one run when that is null.
 * Runs that touch are always written {NULL, 1, 1}. */
typedef struct {
    const dn_layout *body;
    dn_count size, stride;
} dn_loop;

struct dn_layout {
    dn_count count;
    const dn_count *places; /* piece i lies at origin + places[i] * unit, so a recipe's numbers can serve */
    dn_count origin, unit;
    const dn_count *starts; /* the packed bytes before each piece and after the last, or null */
    dn_count common_size;   /* of every piece, where `starts` is null; else 0 */
    dn_loop *loops;         /* one for each piece, or null when they all run `loop` */
    dn_loop loop;
    dn_count runs; /* at most this many runs of bytes */
    int depth;     /* of layouts within layouts, this one included */
};

/* A loop that starts at a displacement and goes on for as long as bytes are wanted. */
typedef struct {
    dn_count displacement;
    dn_loop loop;
} dn_sweep;

typedef struct {
    dn_sweep sweep;   /* any count of the type */
    dn_layout whole;  /* one of it */
    dn_layout block;  /* one block of a vector, when `whole` needs that as its body */
    dn_count *arrays; /* those of `whole` that are not the recipe's */
} dn_compiled;

static inline bool dn_loop_is_solid(const dn_loop *loop)
{
    return !loop->body && loop->size == loop->stride;
}

static inline const dn_loop *dn_layout_loop(const dn_layout *layout, dn_count piece)
{
    return layout->loops ? &layout->loops[piece] : &layout->loop;
}

static inline dn_count dn_layout_displacement(const dn_layout *layout, dn_count piece)
{
    return layout->origin + layout->places[piece] * layout->unit;
}

/* The packed bytes before a piece, or with `count` all of them. */
static inline dn_count dn_layout_start(const dn_layout *layout, dn_count piece)
{
    return layout->starts ? layout->starts[piece] : piece * layout->common_size;
}

/* The piece that holds the packed byte at `offset`. */
dn_count dn_layout_seek(const dn_layout *layout, dn_count offset);

struct dn_type;

/* Of the lengths of a type's blocks. */
typedef struct {
    dn_count shortest, longest;
} dn_length_range;

/* Fills in `compiled` and `contiguous` from a type's blocks and bounds. */
int dn_layout_compile(struct dn_type *type, dn_length_range lengths);
void dn_layout_discard(dn_compiled *compiled);
