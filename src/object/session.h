/* The record of a session. runtime/session.h opens and closes sessions. */
#pragma once

#include "object/memory_kinds.h"
#include "object/scope.h"

typedef struct dn_session {
    dn_scope scope;
    int thread_level;
    char *memory_kinds;
    struct dn_send_buffer *send_buffer; /* p2p's, for buffered sends */
} dn_session;

/* The value of the hint mpi_memory_alloc_kinds in a session, or with NULL in the world model. */
static inline const char *dn_memory_kinds(const dn_session *session)
{
    return session ? session->memory_kinds : dn_world_memory_kinds();
}
