/* p2p/remote_memory.h: reading and writing the memory of a remote peer, by the network's RMA.
 *
 * Some providers move the bytes only while the owner makes progress. Transfers are not ordered, among
 * themselves or with messages. Any thread may call these, and none of them waits. */
#pragma once

#include "p2p/request.h"
#include "transport/fabric/fabric.h"

/* Lets remote peers read and write a range. NULL if the network is not up or refuses, as it may when locked
 * memory is limited; then use messages. */
dn_memory_region *dn_memory_register(void *start, size_t bytes, dn_remote_place *place);

/* Call when no transfer to the range is in flight. Accepts NULL. */
void dn_memory_deregister(dn_memory_region *memory_region);

/* Whether those bytes had better go in a packet, since that can share a system call with others. */
bool dn_remote_prefers_packet(dn_peer *peer, size_t bytes);

/* The request may lie in the caller's memory. A read is complete when the bytes are here, and a write when
 * they are in the peer's memory. False, with nothing started, if the network refuses the local bytes. */
bool dn_remote_read_start(dn_request *request, dn_peer *peer, void *to, dn_remote_place from, size_t bytes);
bool dn_remote_write_start(dn_request *request, dn_peer *peer, dn_remote_place to, const void *from,
                           size_t bytes);
