/* p2p/stamp.h: what the checking mode adds to messages, and the calls by which it follows them.
 *
 * A stamped send is synchronous. Its offer carries a stamp, which p2p/ does not read, and also the data if
 * that is short. A process that is not checking takes such an offer too. */
#pragma once

#include "base/observing.h"
#include "p2p/request.h"

enum { DN_LONGEST_STAMP = 512 };

typedef struct dn_stamp {
    size_t size;
    char bytes[DN_LONGEST_STAMP];
} dn_stamp;

/* Called only while dn_checking is set. */
typedef struct {
    /* Whether a send that this thread starts now is the user's own. */
    bool (*wants)(dn_envelope envelope);
    /* Fills in the stamp of such a send. */
    void (*stamp)(const dn_request *send, dn_stamp *stamp);
    /* A stamped message has met its receive. A lock of p2p/ is held. */
    void (*match)(const dn_request *receive, dn_envelope envelope, const char *stamp, size_t size);
    /* The user has seen a request complete, or else has freed it. */
    void (*collect)(const dn_request *request, bool is_complete);
} dn_inspector;

extern dn_inspector dn_inspection;

/* Shows `visit` each stamped message that awaits a receive. It holds a lock of p2p/ meanwhile. */
void dn_stamps_visit(void (*visit)(dn_envelope envelope, const char *stamp, size_t size));
