/* comm/share.h: memory that all ranks of an intracommunicator map. */
#pragma once

#include "object/comm.h"

/* Collective, with one size on all ranks; it fails on all or on none. The memory is page-aligned and starts
 * zeroed, and only the pages in use take room. Each rank gives it back with munmap, whenever it likes. */
int dn_comm_share(dn_comm *comm, size_t bytes, void **memory);
