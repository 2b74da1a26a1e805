/* memory/numa.h: which NUMA domain a page of shared memory comes from. */
#pragma once

#include "base/compiler.h"

/* Pages of the mapped range that do not exist yet will lie in the domain where the caller runs now, whichever
 * process touches them first. That stays so after the range is unmapped. It does nothing if the user has set
 * a policy, as with numactl, or the system refuses. */
void dn_numa_prefer_here(void *start, size_t bytes);
