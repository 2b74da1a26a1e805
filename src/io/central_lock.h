/* io/central_lock.h: atomic mode across nodes whose file locks do not reach each other.
 *
 * Most FUSE mounts have such locks, and so have NFS with `nolock` and Lustre without `flock`. The ranks then
 * take turns by the lock of a window at rank 0. That waits for rank 0 to be inside MPI, so no progress hook
 * may. */
#pragma once

#include "io/transfer.h"

/* Collective: makes the lock, if atomic mode needs one and the file has none. */
int dn_central_lock_prepare(dn_file *file);
int dn_central_lock_free(dn_file *file);

/* As dn_transfer_alone, while it holds the lock. */
int dn_central_lock_transfer(dn_transfer *transfer);
