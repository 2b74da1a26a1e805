/* rma/registry.h: the windows that have not been freed. Commands find theirs here, and so does finalizing. */
#pragma once

#include "rma/window.h"

/* These take dn_am_lock. The second accepts a window that was never added. */
void dn_registry_add(dn_window *window);
void dn_registry_remove(dn_window *window);

/* With that lock held. NULL if no window has the context. */
dn_window *dn_registry_find(dn_context context);
/* Likewise. NULL if there is no such window, or the process is not in it. */
dn_target *dn_registry_find_sender(dn_context context, dn_name name);

/* For the windows of a session, or with NULL those of the world model. Finishes this rank's accesses, gives
 * up its locks, and serves the other ranks of each window until they have done the same. The memory stays. */
int dn_unfreed_windows_finish(const dn_session *session);
