/* call/server.h: the serving side. All servers get the same bundle, so they agree without a word on whether
 * the method runs. If it cannot, only the hub says why.
 *
 *     server.c    takes a bundle, and writes this server's header for it
 *     hub.c       moves headers and bundles between the clients, the hub and the other servers */
#pragma once

#include "notices.h"
#include "registry.h"

typedef struct {
    dunlin_invocation call; /* first, for dunlin_return */
    dn_link link;
    dn_registry registry;
    dn_mail mail;
    dn_draft draft;
    dn_fellows fellows;
    dn_notices notices;

    uint32_t running; /* the method's index in the catalogue */
    bool returned, has_failed, all_are_blocked;
    bool chooses_again; /* and some client has not been told */

    /* The present call will not run, since its questions could not be answered or it has been given up. */
    bool is_refused, is_given_up;
    dunlin_failure *refusal;

    /* The outbox's mark after the latest results that were sent from borrowed memory. */
    uint64_t borrowed_until;

    bool clients_were_blocked; /* in the latest call, so that its answers tell them of all failures so far */

    /* Only the hub uses the rest. */
    bool *stopped; /* for each client */
    dn_bytes answers;
    dn_header *answer_headers; /* one for each server */
    dn_bytes failed_fellows;   /* their ranks */
    dunlin_failure *held;      /* of calls that nobody waited for */
    size_t held_count;         /* with those that were not kept */
} dn_server;

/* Failures of calls that nobody waits for are kept up to this number, and counted beyond it. */
enum { DN_MOST_HELD = 1000 };

/* The method, if all clients are blocked in one plain call of it. Otherwise DN_NO_METHOD. */
DN_INLINE uint32_t dn_server_find_plain_call(const dn_server *self)
{
    uint32_t head = dn_plain_head(&self->mail.bundle, self->call.clients), number = head >> 8;
    bool is_plain = head == dn_head(DN_WAITS | DN_BLOCKED, number) && number < self->registry.count &&
                    !self->held &&
                    dn_plain_fits(&self->mail.bundle, self->call.clients, head,
                                  &self->registry.offers[number].method->arguments);
    return is_plain ? number : DN_NO_METHOD;
}

/* These write this server's header, and send its payloads. The last two need the mail to be parsed. */
void dn_server_answer_plain_call(dn_server *self, uint32_t number);
void dn_server_answer_call(dn_server *self);
void dn_server_answer_questions(dn_server *self);

/* Whether each header of the parsed mail has this flag. */
bool dn_server_all_have(const dn_server *self, unsigned flag);

/* Takes in notices if the parsed call can be given up. If it has been, the hub refuses it. */
void dn_server_heed_notices(dn_server *self);

/* Gives the outbox the latest arguments' memory, if results are still being sent from it. */
void dn_server_hand_over_arguments(dn_server *self);
