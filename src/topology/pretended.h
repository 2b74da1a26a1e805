/* topology/pretended.h: a made-up node, for tests.
 *
 * The variable describes it in words such as "socket:2 numa:1 l3:12 core:8 thread:2". Each says how many such
 * parts there are in one of the next larger kind, and one that is left out means 1. Several numbers, as in
 * "socket:2 l3:3,1 core:4,2", go to the larger parts in turn. The processors are numbered in order. */
#pragma once

#include "topology/parts.h"

#define DN_PRETENDED_VARIABLE "DUNLIN_TEST_TOPOLOGY"

/* The processors of the made-up part that `cpu` is in, which are none if there is no such processor. False if
 * nothing is pretended. A garbled description ends the process. */
bool dn_pretended_part(dn_part_kind kind, int cpu, dn_cpus *members);

static inline bool dn_pretended_cpus(dn_cpus *all)
{
    return dn_pretended_part(DN_PART_NODE, 0, all);
}
