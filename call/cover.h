/* call/cover.h: checking that the senders' parts fit together. Nothing here calls MPI. */
#pragma once

#include "part.h"

/* One part for each rank of a group. */
typedef struct {
    const dunlin_part **items;
    int count;
} dn_parts;

/* Finds shapes that differ, grids that overlap, and too few elements. An element that a list has and that is
 * held twice is left to dn_directory_match; if there is none, each element is held once. */
dunlin_failure *dn_cover_check(dn_parts senders);

/* That the part of this "sender" or "receiver" has the shape of sender 0's. */
dunlin_failure *dn_shape_check(const dunlin_part *part, const char *noun, int rank,
                               const dunlin_part *first_sender);

dunlin_failure *dn_overlap_describe(const dunlin_part *part, MPI_Count index, int sender, int other);
