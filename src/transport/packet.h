/* transport/packet.h: the unit that passes between two processes.
 *
 * Packets from one process to another on one VCI arrive whole and in order. They leave through an endpoint
 * (endpoint.h), and arrive in a queue (shm/queue.h) or from the network (fabric/fabric.h). */
#pragma once

#include "transport/transport.h"

enum { DN_INLINE_PAYLOAD = 32, DN_LARGEST_PAYLOAD = 64 << 10 };

/* The first kind is the transport's own. A control message is no part of the program's traffic: it may be
 * lost to a peer that has gone, and its arrival does not count as progress. A deferrable packet is an active
 * message that need not leave before its sender's next wait or test. */
enum { DN_PACKET_SWITCH, DN_PACKET_CONTROL_MESSAGE, DN_PACKET_DEFERRABLE, DN_FIRST_PACKET_KIND };

typedef struct {
    _Alignas(DN_CACHE_LINE) _Atomic uint64_t sequence; /* its number in the queue, from 1, once it is whole */
    uint32_t kind;
    uint32_t size; /* of the payload */
    dn_envelope envelope;
    union {
        char short_payload[DN_INLINE_PAYLOAD];
        struct {
            uint32_t position;        /* of a longer payload, in the queue's ring of bytes */
            _Atomic uint32_t written; /* how much of it is there, if it was published early */
        };
    };
} dn_packet;
