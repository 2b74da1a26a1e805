/* Where the ranks of an intracommunicator are, when they are on several machines. Every rank works this out
 * alone, and comes to the same result. */
#pragma once

#include "coll/board/slots.h"

/* Some of a communicator's ranks, numbered from 0 among themselves. */
typedef struct {
    int size, rank; /* `rank` is significant only in a member */
    const int *ranks;
} dn_circle;

/* Machines are numbered in the order of their first ranks, which are their leaders. */
typedef struct {
    dn_circle local;   /* the ranks on this machine */
    dn_circle leaders; /* its `rank` is this machine's number, in all of its ranks */
    bool keeps_order;  /* each machine's ranks are consecutive */
    const int *machine_of;
    const int *by_machine; /* all the ranks; machine m has those from starts[m] up to starts[m + 1] */
    const int *starts;
    dn_stream stream; /* of the local ranks. It has no team if they share no boards */
    int tables[];
} dn_placement;

/* NULL if all ranks are on one machine. */
dn_placement *dn_placement_new(const dn_comm *comm);
void dn_placement_free(dn_placement *placement);
