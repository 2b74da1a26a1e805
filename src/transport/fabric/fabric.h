/* transport/fabric/fabric.h: the network, through libfabric's reliable datagrams.
 *
 * Packets to a remote peer follow a connection, which a handshake opens on first use. They arrive whole and
 * in order. A connection that stays broken ends the job (watch.c).
 *
 * Unless it says otherwise, one thread at a time may call a function here: p2p/ holds its lock. */
#pragma once

#include "transport/endpoint.h"
#include "transport/net_address.h"

typedef struct dn_connection dn_connection;

/* A packet as it came. Nothing in it has been checked but its key and its size. */
typedef struct {
    dn_name sender;
    uint32_t kind, size;
    dn_envelope envelope;
    const char *payload;
} dn_arrival;

/* What the network needs of the layers above. */
typedef struct {
    /* Takes a packet, or gives false if it makes no sense. It may send, and start transfers. */
    bool (*take)(const dn_arrival *arrival);
    /* Has dn_burst_end called at that time of dn_now(), whatever the program does then. It replaces the
     * earlier time, and 0 is none. False if that cannot be promised. */
    bool (*remind)(int64_t deadline);
} dn_fabric_user;

/* Loads libfabric and starts to listen. In a multi-node job all ranks call it at start-up, and may wait for
 * each other; elsewhere it is called when a remote process may turn up. Not to be called again after a
 * success. */
int dn_fabric_start(dn_fabric_user user);

/* Constant once the network is up; any thread may read it. */
extern dn_net_address dn_this_net_address;

/* Acts on what has arrived or finished. True when the layer above has something new to look at. */
bool dn_fabric_advance(void);

/* Whether the latest packet to the peer, of that size, may lie in the provider until a later round. */
bool dn_fabric_may_keep(const dn_peer *peer, size_t size);

/* Frees the room that is kept for reuse. */
void dn_fabric_trim(void);

/* Summed over all processes, this is 0 exactly when no packet (control messages aside) or transfer is under
 * way, or waits for room. */
uint64_t dn_fabric_balance(void);

/* ---- RMA ---- */

/* `allowed` is one direction, or both. NULL when the provider refuses. */
dn_memory_region *dn_fabric_register(void *start, size_t bytes, unsigned allowed, dn_remote_place *place);
void dn_fabric_deregister(dn_memory_region *memory_region);

/* False, with nothing started, when the provider refuses the local memory. */
bool dn_fabric_transfer(dn_peer *peer, const dn_rma_transfer *transfer);

/* ---- Sleeping ---- */

/* How long a thread may sleep, up to `wish` nanoseconds, before the network needs it. 0 means not at all. */
int64_t dn_fabric_longest_nap(int64_t wish);

/* Sleeps until the doorbell has changed from `armed`, the network has news, or the time is up. Without the
 * lock.
 */
void dn_fabric_sleep(uint32_t armed, int64_t nanoseconds);

/* ---- Leaving ---- */

/* Asks a remote peer for an acknowledgement of the packets sent so far, unless it has given one. */
void dn_fabric_ask_ack(dn_peer *peer);
/* Whether that has come, or the peer has ended. */
bool dn_fabric_has_ack(const dn_peer *peer);

/* Tells all peers that this process needs nothing more of them for now. */
void dn_fabric_settle(void);
/* Whether everything that was sent has since arrived, or has no reader any more, and no peer waits to hear
 * the same. The process may then exit in any way. */
bool dn_fabric_is_settled(void);
/* Says goodbye, waits a moment for that to leave, and closes the endpoints. Only at exit. */
void dn_fabric_stop(void);
