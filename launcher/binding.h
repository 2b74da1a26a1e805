/* binding.h: which processors each rank may run on. */
#pragma once

#include "plan.h"

/* For one of the `ranks` on this host. False if it is left to the kernel. */
bool binding_choose(const binding *self, int rank, int ranks, dn_cpus *cpus);
