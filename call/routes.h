/* call/routes.h: a client's plans for the arrays of one method, for as long as its parts stay the same.
 *
 * It plans its arguments by itself if the servers take even blocks and it has no list. Otherwise it asks. The
 * servers decide when the results are planned, and then send what it needs for that with their answer. */
#pragma once

#include "claim.h"
#include "draft.h"
#include "mail.h"

typedef struct {
    size_t references;
    const dn_method *method;
    dn_claim *claims;
    dn_bytes text;   /* the claims, for the header */
    dn_plan **plans; /* by the parameters' numbers */
    bool must_ask;
} dn_routes;

/* A call that has been drafted, and the parts in which it wants its results, by their index. */
typedef struct {
    const dn_method *method;
    const dn_draft *draft;
    const dunlin_value *arguments;
    const dunlin_part *const *wanted;
} dn_routed_call;

bool dn_routes_fit(const dn_routes *routes, const dn_routed_call *call);

/* `serial` is one that this client has not used. */
dn_routes *dn_routes_new(const dn_routed_call *call, uint64_t serial, bool servers_choose);

/* Writes the question, and sends the entries of its lists. */
void dn_routes_ask(const dn_routes *routes, dn_draft *draft, uint32_t head);

/* Plans the arguments or the results, if the servers' answer has their parts. False if it is malformed. */
bool dn_routes_learn(dn_routes *routes, dn_mail *answer, bool of_results);

/* These take NULL too. */
dn_routes *dn_routes_share(dn_routes *routes);
void dn_routes_clear(dn_routes **place);
