/* io/exclusion.h: keeping others away from a part of the file while its system calls are made.
 *
 * Atomic mode needs that. So does a network file system that caches pages on each machine, since it may write
 * back a whole page with a stale copy of another machine's bytes. A lock on a range of bytes serves both:
 * such a system drops its cache when it grants one, and writes back before it releases one. */
#pragma once

#include "io/file.h"

/* Whether the file is on such a system. */
bool dn_is_cached_apart(int descriptor);

typedef struct {
    dn_file *file;
    pthread_mutex_t *mutex; /* that is held, or NULL */
    bool holds_range;
    int reason; /* an errno value, if the range could not be locked */
} dn_exclusion;

/* For the positions [low, high), if the file needs it. It waits only for others' system calls, so a task may
 * use it. End it whatever the reason. */
dn_exclusion dn_exclusion_begin(dn_file *file, dn_direction direction, dn_count low, dn_count high);
void dn_exclusion_end(dn_exclusion exclusion);

/* Lets a file that is open only for reading see what other machines have written. Gives an errno value, or 0.
 */
int dn_file_refresh(dn_file *file);
