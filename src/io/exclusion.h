/* io/exclusion.h: keeping others away from a part of the file while its system calls are made.
 *
 * Atomic mode needs that. So does a file that the ranks reach through several caches (io/cache.h): there an
 * access starts with an empty cache, and a write is on the server when it ends. */
#pragma once

#include "io/file.h"

typedef struct {
    dn_file *file;
    dn_direction direction;
    bool holds_commons, holds_range;
    int reason; /* an errno value, if it could not begin */
} dn_exclusion;

/* For the positions [low, high), if the file needs it. It waits only for others' system calls, so a progress
 * hook may use it. End it whatever the reason. */
dn_exclusion dn_exclusion_begin(dn_file *file, dn_direction direction, dn_count low, dn_count high);

/* Gives an errno value if a write could not be written back, or 0. */
int dn_exclusion_end(dn_exclusion exclusion);

/* Lets this rank see what has been written through other mounts. Gives an errno value, or 0. */
int dn_file_refresh(dn_file *file);

/* Collective: whether a lock that rank 0 takes on the file keeps out all other ranks. */
int dn_file_shares_locks(dn_file *file, bool *shares);
