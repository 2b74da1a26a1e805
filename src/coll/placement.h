/* Which ranks of a group are on which node. Every process works this out alone, and comes to the same result.
 *
 * Nodes are numbered in the order of their first ranks, which are their *leaders*. A node's ranks have
 * *indices* from 0, in rank order. *Node order* lists all ranks by node and then by index. */
#pragma once

#include "object/group.h"

typedef struct {
    int size, nodes;
    int own_node, own_index; /* if this process is in the group */
    bool keeps_order;        /* node order is rank order */

    /* The rest is placement.c's. A regular layout deals runs of ranks to the nodes in turn, and has no table.
     */
    int run;                /* or 0 */
    int *starts;            /* by node */
    int *positions, *ranks; /* from rank order to node order, and back; NULL if they are the same */
} dn_placement;

/* With `parts_jobs`, the ranks of each job on a node count as a node of their own. */
void dn_placement_init(dn_placement *placement, const dn_group *group, bool parts_jobs);
void dn_placement_destroy(dn_placement *placement);

int dn_placement_node(const dn_placement *placement, int rank);
int dn_placement_index(const dn_placement *placement, int rank);
int dn_placement_rank(const dn_placement *placement, int node, int index);

/* Where a node's ranks start in node order. `node` may be the number of nodes. */
int dn_placement_start(const dn_placement *placement, int node);

static inline int dn_placement_size(const dn_placement *placement, int node)
{
    return dn_placement_start(placement, node + 1) - dn_placement_start(placement, node);
}

/* A walk over all ranks in node order, from the start of some node and round to it:
 *
 *     for (dn_node_walk walk = dn_walk_from(placement, 0); dn_walk_on(&walk);)
 *         use(walk.rank);
 */
typedef struct {
    int rank, visited; /* `visited` counts those before this one */
    const dn_placement *placement;
    int node, index, node_size;
} dn_node_walk;

dn_node_walk dn_walk_from(const dn_placement *placement, int node);
bool dn_walk_on(dn_node_walk *walk);
