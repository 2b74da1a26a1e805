/* p2p/request.h: operations in flight, and the calls that wait for them and test them.
 *
 * A request for the user comes from dn_request_new, and its handle is valid from then on: the ABI reads
 * `object.handle` and does not publish it. The library's own sends and receives may instead use a dn_request
 * that lies in the caller's memory, which needs no preparation and nothing done to it once it is complete.
 *
 * Any thread may complete a request. From that moment it belongs to whoever waits for it. */
#pragma once

#include "base/callback.h"
#include "base/error.h"
#include "datatype/buffer.h"
#include "object/scope.h"
#include "p2p/match.h"
#include "progress/wait_reason.h"

typedef struct dn_request dn_request;

/* What makes one sort of request differ. Each member may be NULL. No lock is held during the calls. */
typedef struct {
    /* Having this makes the request persistent. It is already marked active and incomplete. */
    int (*start)(dn_request *request);
    /* Without this, MPI_Cancel is an error. */
    int (*cancel)(dn_request *request);
    /* Called each time that a wait or test finds the request complete, in place of the usual copying of
     * `status` and `error`. The status may be NULL. */
    int (*query)(dn_request *request, MPI_Status *status);
    /* Frees `state`. Called once, when the request is not in flight, from any thread. */
    int (*destroy)(dn_request *request);
    /* Called in place of the usual work when the user frees the request while it is active. */
    int (*abandon)(dn_request *request);
    /* What it waits for while it is pending. Another thread may be advancing it. */
    dn_wait_reason (*reason)(const dn_request *request);
} dn_request_kind;

struct dn_request {
    dn_object object;
    atomic_bool complete;
    bool active;   /* false for a persistent request between a wait and the next start */
    uint8_t mode;  /* of a send: a dn_send_mode */
    uint8_t stage; /* of a send or receive: see p2p/protocol.h */
    int error;     /* the outcome's class */
    MPI_Status status;
    const dn_request_kind *kind;
    dn_scope *scope;     /* whose handler gets the error; the request holds a reference; may be NULL */
    void *state;         /* the kind's own */
    char *detail;        /* the words of `error`, set by dn_request_fail */
    dn_request *next;    /* in the pool, or among the abandoned */
    struct dn_vci *home; /* whose pool it belongs to */

    /* The rest belongs to sends and receives. */
    dn_buffer buffer;
    dn_entry entry; /* its envelope; and, for a receive, its place among the posted ones */
    dn_peer *peer;  /* of a receive, only during a rendezvous */
    uint32_t request_id, peers_request_id;  /* by which the two sides of a rendezvous name their requests */
    struct dn_memory_region *memory_region; /* of a rendezvous's buffer, to the network */
    struct dn_device_transfer *on_device;   /* of a rendezvous, and set only if its buffer is on a device */
    struct dn_shared_copy *shared_copy;     /* of a rendezvous whose bytes either side can move, or NULL */
    struct dn_backlog_item *waiting;        /* of a send, while it is in its endpoint's backlog */
    size_t remaining;                       /* bytes that a rendezvous has still to move */
    size_t message_size;                    /* of a received message, which may be more than fitted */
};

/* With an empty status, no error and no state. Active and incomplete unless the kind is persistent.
 * Retains the scope. */
dn_request *dn_request_new(const dn_request_kind *kind, dn_scope *scope);

/* Destroys a request from dn_request_new that is not in flight. Gives the kind's verdict. */
int dn_request_destroy(dn_request *request);

/* The same, a little slower, but safe from any thread at any thread level. */
int dn_request_discard(dn_request *request);

/* Gives `code`. If that is an error, it will be raised on the request's scope. */
int dn_request_blame(const dn_request *request, int code);

DN_INLINE bool dn_request_is_complete(const dn_request *request)
{
    /* Acquire: pairs with dn_request_complete, so the data and the status are there. */
    return atomic_load_explicit(&request->complete, memory_order_acquire);
}

/* Inside a dn_progress_hook or the progress engine, or before the user has the request. Elsewhere, follow it
 * with dn_doorbell_ring(dn_this_doorbell), since another thread may sleep in a wait for it. */
DN_INLINE void dn_request_complete(dn_request *request)
{
    atomic_store_explicit(&request->complete, true, memory_order_release);
}

/* Keeps `code` and the words of this thread's last error for whoever waits. Does not complete it. */
void dn_request_fail(dn_request *request, int code);

/* The outcome of a complete request: MPI_SUCCESS, or its error with the words recorded in this thread. */
int dn_request_outcome(const dn_request *request);

static inline dn_wait_reason dn_request_reason(const dn_request *request)
{
    return request->kind->reason ? request->kind->reason(request) : (dn_wait_reason){0};
}

/* The needs of a pending send, and of a pending receive. */
dn_wait_reason dn_send_reason(const dn_request *send);
dn_wait_reason dn_receive_reason(const dn_request *receive);

/* Any may be NULL. */
int dn_requests_count_pending(int count, dn_request *const *requests);

/* ---- The user's calls. They set to NULL each request that they free; a NULL request is MPI_REQUEST_NULL. */

int dn_wait(dn_request **request, MPI_Status *status);
int dn_wait_all(int count, dn_request **requests, MPI_Status *statuses);
int dn_wait_any(int count, dn_request **requests, int *index, MPI_Status *status);
int dn_wait_some(int count, dn_request **requests, int *done, int *indices, MPI_Status *statuses);

/* MPI_Test collects what is complete; MPI_Request_get_status only looks at it. */
typedef enum { DN_COLLECT, DN_LOOK } dn_test_mode;

int dn_test(dn_test_mode mode, dn_request **request, int *flag, MPI_Status *status);
int dn_test_all(dn_test_mode mode, int count, dn_request **requests, int *flag, MPI_Status *statuses);
int dn_test_any(dn_test_mode mode, int count, dn_request **requests, int *index, int *flag,
                MPI_Status *status);
int dn_test_some(dn_test_mode mode, int count, dn_request **requests, int *done, int *indices,
                 MPI_Status *statuses);

int dn_request_start(dn_request *request);
int dn_request_start_all(int count, dn_request **requests);
int dn_request_cancel(dn_request *request);
int dn_request_free(dn_request *request);

int dn_generalized_start(dn_callback query, dn_callback free, dn_callback cancel, void *state,
                         dn_request **request);
int dn_generalized_complete(dn_request *request);
/* How many the user has still to complete. */
extern atomic_int dn_generalized_pending;
