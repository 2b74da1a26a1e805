/* rma/active_message.h: what origin.c and server.c say to each other.
 *
 * Active messages for all of a process's windows go to one envelope, so an idle server polls one request. A
 * payload rides in its active message when it is small. Otherwise it follows as a message on the window's
 * communicator, as replies do; both sides keep the order of the active messages, so these need no numbers. */
#pragma once

#include "p2p/p2p.h"
#include "rma/lock.h"
#include "rma/type_cache.h"

typedef enum {
    DN_AM_PUT,
    DN_AM_GET,        /* the reply to any fetch is empty when the memory is not in the window */
    DN_AM_ACCUMULATE, /* one piece */
    DN_AM_SWAP,
    DN_AM_DESCRIBE, /* the payload is a datatype, for a slot of the datatype cache */
    DN_AM_LOCK,     /* the reply is one byte: 1 if it is granted, and 0 if it has timed out */
    DN_AM_UNLOCK,
    DN_AM_CONFIRM, /* the reply is one byte, or empty when an access has been refused since the last */
} dn_am_kind;

typedef struct {
    dn_handle window; /* in the target's process */
    int origin;
    dn_handle type; /* a named one, or 0 */
    uint8_t kind, op;
    union {
        uint8_t exclusive; /* of a lock: 0 or 1 */
        uint8_t slot;      /* of a derived type */
    };
    uint8_t wants_reply; /* 0 or 1 */
    dn_count offset;
    union {
        dn_count count;
        int64_t timeout; /* of a lock, as in dn_claim */
    };
    size_t first, bytes; /* the packed bytes of the target's buffer that it concerns */
    size_t payload;
} dn_am;

enum {
    DN_AM_LIMIT = 4096,
    /* Accumulates travel in pieces, so that neither side needs a copy of the whole. Each costs a round
     * trip, and should stay in the second-level cache. */
    DN_PIECE_BYTES = 256 * DN_KiB,
};

static inline bool dn_am_holds_payload(const dn_am *am)
{
    return am->payload <= DN_AM_LIMIT - sizeof *am;
}

static inline dn_envelope dn_am_envelope(void)
{
    return (dn_envelope){.context = dn_context_derive(0, DN_KIND_WINDOW)};
}

/* The traffic between this process and one rank of a window. */
typedef struct {
    /* As its origin, under dn_remote's lock. Active messages are counted by their weight: see origin.c. */
    _Atomic uint64_t issued, completed;
    uint64_t confirmation;        /* `issued` after the last DN_AM_CONFIRM */
    _Atomic uint64_t last_direct; /* `issued` after the last transfer by RMA */
    bool needs_confirmation;
    uint8_t lock_reply;
    atomic_bool was_refused;
    dn_type_cache described;
    struct dn_outbox *outbox; /* NULL while nothing is in flight */

    /* As its target. Only the server touches these. */
    dn_list jobs;
    dn_list_link busy;
    dn_type_cache types;
    bool has_refused;
    int locks[2]; /* that it holds for the origin: shared, and exclusive */
} dn_target_queue;

typedef struct dn_remote {
    dn_lock_words lock_words;
    dn_lock lock;
    dn_memory_region *memory_region;
    dn_target_queue target_queues[];
} dn_remote;

/* The server runs while some window uses it. */
void dn_server_retain(void);
void dn_server_release(void);
