/* The values of the hint mpi_memory_alloc_kinds. Asking for a kind changes only the answer: a call takes
 * every kind that the machine has. */
#pragma once

#define DN_MEMORY_KINDS_KEY "mpi_memory_alloc_kinds"

/* The answer to a request, in memory from malloc. With NULL, the request is the one that the job started
 * with. */
char *dn_memory_kinds_grant(const char *requested);

const char *dn_world_memory_kinds(void);
