/* call/part.h: the parts of a distributed array, their geometry, and their form in a header. Nothing here
 * calls MPI.
 *
 *     part = number dimensions, number order, { number total }, number 1, number count       a list
 *          | number dimensions, number order, { number total }, number 0, { axis }           a grid
 *     axis = number first, number count, number block, number stride
 *
 * A grid is a box or a block-cyclic part. A list's indices stay at its rank, so one that was read has none.
 * An element's index counts through the whole array in row-major order, and its position through one part, in
 * that part's order. */
#pragma once

#include "failure.h"

/* No value, payload or array is larger, so sums of sizes cannot overflow. */
#define DN_MOST_BYTES ((uint64_t)1 << 52)

/* Whether so many elements of that size are within it. A negative count is not. */
DN_INLINE bool dn_size_fits(uint64_t count, size_t element_size)
{
    uint64_t size;
    return !__builtin_mul_overflow(count, element_size, &size) && size <= DN_MOST_BYTES;
}

DN_INLINE MPI_Count dn_least(MPI_Count left, MPI_Count right)
{
    return left < right ? left : right;
}

DN_INLINE bool dn_part_is_list(const dunlin_part *part)
{
    return part->indices != NULL;
}

/* Whether it is what dunlin_block describes by this range. */
DN_INLINE bool dn_part_is_range(const dunlin_part *part, const dunlin_axis *range)
{
    const dunlin_axis *axis = part->axes;
    return part->dimensions == 1 && !dn_part_is_list(part) && axis->block == 0 &&
           axis->total == range->total && axis->first == range->first && axis->count == range->count;
}

/* The axis that is `depth` away from the one that runs fastest. */
DN_INLINE int dn_axis_at_depth(const dunlin_part *part, dunlin_order order, int depth)
{
    return order == DUNLIN_COLUMN_MAJOR ? depth : part->dimensions - 1 - depth;
}

/* The even block of the first axis, in the array that `other` is a part of. */
const dunlin_part *dn_part_even(const dunlin_part *other, dunlin_order order, int rank, int ranks);

/* Both may be NULL. */
bool dn_parts_equal(const dunlin_part *left, const dunlin_part *right);
bool dn_parts_have_same_shape(const dunlin_part *left, const dunlin_part *right);

/* Frees each, and leaves NULL in its place. */
void dn_parts_clear(const dunlin_part **parts, size_t count);

/* The elements of the whole array. */
MPI_Count dn_part_total(const dunlin_part *part);

/* The index of the element at position 0, or where an empty grid would start. */
MPI_Count dn_part_first(const dunlin_part *part);

MPI_Count dn_list_index(const dunlin_part *list, MPI_Count position);

typedef struct {
    MPI_Count index, position;
} dn_element;

/* The first element of a grid from that index on. If there is none, its index is the total. */
dn_element dn_grid_next(const dunlin_part *grid, MPI_Count index);

/* The index that an axis has in its nth place. */
MPI_Count dn_axis_index(const dunlin_axis *axis, MPI_Count nth);

/* Neighbouring places on an axis, or positions in a part. */
typedef struct {
    MPI_Count first, count;
} dn_run;

/* Adds to an array of runs, by lengthening the last if it can. */
void dn_runs_add(dn_bytes *runs, dn_run run);

/* Places in sequence: a pattern of runs, so many times and each time further on, and then more runs. */
typedef struct {
    dn_bytes pattern;
    MPI_Count repeats, shift;
    dn_bytes rest;
} dn_places;

void dn_places_free(dn_places *places);

/* Finds the places on `own` of the indices that `other` has too, and gives their number. They start as {0}.
 */
MPI_Count dn_axes_intersect(const dunlin_axis *own, const dunlin_axis *other, dn_places *places);

/* As "15 x 10" and "(4, 2)". */
void dn_shape_print(dn_bytes *text, const dunlin_part *part);
void dn_index_print(dn_bytes *text, const dunlin_part *part, MPI_Count index);

void dn_part_write(dn_bytes *bytes, const dunlin_part *part);

/* NULL if it is malformed, or an array of such elements would be too large. */
const dunlin_part *dn_part_read(dn_cursor *bytes, size_t element_size);
