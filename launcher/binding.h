/* binding.h: which processors each rank may run on. */
#pragma once

#include "boot/machine.h"
#include "plan.h"

/* The launcher's processors in units (cores, or hardware threads) that are dealt out to the ranks. */
typedef struct {
    int ranks, units;
    int units_per_rank; /* 0 shares out all units evenly */
    int *cpus;          /* those of a unit are neighbours */
    int *starts;        /* unit u has cpus[starts[u]] up to cpus[starts[u + 1]] */
} binding;

void binding_prepare(binding *self, const plan *plan, int ranks);
void binding_free(binding *self);

/* False if the rank is left to the kernel. */
bool binding_of_rank(const binding *self, int rank, dn_cpus *cpus);

/* Lists such as "0,2-5". The caller frees the description. */
bool cpus_parse(const char *list, dn_cpus *cpus);
char *cpus_describe(const dn_cpus *cpus);
