/* call/client.h: the calling side. A client talks only to the servers, so none waits for another to pass
 * something on. A call that is wrong at one client is sent all the same, as a failure, and so fails at all.
 *
 *     client.c     connects, and sends calls
 *     pending.c    waits for answers, and gives calls up
 *
 * Answers come in the order of the calls. So a call that is given up stays in the queue until its answer has
 * been dropped. */
#pragma once

#include "catalogue.h"
#include "pause.h"
#include "routes.h"

#include <stdatomic.h>

struct dunlin_client {
    dn_link link;
    int answerer; /* the hub, or any server if alarms are possible */
    dn_bytes catalogue_bytes;
    dn_catalogue catalogue;
    dn_routes **routes; /* for each method in the catalogue */
    uint64_t routes_made;
    dn_draft draft;
    dunlin_proxy *proxies;
    size_t references; /* one until the stop, and one for each pending call that has not been waited for */
    double time_limit; /* 0 if there is none */

    uint64_t calls, latest_answered;
    dunlin_pending *oldest, *newest; /* those whose answers have not arrived */
    dunlin_pending *unread; /* one that has its answer, while the payloads are still on the network */
    dunlin_pending *spare;  /* NULL, or the next to be used, whose mail takes a blocking call's answer */

    uint64_t notices_sent, alarms_received;
    dn_alarm alarm; /* it has a failure until its call is answered */
    dunlin_failure
        *reported; /* from the alarm of a call that nobody waited for, until an answer repeats it */
    dunlin_failure *unreported; /* of earlier calls, from answers that were dropped */
};

typedef enum { DN_CALL, DN_QUESTION, DN_LAST_CALL } dn_pending_kind;

struct dunlin_pending {
    dunlin_client *client;
    dn_mail mail;
    dunlin_pending *next;
    dn_pending_kind kind;
    const dn_method *method; /* NULL if there is no such method */
    uint64_t call;
    uint64_t sends; /* the outbox's mark after it */
    dn_routes *routes;
    dn_bytes plans; /* a dn_plan * for each result, as they were when the answer came */

    double time_limit, start_time;
    atomic_bool is_cancelled; /* apart from the flags below, which a compiler may read as one word */
    dn_pause pause;
    dunlin_failure *failure; /* that ends it, whatever the answer */
    bool is_answered, is_given_up;
    bool is_orphan; /* it has been waited for, so its answer frees it */
};

dunlin_failure *dn_client_place(const dunlin_client *client, const dn_method *method,
                                dunlin_failure *failure);
void dn_client_release(dunlin_client *client);
void dn_client_forget_routes(dunlin_client *client);

dunlin_pending *dn_pending_new(dunlin_client *client);
void dn_pending_free(dunlin_pending *pending);

/* Makes the spare one wait for what has just been sent. It shares the routes. */
dunlin_pending *dn_pending_add(dunlin_client *client, dn_pending_kind kind, const dn_method *method,
                               dn_routes *routes);

/* Deals with the message that has been received into the oldest one's mail. */
void dn_pending_accept(dunlin_client *client);

/* Takes the payloads of an answer that has not been waited for off the network. */
void dn_client_store_unread(dunlin_client *client);

/* As dunlin_test, for each in the queue. */
void dn_client_test_all(dunlin_client *client);

/* Waits until it is answered or given up. */
void dn_pending_await(dunlin_pending *pending);

/* Lets go of one that has been awaited, and gives its `failure`. */
dunlin_failure *dn_pending_end(dunlin_pending *pending);

/* Waits for the stop's answer, and ends the link and all that is still in the queue. */
dunlin_failure *dn_pending_end_last(dunlin_pending *stop);
