/* call/plan.h: the pieces that one rank's part of an array has in common with the other group's parts, and
 * where they lie in its memory.
 *
 * A piece is one message. Between two grids its elements go in the sender's order, and otherwise in that of
 * the directories' matches. MPI moves them between the two ranks' memory, by a datatype of bytes. */
#pragma once

#include "cover.h"

/* Elements in memory, as MPI takes them. */
typedef struct {
    MPI_Aint offset;
    MPI_Count count;
    MPI_Datatype type;
} dn_region;

typedef struct {
    int peer;
    MPI_Count count;
    bool is_matched;
    dunlin_order order;
    dn_places *places; /* on each axis, or if it is matched among the part's positions */
    dn_region region;
} dn_piece;

typedef struct {
    size_t references;
    const dunlin_part *own;
    size_t element_size;
    dn_piece *pieces; /* those that are not empty, by peer */
    int count;
    bool has_regions, is_strided;
    MPI_Count steps[DUNLIN_MOST_DIMENSIONS]; /* that the regions are for, if it is strided */
} dn_plan;

typedef struct {
    const dunlin_part *own;
    dn_parts peers; /* of the same shape */
    bool sends;
    size_t element_size;
    int parameter;
    dn_cursor matches; /* from all directories, in rank order */
} dn_plan_input;

/* NULL if the matches are malformed, or a receiver's pieces do not add up to its part. */
dn_plan *dn_plan_new(const dn_plan_input *input);

/* These take NULL too. */
dn_plan *dn_plan_share(dn_plan *plan);
void dn_plans_clear(dn_plan **plans, int count);

/* Makes the pieces' regions fit memory with these steps, or with NULL, unless they already do. */
void dn_plan_locate(dn_plan *plan, const MPI_Count *steps);

DN_INLINE int dn_part_step_count(const dunlin_part *part)
{
    return dn_part_is_list(part) ? 1 : part->dimensions;
}

/* A committed datatype for all of a part, in its order, in memory with these steps. */
MPI_Datatype dn_part_type(const dunlin_part *part, const MPI_Count *steps, MPI_Datatype element,
                          size_t extent);
