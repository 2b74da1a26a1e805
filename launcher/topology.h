/* topology.h: the processors that the launcher may use, and what they share.
 *
 * hwloc is asked only on a node with several NUMA nodes or L3 caches. Elsewhere, and where hwloc is
 * missing, only cores and their threads are told apart. */
#pragma once

#include "boot/node.h"

typedef enum { LEVEL_PACKAGE, LEVEL_NUMA, LEVEL_L3, LEVEL_CORE, LEVEL_THREAD, LEVELS } level;

/* For each level, the number of the part that it is in. That of the thread is the kernel's number for it. */
typedef struct {
    int part[LEVELS];
} processor;

/* Processors, in an order in which those that share a part are neighbours. */
typedef struct {
    const processor *first, *end;
} processors;

/* Found at the first call. Empty if the kernel does not tell. */
processors topology(void);

/* Keeps the launcher to these processors. False if it has none of them. */
bool topology_restrict(const dn_cpus *cpus);

int count_parts(processors range, level level);

/* The processors of `count` parts from the one at `index` on, or of as many as there are. */
processors take_parts(processors range, level level, int index, int count);

bool cpus_have(const dn_cpus *cpus, int cpu);
void cpus_add(dn_cpus *cpus, processors range);

/* Lists such as "0,2-5". The caller frees the description. */
bool cpus_parse(const char *list, dn_cpus *cpus);
char *cpus_describe(const dn_cpus *cpus);
