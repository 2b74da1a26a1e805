/* p2p/signature.h: what the checking mode adds to messages, and the calls by which it follows them.
 *
 * A signed send is synchronous. Its RTS carries a signature, which p2p/ does not read, and also the data if
 * that is short. A process that is not checking takes such an RTS too. */
#pragma once

#include "base/observing.h"
#include "p2p/request.h"

enum { DN_LONGEST_SEND_SIGNATURE = 512 };

typedef struct dn_send_signature {
    size_t size;
    char bytes[DN_LONGEST_SEND_SIGNATURE];
} dn_send_signature;

/* Called only while dn_checking is set. */
typedef struct {
    /* Whether a send that this thread starts now is the user's own. */
    bool (*wants)(dn_envelope envelope);
    /* Fills in the signature of such a send. */
    void (*signature)(const dn_request *send, dn_send_signature *signature);
    /* A signed message has met its receive. A lock of p2p/ is held. */
    void (*match)(const dn_request *receive, dn_envelope envelope, const char *signature, size_t size);
    /* The user has seen a request complete, or else has freed it. */
    void (*collect)(const dn_request *request, bool is_complete);
} dn_inspector;

extern dn_inspector dn_inspection;

/* Shows `visit` each signed message that awaits a receive. It holds a lock of p2p/ meanwhile. */
void dn_send_signatures_visit(void (*visit)(dn_envelope envelope, const char *signature, size_t size));
