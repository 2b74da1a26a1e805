/* placement/processors.h: the processors that the launcher may use, in the order of binding. */
#pragma once

#include "topology/parts.h"

/* The part of each kind that it is in. That of the thread is the kernel's number for the processor. */
typedef struct {
    int part[DN_PART_KINDS];
} processor;

/* A range in which processors that share a part are neighbours. */
typedef struct {
    const processor *first, *end;
} processors;

/* Found at the first call. Empty if the kernel does not tell. */
processors usable_processors(void);

/* Keeps the launcher to these processors. False if it has none of them. */
bool restrict_processors(const dn_cpus *cpus);

int count_parts(processors range, dn_part_kind kind);

/* The processors of `count` parts from the one at `index` on, or of as many as there are. */
processors take_parts(processors range, dn_part_kind kind, int index, int count);

void add_processors(dn_cpus *cpus, processors range);

/* Of a rank that may run on `cpus`, or with NULL on all usable processors. It reads no more files. */
dn_locality locality_of(const dn_cpus *cpus);

/* Such as "0,2-5". The caller frees it. */
char *describe_cpus(const dn_cpus *cpus);
