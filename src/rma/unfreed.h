/* rma/unfreed.h: the windows that the program has not freed, and what finalizing does with them.
 *
 * Any thread may call these. */
#pragma once

#include "rma/window.h"

void dn_unfreed_windows_add(dn_window *window);
void dn_unfreed_windows_remove(dn_window *window);

/* For the windows of a session, or with NULL those of the world model. Finishes this rank's accesses, gives
 * up its locks, and serves the other ranks of each window until they have done the same. The memory stays. */
int dn_unfreed_windows_finish(const dn_session *session);
