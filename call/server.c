/* call/server.c: running a call, or refusing it. */
#include "server.h"

#include "combine.h"

#include <stdlib.h>
#include <time.h>

static const char *name_of(const dn_server *self, uint32_t method)
{
    return method < self->registry.count ? dn_method_name(self->registry.offers[method].method) : "";
}

static dunlin_failure *at_this_server(const dn_server *self, uint32_t method, dunlin_failure *failure)
{
    return dn_failure_at((dn_failure_origin){DUNLIN_SERVER, self->call.rank, name_of(self, method)}, failure);
}

/* The first client whose call is not that of client 0, or 0. */
static int find_dissenter(const dn_server *self)
{
    const dn_header *headers = self->mail.headers;
    for (int client = 1; client < self->call.clients; client++)
        if (headers[client].method != headers[0].method)
            return client;
    return 0;
}

bool dn_server_all_have(const dn_server *self, unsigned flag)
{
    for (int client = 0; client < self->call.clients; client++)
        flag &= self->mail.headers[client].flags;
    return flag;
}

/* The method that all clients call, if it can run. Payloads of results for a client that does not wait would
 * never leave. */
static dn_offered_method *find_offer(const dn_server *self)
{
    uint32_t number = self->mail.headers[0].method;
    if (self->mail.flags & (DN_STOP | DN_FAILED | DN_SKIP | DN_MALFORMED) || number >= self->registry.count ||
        self->is_refused || find_dissenter(self))
        return NULL;
    dn_offered_method *offer = &self->registry.offers[number];
    return offer->method->results.count == 0 || dn_server_all_have(self, DN_WAITS) ? offer : NULL;
}

static dunlin_failure *describe_disagreement(const dn_server *self, int client)
{
    const dn_header *first = &self->mail.headers[0], *other = &self->mail.headers[client];
    return dn_failure_at(
        (dn_failure_origin){DUNLIN_CLIENT, client, ""},
        dn_failure(DUNLIN_DISAGREEMENT, "it %s%s, but client 0 %s%s",
                   other->flags & DN_STOP ? "stopped" : "called ", name_of(self, other->method),
                   first->flags & DN_STOP ? "stopped" : "called ", name_of(self, first->method)));
}

static dunlin_failure *why_refused(const dn_server *self)
{
    const dn_header *headers = self->mail.headers;
    dunlin_failure *list = dn_bundle_failures(headers, self->call.clients, DUNLIN_CLIENT);
    if (list || dn_server_all_have(self, DN_STOP))
        return list;
    if (find_dissenter(self))
        return describe_disagreement(self, find_dissenter(self));
    if (self->is_refused || (self->mail.flags & DN_SKIP && self->held))
        return NULL;
    return at_this_server(self, headers[0].method,
                          dn_failure(DUNLIN_BAD_PROTOCOL, "the call is not a valid one"));
}

static dunlin_failure *take_held(dn_server *self)
{
    dunlin_failure *list = self->held;
    if (self->held_count > DN_MOST_HELD) {
        dunlin_failure *more =
            dunlin_fail("%zu more failures were not kept", self->held_count - DN_MOST_HELD);
        list = dn_failure_join(list, dn_failure_postpone(at_this_server(self, DN_NO_METHOD, more)));
    }
    self->held = NULL;
    self->held_count = 0;
    return list;
}

static void refuse(dn_server *self)
{
    dn_mail *mail = &self->mail;
    dn_mail_drop(mail);
    for (int client = 0; client < self->call.clients; client++)
        dn_notices_expect(&self->notices, client, mail->headers[client].notices);

    dunlin_failure *list =
        dn_failure_join(self->call.rank == DN_HUB ? why_refused(self) : NULL, self->refusal);
    if (mail->flags & DN_SKIP && !self->is_given_up)
        list = dn_failure_join(take_held(self), list);
    dn_draft_failures(&self->draft, dn_head(DN_FAILED | (mail->flags & DN_STOP), DN_NO_METHOD),
                      self->fellows.alarms, list);
    self->refusal = NULL;
    self->is_refused = self->is_given_up = false;
}

static void note_refusal(dn_server *self, dunlin_failure *reasons)
{
    self->is_refused = true;
    self->refusal = dn_failure_join(self->refusal, reasons);
}

