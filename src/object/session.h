/* The record of a session. runtime/session.h opens and closes sessions. */
#pragma once

#include "object/scope.h"

typedef struct dn_session {
    dn_scope scope;
    int thread_level;
    struct dn_send_buffer *send_buffer; /* p2p's, for buffered sends */
} dn_session;
