/* call/plan.c: finding a rank's pieces, and their datatypes. */
#include "plan.h"

#include "directory.h"

#include <stdlib.h>

static void forget_region(dn_piece *piece)
{
    if (piece->region.type != MPI_BYTE)
        MPI_Type_free(&piece->region.type);
    piece->region.type = MPI_BYTE;
}

static void free_piece(const dn_plan *plan, dn_piece *piece)
{
    for (int d = 0; piece->places && d < (piece->is_matched ? 1 : plan->own->dimensions); d++)
        dn_places_free(&piece->places[d]);
    free(piece->places);
    forget_region(piece);
}

dn_plan *dn_plan_share(dn_plan *plan)
{
    if (plan)
        plan->references++;
    return plan;
}

void dn_plans_clear(dn_plan **plans, int count)
{
    for (int i = 0; i < count; i++) {
        dn_plan *plan = plans[i];
        plans[i] = NULL;
        if (!plan || --plan->references > 0)
            continue;
        for (int piece = 0; piece < plan->count; piece++)
            free_piece(plan, &plan->pieces[piece]);
        free(plan->pieces);
        dunlin_part_free(plan->own);
        free(plan);
    }
}

static void intersect(dn_piece *piece, const dunlin_part *own, const dunlin_part *other)
{
    piece->places = dn_allocate((size_t)own->dimensions, sizeof *piece->places);
    piece->count = 1;
    for (int d = 0; d < own->dimensions && piece->count > 0; d++)
        piece->count *= dn_axes_intersect(&own->axes[d], &other->axes[d], &piece->places[d]);
}

static bool add_matches(dn_piece *pieces, const dn_plan_input *input)
{
    for (dn_cursor bytes = input->matches; bytes.size > 0;) {
        dn_directory_record match;
        if (!dn_directory_take(&bytes, &match))
            return false;
        if (match.parameter != (uint64_t)input->parameter)
            continue;
        if (match.key >= (uint64_t)input->peers.count || !pieces[match.key].is_matched ||
            match.position >= (uint64_t)input->own->count)
            return false;
        dn_piece *piece = &pieces[match.key];
        if (piece->count++ == 0)
            piece->places = dn_allocate(1, sizeof *piece->places);
        dn_runs_add(&piece->places->rest, (dn_run){(MPI_Count)match.position, 1});
    }
    return true;
}

dn_plan *dn_plan_new(const dn_plan_input *input)
{
    const dunlin_part *own = input->own;
    dn_piece *pieces = dn_allocate((size_t)input->peers.count, sizeof *pieces);
    for (int peer = 0; peer < input->peers.count; peer++) {
        const dunlin_part *other = input->peers.items[peer];
        pieces[peer] = (dn_piece){.peer = peer,
                                  .is_matched = dn_part_is_list(own) || dn_part_is_list(other),
                                  .order = input->sends ? own->order : other->order,
                                  .region.type = MPI_BYTE};
        if (!pieces[peer].is_matched)
            intersect(&pieces[peer], own, other);
    }
    bool sound = add_matches(pieces, input);

    MPI_Count missing = own->count;
    dn_plan *plan = dn_allocate(1, sizeof *plan);
    *plan = (dn_plan){1, dunlin_part_share(own), input->element_size, .pieces = pieces};
    for (int peer = 0; peer < input->peers.count; peer++) {
        missing -= missing >= 0 ? pieces[peer].count : 0;
        if (pieces[peer].count > 0)
            pieces[plan->count++] = pieces[peer];
        else
            free_piece(plan, &pieces[peer]);
    }
    if (!sound || (!input->sends && missing != 0))
        dn_plans_clear(&plan, 1);
    return plan;
}

/* Blocks of one length move twice as fast as runs of which most, but not all, have one element. */
static MPI_Datatype type_of_singles(const dn_run *runs, size_t length, MPI_Count count, MPI_Datatype element)
{
    MPI_Count *places = dn_allocate((size_t)count, sizeof *places), *next = places;
    for (const dn_run *run = runs; run < runs + length; run++)
        for (MPI_Count i = 0; i < run->count; i++)
            *next++ = run->first + i;
    MPI_Datatype type;
    MPI_Type_create_indexed_block_c(count, 1, places, element, &type);
    free(places);
    return type;
}

static MPI_Datatype type_of_runs(const dn_bytes *runs, MPI_Datatype element)
{
    const dn_run *items = (const dn_run *)runs->data;
    size_t length = runs->size / sizeof *items;
    MPI_Count count = 0;
    for (size_t i = 0; i < length; i++)
        count += items[i].count;
    if (count < 2 * (MPI_Count)length)
        return type_of_singles(items, length, count, element);
    MPI_Count *firsts = dn_allocate(2 * length, sizeof *firsts), *counts = firsts + length;
    for (size_t i = 0; i < length; i++) {
        firsts[i] = items[i].first;
        counts[i] = items[i].count;
    }
    MPI_Datatype type;
    MPI_Type_indexed_c((MPI_Count)length, counts, firsts, element, &type);
    free(firsts);
    return type;
}

