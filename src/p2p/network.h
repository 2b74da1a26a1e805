/* p2p/network.h: bringing the network under p2p/. Any thread may call these. */
#pragma once

#include "transport/fabric/fabric.h"

/* Starts the network, unless it is up. dn_this_net_address is valid from then on. */
int dn_network_start(void);

/* Progress looks at a started network only while somebody holds it, since a look may cost a system call. */
void dn_network_hold(void);
void dn_network_release(void);
bool dn_network_is_held(void);

/* Summed over all processes, this is 0 exactly when the network has nothing but control messages to deliver.
 */
uint64_t dn_network_balance(void);

/* Starts the network and holds it for good. */
int dn_network_join(void);

/* Follows dn_p2p_drain: returns when the remote peers have all that was sent to them, so that this process
 * may exit. It waits for those that are outside MPI. */
void dn_network_settle(void);

/* For a process that ends without finalizing: sends the packets that are held back, and waits for no peer. */
void dn_network_flush_at_end(void);

/* Says that MPI is in use again. A process that exits while it is, says no goodbye. */
void dn_network_resume(void);
