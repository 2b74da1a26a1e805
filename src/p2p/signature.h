/* p2p/signature.h: what the checking mode adds to messages. It follows them through progress/observer.h.
 *
 * A signed send is synchronous. Its RTS carries a signature, which p2p/ does not read. A process that is not
 * checking takes such an RTS too. */
#pragma once

#include "p2p/request.h"

enum { DN_LONGEST_SEND_SIGNATURE = 512 };

typedef struct dn_send_signature {
    size_t size;
    char bytes[DN_LONGEST_SEND_SIGNATURE];
} dn_send_signature;

/* Shows `visit` each signed message that awaits a receive. It holds a lock of p2p/ meanwhile. */
void dn_send_signatures_visit(void (*visit)(dn_envelope envelope, const char *signature, size_t size));