void dn_server_heed_notices(dn_server *self)
{
    if (dn_server_all_have(self, DN_BLOCKED) || !(self->mail.flags & DN_WAITS))
        return;
    dn_notice notice = dn_notices_find(&self->notices, self->fellows.call);
    if (!notice.cause || self->call.rank != DN_HUB)
        return;
    dn_failure_origin origin = {DUNLIN_CLIENT, notice.client,
                                name_of(self, self->mail.headers[notice.client].method)};
    note_refusal(self, dn_failure_at(origin, dn_failure_given_up(notice.cause)));
    self->is_given_up = true;
}

bool dunlin_cancelled(dunlin_invocation *call)
{
    dn_server *self = (dn_server *)call;
    return dn_notices_find(&self->notices, self->fellows.call).cause != 0;
}

void dunlin_choose_again(dunlin_invocation *call)
{
    ((dn_server *)call)->chooses_again = true;
}

__attribute__((noinline)) static dunlin_failure *return_any(dn_server *self, const dunlin_value *results)
{
    const dn_offered_method *offer = &self->registry.offers[self->running];
    self->draft.may_borrow =
        (dn_borrowing){false, self->all_are_blocked, offer->arguments, offer->method->arguments.count};
    dunlin_failure *failure =
        dn_draft_values(&self->draft, dn_head(0, self->running), &offer->method->results, results);
    self->returned = !failure;
    return failure;
}

dunlin_failure *dunlin_return(dunlin_invocation *call, const dunlin_value *results)
{
    dn_server *self = (dn_server *)call;
    const dn_method *method = self->registry.offers[self->running].method;
    self->returned = dn_draft_plain(&self->draft, dn_head(0, self->running), &method->results, results);
    return dn_likely(self->returned) ? NULL : return_any(self, results);
}

void dn_server_hand_over_arguments(dn_server *self)
{
    dn_outbox *outbox = &self->link.outbox;
    if (outbox->ended >= self->borrowed_until || !self->draft.has_borrowed_arguments)
        return;
    const dn_offered_method *offer = &self->registry.offers[self->running];
    for (int i = 0; i < offer->method->arguments.count; i++) {
        dunlin_received *argument = &offer->arguments[i];
        if (argument->memory_size <= DN_MOST_SHORT)
            continue;
        dn_link_keep(&self->link,
                     &(dn_bytes){argument->memory, argument->memory_size, argument->memory_size});
        dn_bytes spare = {0};
        dn_outbox_take_spare(outbox, argument->memory_size - 1, &spare);
        argument->data = argument->memory = spare.data;
        argument->memory_size = spare.capacity;
    }
    dn_plain_prepare(&offer->method->arguments, offer->arguments);
}

/* Before the next method can change the latest results. Kept memory went only to clients that were blocked,
 * so it is safe to wait for them. */
static void end_borrowing(dn_server *self)
{
    if (self->draft.has_borrowed_kept)
        dn_outbox_wait(&self->link.outbox, self->borrowed_until);
    dn_outbox_tidy(&self->link.outbox, false);
    dn_server_hand_over_arguments(self);
    self->draft.has_borrowed_kept = self->draft.has_borrowed_arguments = false;
}

DN_INLINE void reclaim_memory(dn_server *self)
{
    if (dn_unlikely(self->draft.has_borrowed_kept || self->draft.has_borrowed_arguments))
        end_borrowing(self);
}

DN_INLINE void begin_call(dn_server *self, bool clients_are_blocked)
{
    if (dn_unlikely(self->fellows.unseen) && self->clients_were_blocked)
        dn_fellows_forget_failure(&self->fellows);
    self->clients_were_blocked = clients_are_blocked;
    self->has_failed = false;
}

static void fail(dn_server *self, dunlin_failure *failure)
{
    failure = at_this_server(self, self->running, failure);
    self->has_failed = true;
    dn_fellows_note_failure(&self->fellows, self->registry.offers[self->running].longest_run, failure);
    dn_draft_failures(&self->draft, dn_head(DN_FAILED, self->running), 0, failure);
}

static void post_results(dn_server *self, const dn_offered_method *offer)
{
    dunlin_failure *failure = NULL;
    dn_draft *draft = &self->draft;
    if (!offer->method->results.has_arrays)
        dn_draft_post(draft, &(dn_posting){0});
    else if (!dn_planner_post_results(offer->planner, &self->fellows, self->has_failed ? NULL : draft,
                                      &failure) &&
             !self->has_failed)
        dn_draft_failures(draft, dn_head(DN_FAILED, DN_NO_METHOD), 0,
                          at_this_server(self, self->running, failure));
    self->borrowed_until = self->link.outbox.added;
}

