/* topology/parts.h: the parts of this node that processors share, such as sockets and caches.
 *
 * This is the one reader of the kernel's description in sysfs, for the engine and the launcher. It keeps no
 * state, so any thread may call it. Each answer reads a file, which takes some microseconds. */
#pragma once

#include "topology/cpus.h"

/* From the largest to the smallest, on most machines. Some divide one L3 cache among several NUMA domains. */
typedef enum {
    DN_PART_NODE,
    DN_PART_SOCKET,
    DN_PART_NUMA,
    DN_PART_L3,
    DN_PART_L2,
    DN_PART_L1,
    DN_PART_CORE,
    DN_PART_THREAD,
    DN_PART_KINDS
} dn_part_kind;

/* A part goes by the number of its first processor. */
enum { DN_NO_PART = -1 };

/* The part of this kind that `cpu` is in, and its processors. DN_NO_PART if the kernel names none. */
int dn_part_of(dn_part_kind kind, int cpu, dn_cpus *members);

/* The part of this kind that holds all of `cpus`, or DN_NO_PART. */
int dn_part_holding(dn_part_kind kind, const dn_cpus *cpus);

/* The parts that hold all the processors of a process. Each may be DN_NO_PART. */
typedef struct {
    int socket, numa, l3;
} dn_locality;

#define DN_NO_LOCALITY ((dn_locality){DN_NO_PART, DN_NO_PART, DN_NO_PART})
