/* p2p/control_message.h: packets by which processes talk about their waits.
 *
 * A control message is no event: its arrival is not progress, is matched with nothing, and leaves a wait as
 * quiet as it was. It may overtake messages, and one to a process that has gone is lost. Any thread may call
 * these. */
#pragma once

#include "transport/transport.h"

typedef struct {
    dn_list_link link;
    size_t size;
    _Alignas(max_align_t) char bytes[];
} dn_control_message;

/* Of at most DN_LARGEST_PAYLOAD bytes. False if there is no room now. */
bool dn_control_message_send(dn_peer *peer, const void *bytes, size_t size);

/* As dn_peer_wake, but also for a remote peer, which may be on this node and share a window or a file. */
void dn_control_message_wake(dn_peer *peer);

/* Summed over all processes, this is 0 exactly when the network has nothing but control messages to deliver.
 */
uint64_t dn_network_balance(void);

/* Those that progress has come across since the last call, the oldest first. The caller frees each. */
dn_list dn_control_messages_take(void);
