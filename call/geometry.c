/* call/geometry.c: where the elements of a part lie. A place is the number of an axis's indices that come
 * before one of them. */
#include "part.h"

MPI_Count dn_axis_index(const dunlin_axis *axis, MPI_Count nth)
{
    return axis->first + (axis->block ? nth / axis->block * axis->stride + nth % axis->block : nth);
}

/* The place of the axis's first index from this one on, or its count. */
static MPI_Count place_from(const dunlin_axis *axis, MPI_Count index)
{
    MPI_Count below = index > axis->first ? index - axis->first : 0;
    if (axis->block)
        below = below / axis->stride * axis->block + dn_least(below % axis->stride, axis->block);
    return dn_least(below, axis->count);
}

static MPI_Count rest_of_block(const dunlin_axis *axis, MPI_Count place)
{
    MPI_Count rest = axis->count - place;
    return axis->block ? dn_least(rest, axis->block - place % axis->block) : rest;
}

void dn_runs_add(dn_bytes *runs, dn_run run)
{
    dn_run *last = runs->size > 0 ? (dn_run *)(runs->data + runs->size) - 1 : NULL;
    if (last && last->first + last->count == run.first)
        last->count += run.count;
    else
        *(dn_run *)dn_bytes_extend(runs, sizeof run) = run;
}

void dn_places_free(dn_places *places)
{
    dn_bytes_free(&places->pattern);
    dn_bytes_free(&places->rest);
}

/* Each axis leaps to the other's next index, between these two places on `own`. */
static MPI_Count leap(const dunlin_axis *own, const dunlin_axis *other, MPI_Count place, MPI_Count end,
                      dn_bytes *runs)
{
    MPI_Count common = 0;
    while (place < end) {
        MPI_Count index = dn_axis_index(own, place), other_place = place_from(other, index);
        if (other_place == other->count)
            break;
        MPI_Count other_index = dn_axis_index(other, other_place);
        if (other_index > index) {
            place = place_from(own, other_index);
            continue;
        }
        MPI_Count count =
            dn_least(end - place, dn_least(rest_of_block(own, place), rest_of_block(other, other_place)));
        dn_runs_add(runs, (dn_run){place, count});
        common += count;
        place += count;
    }
    return common;
}

/* After how many indices the axes meet in the same way again, or 0 if both are ranges or that is too far. */
static MPI_Count common_period(const dunlin_axis *own, const dunlin_axis *other)
{
    if (!own->block || !other->block)
        return own->stride + other->stride;
    MPI_Count divisor = own->stride;
    for (MPI_Count rest = other->stride, next; rest > 0; divisor = rest, rest = next)
        next = divisor % rest;
    return other->stride / divisor <= own->total / own->stride ? other->stride / divisor * own->stride : 0;
}

static MPI_Count end_of(const dunlin_axis *axis)
{
    return axis->count > 0 ? dn_axis_index(axis, axis->count - 1) + 1 : 0;
}

/* The leaps cover only the first period and what is left after the last, however long the axes are. */
MPI_Count dn_axes_intersect(const dunlin_axis *own, const dunlin_axis *other, dn_places *places)
{
    MPI_Count start = own->first > other->first ? own->first : other->first;
    MPI_Count period = common_period(own, other), first = place_from(own, start);
    MPI_Count repeats = period > 0 ? (dn_least(end_of(own), end_of(other)) - start) / period : 0;
    if (repeats < 2)
        return leap(own, other, first, own->count, &places->rest);

    MPI_Count shift = place_from(own, start + period) - first;
    MPI_Count each = leap(own, other, first, first + shift, &places->pattern);
    if (each == shift) {
        places->pattern.size = 0;
        dn_runs_add(&places->rest, (dn_run){first, repeats * shift});
    } else if (each > 0) {
        places->repeats = repeats;
        places->shift = shift;
    }
    return each > 0 ? repeats * each + leap(own, other, first + repeats * shift, own->count, &places->rest)
                    : 0;
}

MPI_Count dn_list_index(const dunlin_part *list, MPI_Count position)
{
    MPI_Count given = list->indices[position], index = 0;
    if (list->order == DUNLIN_ROW_MAJOR)
        return given;
    for (int d = 0; d < list->dimensions; d++) {
        index = index * list->axes[d].total + given % list->axes[d].total;
        given /= list->axes[d].total;
    }
    return index;
}

MPI_Count dn_part_first(const dunlin_part *part)
{
    if (dn_part_is_list(part))
        return part->count > 0 ? dn_list_index(part, 0) : 0;
    MPI_Count index = 0;
    for (int d = 0; d < part->dimensions; d++)
        index = index * part->axes[d].total + part->axes[d].first;
    return index;
}

/* Fills the places of the grid's first element from that index on. False if there is none. */
static bool find_places(const dunlin_part *grid, MPI_Count index, MPI_Count *places)
{
    const dunlin_axis *axes = grid->axes;
    for (int d = grid->dimensions - 1; d > 0; index /= axes[d--].total)
        places[d] = index % axes[d].total;
    places[0] = index;

    int missed = 0;
    for (; missed < grid->dimensions; missed++) {
        MPI_Count wanted = places[missed];
        places[missed] = place_from(&axes[missed], wanted);
        if (places[missed] == axes[missed].count || dn_axis_index(&axes[missed], places[missed]) != wanted)
            break;
    }
    if (missed == grid->dimensions)
        return true;
    for (int d = missed + 1; d < grid->dimensions; d++)
        places[d] = 0;
    for (int d = missed; d > 0 && places[d] == axes[d].count; d--) {
        places[d] = 0;
        places[d - 1]++;
    }
    return places[0] < axes[0].count;
}

dn_element dn_grid_next(const dunlin_part *grid, MPI_Count index)
{
    MPI_Count places[DUNLIN_MOST_DIMENSIONS];
    if (grid->count == 0 || !find_places(grid, index, places))
        return (dn_element){dn_part_total(grid), 0};
    dn_element element = {0};
    for (int d = 0; d < grid->dimensions; d++) {
        int slow = dn_axis_at_depth(grid, grid->order, grid->dimensions - 1 - d);
        element.index = element.index * grid->axes[d].total + dn_axis_index(&grid->axes[d], places[d]);
        element.position = element.position * grid->axes[slow].count + places[slow];
    }
    return element;
}