/* Runs a method whose arguments are ready. */
DN_INLINE dunlin_failure *run(dn_server *self, dn_offered_method *offer, bool clients_are_blocked)
{
    self->call.arguments = offer->arguments;
    self->call.state = offer->state;
    self->call.method = offer->index;
    self->returned = false;
    self->all_are_blocked = clients_are_blocked;
    time_t start = self->call.servers > 1 ? time(NULL) : 0;
    dunlin_failure *failure = offer->run(&self->call);
    if (start && time(NULL) - start > offer->longest_run)
        offer->longest_run = time(NULL) - start;
    if (failure || self->returned)
        return failure;
    return offer->method->results.count > 0
               ? dn_failure(DUNLIN_MISUSE, "the method gave no results to dunlin_return")
               : dunlin_return(&self->call, NULL);
}

DN_INLINE void conclude(dn_server *self, const dn_offered_method *offer, dunlin_failure *failure)
{
    if (dn_unlikely(failure))
        fail(self, failure);
    if (dn_unlikely(self->draft.is_open || offer->method->results.has_arrays))
        post_results(self, offer);
}

DN_INLINE void end_call(dn_server *self, bool all_wait)
{
    self->fellows.call++;
    if (dn_likely(!self->chooses_again))
        return;
    self->draft.header.data[0] |= DN_PLANS;
    self->chooses_again = !all_wait;
}

void dn_server_answer_plain_call(dn_server *self, uint32_t number)
{
    dn_offered_method *offer = &self->registry.offers[number];
    begin_call(self, true);
    reclaim_memory(self);
    self->running = number;
    dn_plain_combine(&self->mail.bundle, self->call.clients, &offer->method->arguments, offer->arguments);
    conclude(self, offer, run(self, offer, true));
    end_call(self, true);
}

static bool plan_arguments(dn_server *self, const dn_offered_method *offer)
{
    dunlin_failure *failure = NULL;
    if (dn_planner_plan_arguments(offer->planner, &self->fellows, &self->mail, &failure))
        return true;
    note_refusal(self, at_this_server(self, self->mail.headers[0].method, failure));
    return false;
}

static bool clients_know_choice(dn_server *self, const dn_offered_method *offer)
{
    int client = dn_planner_find_outdated(offer->planner);
    if (client < 0)
        return true;
    dunlin_failure *failure =
        self->call.rank != DN_HUB
            ? NULL
            : dn_failure(DUNLIN_DISAGREEMENT,
                         "the servers have chosen other parts than client %d had planned for, "
                         "so the call did not run",
                         client);
    note_refusal(self, at_this_server(self, self->mail.headers[0].method, failure));
    self->chooses_again = true;
    return false;
}

void dn_server_answer_call(dn_server *self)
{
    bool all_are_blocked = dn_server_all_have(self, DN_BLOCKED);
    begin_call(self, self->mail.flags & DN_BLOCKED);
    dn_offered_method *offer = find_offer(self);
    if (offer)
        reclaim_memory(self);
    if (offer && (!offer->planner || (plan_arguments(self, offer) && clients_know_choice(self, offer)))) {
        self->running = self->mail.headers[0].method;
        dunlin_failure *failure = dn_combine(&self->mail, &offer->method->arguments,
                                             offer->planner ? offer->planner->plans : NULL, offer->arguments);
        conclude(self, offer, failure ? failure : run(self, offer, all_are_blocked));
    } else {
        refuse(self);
    }
    end_call(self, dn_server_all_have(self, DN_WAITS));
}

/* A client that gets no plan sends a call that has failed, and the reasons come in the answer to that. */
void dn_server_answer_questions(dn_server *self)
{
    const dn_offered_method *offer = find_offer(self);
    begin_call(self, false);
    if (offer)
        reclaim_memory(self);
    if (offer && offer->planner && plan_arguments(self, offer)) {
        dn_draft_parts_only(&self->draft, dn_head(0, self->mail.headers[0].method));
        dn_planner_answer(offer->planner, &self->mail, &self->draft);
    } else {
        dn_draft_failures(&self->draft, dn_head(DN_FAILED, DN_NO_METHOD), 0, NULL);
    }
    for (int client = 0; client < self->call.clients; client++)
        if (self->mail.headers[client].flags & DN_PLANS)
            dn_mail_drop_from(&self->mail, client);
}
