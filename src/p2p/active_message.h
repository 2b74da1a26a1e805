/* p2p/active_message.h: packets that run a handler at their receiver, outside tag matching.
 *
 * They travel on the main VCI. Those to one peer arrive in order, among themselves and with that VCI's
 * messages. Any thread may call these, and none of them waits. */
#pragma once

#include "datatype/buffer.h"
#include "transport/packet.h"

typedef enum { DN_AM_WAKE, DN_AM_DEADLOCK, DN_AM_WINDOW, DN_AM_KINDS } dn_am_kind;

/* Runs inside progress with the main VCI's lock held, so it must not wait, nor start a send or a receive. It
 * may call dn_am_send_locked, and add a progress hook for the rest. The bytes are aligned to 8, and last
 * until it returns. They may come from the network: it gives false if they make no sense, and has then done
 * nothing. */
typedef bool dn_am_handler(dn_name sender, const char *bytes, size_t size);

/* Before any peer can send that kind, as from a DN_CONSTRUCTOR. */
void dn_am_register(dn_am_kind kind, dn_am_handler *handler);

/* The handler gets the header, and behind it `data_size` of the packed bytes of `data` from `offset` on.
 * Together they are at most DN_LARGEST_PAYLOAD bytes; up to DN_INLINE_PAYLOAD take one cache line. */
typedef struct {
    dn_am_kind kind;
    const void *header;
    size_t header_size;
    const dn_buffer *data; /* NULL if `data_size` is 0 */
    size_t offset, data_size;
    bool is_deferrable; /* the network may keep it until this process next waits or tests */
} dn_am;

/* If the peer has no room, a copy waits here. The caller must bound how much it has under way. */
void dn_am_send(dn_peer *peer, const dn_am *message);
/* The same for a caller that holds the lock, as a handler does. */
void dn_am_send_locked(dn_peer *peer, const dn_am *message);

/* The lock under which handlers run. It can guard the state that they share with senders. */
void dn_am_lock(void);
void dn_am_unlock(void);

/* For a wait that would at first read no queue. True, and it counts that wait, if a local peer has lately
 * sent an active message, and so may now be waiting for the next one to be served. */
DN_INLINE bool dn_am_is_expected(void)
{
    extern atomic_uint dn_waits_expecting_am;
    unsigned left = atomic_load_explicit(&dn_waits_expecting_am, memory_order_relaxed);
    if (dn_unlikely(left > 0))
        atomic_store_explicit(&dn_waits_expecting_am, left - 1, memory_order_relaxed);
    return left > 0;
}

/* A control message is an active message that is no event: its arrival does not count as progress, so a wait
 * stays as quiet as it was. It may overtake others, and is lost if its peer has gone. False if there is no
 * room now. */
bool dn_control_message_send(dn_peer *peer, const dn_am *message);

/* As dn_peer_wake, but also for a remote peer, which may be on this node and share a window or a file. */
void dn_control_message_wake(dn_peer *peer);
