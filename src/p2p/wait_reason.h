/* p2p/wait_reason.h: what a wait is for, in terms that a deadlock report can show.
 *
 * A wait works its reason out only when it is about to sleep, so this costs a short wait nothing. A wait that
 * states no reason is still watched: the report then shows only its call. */
#pragma once

#include "transport/packet.h"

typedef enum {
    DN_REASON_UNKNOWN,
    DN_REASON_SENDER,     /* of a message that `envelope` accepts */
    DN_REASON_RECEIVER,   /* for `bytes` with this envelope */
    DN_REASON_COLLECTIVE, /* with this `fingerprint` */
    DN_REASON_ACTION,
    DN_REASON_DELAY, /* it ends without any act of another rank, so it is never part of a deadlock */
} dn_reason_kind;

typedef struct dn_wait_reason {
    dn_reason_kind kind;
    dn_envelope envelope; /* its context tells the communicator */
    dn_peer *peer;        /* who must act, if that is known; a sender is the envelope's source */
    union {
        uint64_t bytes, fingerprint;
        const char *action; /* such as "call MPI_Win_post" */
    };
    int others; /* further requests that the call waits for */
} dn_wait_reason;

static inline dn_wait_reason dn_reason_sender(dn_envelope envelope)
{
    return (dn_wait_reason){.kind = DN_REASON_SENDER, .envelope = envelope};
}

static inline dn_wait_reason dn_reason_action(dn_peer *peer, const char *action)
{
    return (dn_wait_reason){.kind = DN_REASON_ACTION, .peer = peer, .action = action};
}
