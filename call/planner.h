/* call/planner.h: a server's plans for the arrays of one method.
 *
 * The servers do all checking and all matching of lists, since only they are sure to be in the library
 * together. The two planning functions are collective over them. If one is false, it is so at every server,
 * and those that know a reason give it in `failure`. */
#pragma once

#include "claim.h"
#include "draft.h"
#include "fellows.h"
#include "mail.h"

typedef struct {
    const dn_method *method;
    dn_plan **plans; /* by the parameters' numbers */
    bool has_planned_arguments, has_planned_results;
    const dunlin_part **own; /* the parts of the latest planning, likewise */

    /* For each client. They are allocated at the first call. */
    int clients;
    dn_bytes *texts;    /* its claims as they came, */
    dn_claim *claims;   /* and as a list */
    dn_bytes *entries;  /* of its lists, for this directory */
    bool *knows_choice; /* it has asked since the servers last chose other parts */

    /* What the clients need of the latest planning. */
    dn_bytes parts;
    dn_bytes *matches;
} dn_planner;

dn_planner *dn_planner_new(const dn_method *method);
void dn_planner_free(dn_planner *planner); /* or NULL */

/* For a call, or for questions, whose lists it reads. It plans only for a question or for new claims. */
bool dn_planner_plan_arguments(dn_planner *planner, dn_fellows *fellows, dn_mail *mail,
                               dunlin_failure **failure);

/* Sends the draft's answer to the questions that have just been planned. */
void dn_planner_answer(dn_planner *planner, const dn_mail *mail, dn_draft *draft);

/* The first client that has planned for parts which the servers no longer have, or -1. */
int dn_planner_find_outdated(const dn_planner *planner);

/* Posts the draft's results, which it plans if any server's parts are new. A server that has failed passes
 * NULL. */
bool dn_planner_post_results(dn_planner *planner, dn_fellows *fellows, dn_draft *draft,
                             dunlin_failure **failure);
