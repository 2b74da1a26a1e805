/* progress/wait_reason.h: whom and what a wait is for.
 *
 * Progress polls the sources that can end the wait, the profile charges its time to the peer, and a deadlock
 * report shows it. A wait with an unknown reason polls all sources, and the report shows only its call. */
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

/* When a wait gives an error in place of going on. Its caller must then take back what it has under way. */
typedef enum {
    DN_NEVER_FAILS,
    DN_FAILS_IF_PEER_DIES,     /* with MPI_ERR_PROC_ABORTED, if that is a local process of another job */
    DN_FAILS_IF_ALL_ARE_STUCK, /* with MPI_ERR_PENDING, where it would be part of a deadlock report */
} dn_wait_failure;

typedef struct dn_wait_reason {
    dn_reason_kind kind;
    dn_envelope envelope; /* its context tells the communicator */
    dn_peer *peer;        /* who must act, if that is known */
    union {
        uint64_t bytes, fingerprint;
        const char *action; /* such as "call MPI_Win_post" */
    };
    dn_wait_failure failure;
    uint32_t turn; /* of the waits that fail if all are stuck, only those with the lowest do, which may free
                      the rest */
    bool ends_with_any; /* of the requests, so that `peer` is only one of those who could act */
    int request_count;  /* of a call that waits for the user's requests: this is the reason of the first
                           pending one */
    struct dn_request *const *requests;
} dn_wait_reason;

static inline dn_wait_reason dn_reason_sender(dn_envelope envelope)
{
    return (dn_wait_reason){.kind = DN_REASON_SENDER, .envelope = envelope};
}

static inline dn_wait_reason dn_reason_action(dn_peer *peer, const char *action)
{
    return (dn_wait_reason){.kind = DN_REASON_ACTION, .peer = peer, .action = action};
}
