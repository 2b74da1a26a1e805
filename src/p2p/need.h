/* p2p/need.h: what a wait is for, in terms that a deadlock report can show.
 *
 * A wait works its need out only when it is about to sleep, so this costs a short wait nothing. A wait that
 * states no need is still watched: the report then shows only its call. */
#pragma once

#include "transport/packet.h"

typedef enum {
    DN_NEED_UNKNOWN,
    DN_NEED_SENDER,     /* of a message that `envelope` accepts */
    DN_NEED_RECEIVER,   /* for `bytes` with this envelope */
    DN_NEED_COLLECTIVE, /* with this `fingerprint` */
    DN_NEED_DEED,
    DN_NEED_PATIENCE, /* it ends without any act of another rank, so it is never part of a deadlock */
} dn_need_kind;

typedef struct dn_need {
    dn_need_kind kind;
    dn_envelope envelope; /* its context tells the communicator */
    dn_peer *peer;        /* who must act, if that is known; a sender is the envelope's source */
    union {
        uint64_t bytes, fingerprint;
        const char *deed; /* such as "call MPI_Win_post" */
    };
    int others; /* further requests that the call waits for */
} dn_need;

static inline dn_need dn_need_sender(dn_envelope envelope)
{
    return (dn_need){.kind = DN_NEED_SENDER, .envelope = envelope};
}

static inline dn_need dn_need_deed(dn_peer *peer, const char *deed)
{
    return (dn_need){.kind = DN_NEED_DEED, .peer = peer, .deed = deed};
}
