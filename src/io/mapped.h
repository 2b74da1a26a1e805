/* io/mapped.h: writing many short runs through a mapping of the file, in place of a system call for each.
 *
 * That touches no byte between the runs, and so needs no lock. It is done only on the file systems of a local
 * disk or of memory, where a mapping and the system's calls share one cache. */
#pragma once

#include "io/file.h"

/* Whether the path, which need not exist yet, is that of a regular file on such a system. */
bool dn_path_may_be_mapped(const char *path);

/* Writes a stretch of the view that ascends, and whose bytes lie packed in memory. Gives how many it wrote.
 * The rest is left to ordinary calls, which also tell the reason if it cannot be written. */
dn_count dn_mapped_write(dn_file *file, dn_stretch stretch, const char *packed);

/* The latest mapping is kept for the next write, which then meets no page faults there. This drops it. */
void dn_mapped_end(dn_file *file);
