/* placement/binding.h: which processors each rank may run on. */
#pragma once

#include "topology/parts.h"

/* Deals a host's ranks out to its parts, such as sockets. A rank is then bound within its own. */
typedef struct {
    dn_part_kind unit;
    int parts;      /* of that kind that count as one; 0 for no mapping */
    int ranks;      /* that each gets before the next gets any; 0 to spread them evenly */
    bool is_cyclic; /* neighbouring ranks go to different parts */
} part_mapping;

typedef struct {
    part_mapping mapping;
    enum { BIND_NONE, BIND_SHARE, BIND_TO_PART } kind;
    dn_part_kind unit;
    int parts;           /* of that kind, for each rank */
    bool counts_threads; /* PE=N and rank files count hardware threads, not cores */
    bool reported;
} binding;

/* For one of the `ranks` on this host. False if it is left to the kernel. */
bool binding_choose(const binding *self, int rank, int ranks, dn_cpus *cpus);