static MPI_Datatype type_of_places(const dn_places *places, MPI_Datatype element, MPI_Aint step)
{
    MPI_Datatype rest = type_of_runs(&places->rest, element), repeated, whole;
    if (places->repeats == 0)
        return rest;
    MPI_Datatype pattern = type_of_runs(&places->pattern, element);
    MPI_Type_create_hvector_c(places->repeats, 1, places->shift * step, pattern, &repeated);
    MPI_Type_create_struct_c(2, (MPI_Count[]){1, 1}, (MPI_Count[]){0, 0}, (MPI_Datatype[]){repeated, rest},
                             &whole);
    MPI_Type_free(&pattern);
    MPI_Type_free(&repeated);
    MPI_Type_free(&rest);
    return whole;
}

/* Replaces a region by its copies at these places, of which neighbours lie `step` bytes apart. */
static void repeat(dn_region *region, const dn_places *places, MPI_Aint step)
{
    const dn_run *run = (const dn_run *)places->rest.data;
    bool touch = region->type == MPI_BYTE && step == region->count;
    if (places->repeats == 0 && places->rest.size == sizeof *run && (touch || run->count == 1)) {
        region->offset += run->first * step;
        region->count *= run->count;
        return;
    }
    MPI_Datatype one, spaced;
    MPI_Type_contiguous_c(region->count, region->type, &one);
    MPI_Type_create_resized_c(one, 0, step, &spaced);
    if (region->type != MPI_BYTE)
        MPI_Type_free(&region->type);
    region->type = type_of_places(places, spaced, step);
    region->count = 1;
    MPI_Type_free(&one);
    MPI_Type_free(&spaced);
}

/* How many elements from the first one a grid has the element at that position. */
static MPI_Count offset_of(const dunlin_part *grid, const MPI_Count *steps, MPI_Count position)
{
    MPI_Count offset = 0;
    for (int depth = 0; depth < grid->dimensions; depth++) {
        int d = dn_axis_at_depth(grid, grid->order, depth);
        offset += position % grid->axes[d].count * steps[d];
        position /= grid->axes[d].count;
    }
    return offset;
}

static void locate_matched(const dn_plan *plan, dn_piece *piece)
{
    MPI_Aint size = (MPI_Aint)plan->element_size;
    if (!plan->is_strided || dn_part_step_count(plan->own) == 1) {
        repeat(&piece->region, piece->places, plan->is_strided ? plan->steps[0] * size : size);
        return;
    }
    dn_places offsets = {0};
    const dn_bytes *runs = &piece->places->rest;
    for (const dn_run *run = (const dn_run *)runs->data; run < (const dn_run *)(runs->data + runs->size);
         run++)
        for (MPI_Count i = 0; i < run->count; i++)
            dn_runs_add(&offsets.rest, (dn_run){offset_of(plan->own, plan->steps, run->first + i), 1});
    repeat(&piece->region, &offsets, size);
    dn_places_free(&offsets);
}

static void locate_in_grid(const dn_plan *plan, dn_piece *piece)
{
    const dunlin_part *own = plan->own;
    MPI_Count steps[DUNLIN_MOST_DIMENSIONS], dense = 1;
    for (int depth = 0; depth < own->dimensions; depth++) {
        int d = dn_axis_at_depth(own, own->order, depth);
        steps[d] = plan->is_strided ? plan->steps[d] : dense;
        dense *= own->axes[d].count;
    }
    for (int depth = 0; depth < own->dimensions; depth++) {
        int d = dn_axis_at_depth(own, piece->order, depth);
        repeat(&piece->region, &piece->places[d], steps[d] * (MPI_Aint)plan->element_size);
    }
}

void dn_plan_locate(dn_plan *plan, const MPI_Count *steps)
{
    size_t size = (size_t)dn_part_step_count(plan->own) * sizeof *steps;
    if (plan->has_regions && plan->is_strided == (steps != NULL) &&
        (!steps || memcmp(steps, plan->steps, size) == 0))
        return;
    plan->has_regions = true;
    plan->is_strided = steps != NULL;
    if (steps)
        memcpy(plan->steps, steps, size);
    for (dn_piece *piece = plan->pieces; piece < plan->pieces + plan->count; piece++) {
        forget_region(piece);
        piece->region = (dn_region){0, (MPI_Count)plan->element_size, MPI_BYTE};
        (piece->is_matched ? locate_matched : locate_in_grid)(plan, piece);
        if (piece->region.type != MPI_BYTE)
            MPI_Type_commit(&piece->region.type);
    }
}

MPI_Datatype dn_part_type(const dunlin_part *part, const MPI_Count *steps, MPI_Datatype element,
                          size_t extent)
{
    MPI_Datatype type = element;
    for (int depth = 0; depth < dn_part_step_count(part); depth++) {
        int d = dn_part_is_list(part) ? 0 : dn_axis_at_depth(part, part->order, depth);
        MPI_Datatype inner = type;
        MPI_Type_create_hvector_c(dn_part_is_list(part) ? part->count : part->axes[d].count, 1,
                                  steps[d] * (MPI_Count)extent, inner, &type);
        if (depth > 0)
            MPI_Type_free(&inner);
    }
    MPI_Type_commit(&type);
    return type;
}
