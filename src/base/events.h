/* Things that happen inside the library, which a tool can ask to be told of through MPI_T.
 *
 * While no tool listens, raising an event costs one load. Any thread may raise one, and may hold locks:
 * a tool's callback is told that it may call almost nothing. tools/events.c describes each event. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef enum {
    DN_EVENT_UNEXPECTED_MESSAGE, /* source, tag, bytes */
    DN_EVENT_COMM_CREATED,       /* rank, size */
    DN_EVENT_ERROR_RAISED,       /* code */
    DN_EVENT_TYPES
} dn_event_type;

typedef void dn_event_listener(dn_event_type type, const int64_t *elements);

extern dn_event_listener *_Atomic dn_event_listeners[DN_EVENT_TYPES];

#define dn_event_raise(type, ...)                                                                            \
    do {                                                                                                     \
        dn_event_listener *listener = atomic_load_explicit(&dn_event_listeners[type], memory_order_relaxed); \
        if (listener)                                                                                        \
            listener(type, (const int64_t[]){__VA_ARGS__});                                                  \
    } while (0)
