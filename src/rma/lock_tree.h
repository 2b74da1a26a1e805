/* rma/lock_tree.h: sharing all of a window's locks, with a few messages for each rank.
 *
 * The domains (rma/domain.h) form a tree. A process shares the locks of its own domain, and *borrows* from
 * the leader of each neighbouring domain a share of all the locks on that side. To lend that, a leader shares
 * its own domain's locks, and borrows from its other neighbours. One share serves all who need it meanwhile,
 * and is returned with the last of them. So when all ranks call MPI_Win_lock_all, each link is used once each
 * way.
 *
 *     borrower          leader
 *     BORROW      ->
 *                 <-    LEND       all the locks on its side are shared
 *                 <-    WARN       in place of LEND or after it: a writer is in the way, so lend to nobody
 * new RETURN      ->               after either
 *                 <-    RETURNED   all that was held for this borrower alone is free again
 *
 * Nothing here queues for a lock. And a writer needs no rank but its target, unless some rank is between the
 * start of MPI_Win_lock_all and the end of MPI_Win_unlock_all.
 *
 * tests/models/lock_tree.pml is a model of this. */
#pragma once

#include "rma/command.h"

/* Shares every lock of the window, or none if a writer is in the way. */
int dn_lock_tree_borrow(dn_window *window, bool *is_granted);
int dn_lock_tree_return(dn_window *window);

/* With dn_am_lock held. Fails if the command does not fit the protocol. */
int dn_lock_tree_take(dn_target *sender, const dn_command *command);
