/* io/system.h: whole reads and writes of a descriptor, and the error classes of the system's reasons. */
#pragma once

#include "base/compiler.h"

typedef enum { DN_READ, DN_WRITE } dn_direction;

/* How far a transfer came. A read that meets the end of the file is short, and has no reason. */
typedef struct {
    dn_count bytes;
    int reason; /* an errno value, or 0 */
} dn_transferred;

/* Goes on after short and interrupted calls. */
dn_transferred dn_system_transfer(int descriptor, dn_direction direction, void *memory, dn_count bytes,
                                  dn_count position);

/* Records `cannot ACTION "PATH": REASON` and gives its class. With a reason of 0, gives MPI_SUCCESS. */
int dn_system_outcome(int reason, const char *action, const char *path);
