/* The values of the hint mpi_memory_alloc_kinds. Asking for a kind changes only the answer: a call takes
 * every kind that the machine has. */
#pragma once

#include "object/info.h"

#define DN_MEMORY_KINDS_KEY "mpi_memory_alloc_kinds"

/* Puts the answer to a request into `info`. With NULL, the request is the one that the job started with. This
 * loads a GPU's driver, so it is only for when the program asks. */
void dn_memory_kinds_report(dn_info *info, const char *requested);
