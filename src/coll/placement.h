/* Where the ranks of an intracommunicator are, when they are on several nodes. Every rank works this out
 * alone, and comes to the same result. */
#pragma once

#include "coll/shm/slots.h"

/* Some of a communicator's ranks, numbered from 0 among themselves. */
typedef struct {
    int size, rank; /* `rank` is significant only in a member */
    const int *ranks;
} dn_circle;

/* Nodes are numbered in the order of their first ranks, which are their leaders. */
typedef struct {
    dn_circle local;   /* the ranks on this node */
    dn_circle leaders; /* its `rank` is this node's number, in all of its ranks */
    bool keeps_order;  /* each node's ranks are consecutive */
    const int *node_of;
    const int *by_node; /* all the ranks; node m has those from starts[m] up to starts[m + 1] */
    const int *starts;
    dn_stream stream; /* of the local ranks. It has no team if they share no segments */
    int tables[];
} dn_placement;

/* NULL if all ranks are on one node. */
dn_placement *dn_placement_new(const dn_comm *comm);
void dn_placement_free(dn_placement *placement);
