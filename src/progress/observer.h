/* progress/observer.h: the one way in which the engine tells the tools what it does.
 *
 * The profile, the checking mode, deadlock reports and MPI_T each fill in the members that they need, and
 * keep all their state themselves. A member that is NULL costs the engine one load. Any thread may call them.
 */
#pragma once

#include "transport/transport.h"

struct dn_request;
struct dn_send_signature;
struct dn_waiter;

/* What MPI_T can report, with the elements of each. tools/events.c describes them to the user. */
typedef enum {
    DN_EVENT_UNEXPECTED_MESSAGE, /* source, tag, bytes */
    DN_EVENT_COMM_CREATED,       /* rank, size */
    DN_EVENT_ERROR_RAISED,       /* code */
    DN_EVENT_TYPES
} dn_event_type;

typedef void dn_event_listener(dn_event_type type, const int64_t *elements);

typedef struct {
    /* ---- Waits. These are set at start-up. ---- */

    /* After each pause, and with NULL after a test that found nothing. `began` is the time of a wait's first.
     */
    void (*paused)(const struct dn_waiter *waiter, int64_t began);
    /* Now and then, while a thread's tests find nothing. */
    void (*polls_in_vain)(void);
    /* In place of each sleep: it calls dn_waiter_sleep, or returns at once to have the waiter look again.
     * `is_first` says that something has happened since the last. An error ends the wait. */
    int (*sleep)(struct dn_waiter *waiter, bool is_first);

    /* ---- Messages: see p2p/signature.h. These are set at start-up, all or none. ---- */

    /* Whether a send that this thread starts now is to be signed. */
    bool (*wants_signature)(dn_envelope envelope);
    void (*sign)(const struct dn_request *send, struct dn_send_signature *signature);
    /* A signed message has met its receive. The lock of a VCI is held. */
    void (*matched)(const struct dn_request *receive, dn_envelope envelope, const char *signature,
                    size_t size);
    /* The user has seen a request complete, or else has freed it. */
    void (*collected)(const struct dn_request *request, bool is_complete);

    /* ---- Events. These change at any time, and may be called with locks held. ---- */

    dn_event_listener *_Atomic listeners[DN_EVENT_TYPES];
} dn_observer_table;

extern dn_observer_table dn_observer;

#define dn_event_raise(type, ...)                                                     \
    do {                                                                              \
        dn_event_listener *listener =                                                 \
            atomic_load_explicit(&dn_observer.listeners[type], memory_order_relaxed); \
        if (listener)                                                                 \
            listener(type, (const int64_t[]){__VA_ARGS__});                           \
    } while (0)
