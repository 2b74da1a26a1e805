/* The algorithms behind the reductions of steps.h. reductions.c chooses among them. */
#pragma once

#include "coll/shm/fold.h"
#include "coll/shm/rounds.h"

typedef struct {
    dn_team_step step;
    dn_row mine;      /* one block, or in a reduce-scatter one for each member */
    size_t total;     /* the size of the largest */
    dn_buffer result; /* it has no type if this rank wants none */
    dn_folder folder;
    size_t grain; /* data is cut only at multiples of this */

    int root;
    dn_buffer own_slice;     /* of a sliced reduction, if this rank wants no result; from its first use */
    int operands;            /* of a scan */
    dn_team_algorithm *play; /* after the members have agreed on a grain */
    dn_partner partner;      /* for messages, if they find the grain too large for a post */
    dn_slices slices;        /* of a reduce-scatter, for the same */
} dn_team_reduction;

/* In a flat reduction only those who want the result read, so the others need not wait. A root posts all the
 * same, so that a member that disagrees on the root or the algorithm finds out. */
static inline dn_member_set dn_reduction_readers(const dn_team *team, int root)
{
    return root == DN_EVERY_MEMBER ? team->others : team->others & dn_only_member(root);
}

static inline dn_member_set dn_reduction_posters(const dn_team *team, int root)
{
    return root == DN_EVERY_MEMBER || root == team->rank ? team->others : 0;
}

dn_team_algorithm dn_play_flat_reduce, dn_play_reduce_at_root, dn_play_reduce_scatter, dn_play_scan,
    dn_play_sliced_reduce;

/* Slicing saves reading all of every member's data, but costs a second round, which is dearer where ranks
 * share cores. These bound what a member reads in a flat reduction. */
#define DN_FLAT_READING (8 * DN_KiB)
#define DN_OVERSUBSCRIBED_FLAT_READING (64 * DN_KiB)
