/* The record of a session. runtime/session.h opens and closes sessions. */
#pragma once

#include "object/memory_kinds.h"
#include "object/scope.h"

typedef struct dn_session {
    dn_scope scope;
    int thread_level;
    char *requested_kinds;              /* of memory, or NULL */
    struct dn_send_buffer *send_buffer; /* p2p's, for buffered sends */
} dn_session;

/* Of a session, or with NULL of the world model. */
static inline void dn_session_report_kinds(const dn_session *session, dn_info *info)
{
    dn_memory_kinds_report(info, session ? session->requested_kinds : NULL);
}
