/* call/server.c: the serving side. All servers get the same bundle, so they agree without a word on whether
 * the method runs. If it cannot, only the hub says why. */
#include "combine.h"
#include "link.h"
#include "registry.h"

#include <stdlib.h>

/* Failures of calls that nobody waits for are kept up to this number, and counted beyond it. */
enum { MOST_HELD = 1000 };

/* Absent under another MPI. */
__attribute__((weak)) void dn_statement_set_failure(const char *text);

typedef struct {
    dunlin_invocation call; /* first, for dunlin_return */
    dn_link link;
    dn_registry registry;
    dn_mail mail;
    dn_header_draft draft;
    uint32_t running; /* the method's index in the catalogue */
    bool returned;

    /* A failure travels with the answers of all servers, and those never come if the others wait for this
     * one. So MPI's deadlock reports get the text of the first failure that the clients may not have seen. */
    char *unseen;
    bool clients_were_blocked; /* in the latest call, so that its answers tell them of all failures so far */

    /* Only the hub uses the rest. */
    bool *stopped; /* for each client */
    dn_bytes answers;
    dn_header *answer_headers; /* one for each server */
    dunlin_failure *held;
    size_t held_count; /* with those that were not kept */
} server;

static const char *name_of(const server *self, uint32_t method)
{
    return method < self->registry.count ? dn_method_name(self->registry.offers[method].method) : "";
}

static dunlin_failure *at_this_server(const server *self, uint32_t method, dunlin_failure *failure)
{
    return dn_failure_at((dn_failure_origin){DUNLIN_SERVER, self->call.rank, name_of(self, method)}, failure);
}

DN_INLINE bool is_hub(const server *self)
{
    return self->call.rank == DN_HUB;
}

/* The first client whose call is not that of client 0, or 0. */
DN_INLINE int find_dissenter(const server *self)
{
    const dn_header *headers = self->mail.headers;
    for (int client = 1; client < self->call.clients; client++)
        if (headers[client].method != headers[0].method)
            return client;
    return 0;
}

static bool all_have_stopped(const server *self)
{
    for (int client = 0; client < self->call.clients; client++)
        if (!(self->mail.headers[client].flags & DN_STOP))
            return false;
    return true;
}

static dunlin_failure *describe_disagreement(const server *self, int client)
{
    const dn_header *first = &self->mail.headers[0], *other = &self->mail.headers[client];
    return dn_failure_at(
        (dn_failure_origin){DUNLIN_CLIENT, client, ""},
        dn_failure(DUNLIN_DISAGREEMENT, "it %s%s, but client 0 %s%s",
                   other->flags & DN_STOP ? "stopped" : "called ", name_of(self, other->method),
                   first->flags & DN_STOP ? "stopped" : "called ", name_of(self, first->method)));
}

static dunlin_failure *why_refused(const server *self)
{
    const dn_header *headers = self->mail.headers;
    dunlin_failure *list = dn_bundle_failures(headers, self->call.clients, DUNLIN_CLIENT);
    if (list || all_have_stopped(self))
        return list;
    if (find_dissenter(self))
        return describe_disagreement(self, find_dissenter(self));
    if (self->mail.flags & DN_SKIP && self->held)
        return NULL;
    return at_this_server(self, headers[0].method,
                          dn_failure(DUNLIN_BAD_PROTOCOL, "the call is not a valid one"));
}

static dunlin_failure *take_held(server *self)
{
    dunlin_failure *list = self->held;
    if (self->held_count > MOST_HELD) {
        dunlin_failure *more = dunlin_fail("%zu more failures were not kept", self->held_count - MOST_HELD);
        list = dn_failure_join(list, dn_failure_postpone(at_this_server(self, DN_NO_METHOD, more)));
    }
    self->held = NULL;
    self->held_count = 0;
    return list;
}

static void refuse(server *self)
{
    dunlin_failure *list = is_hub(self) ? why_refused(self) : NULL;
    if (self->mail.flags & DN_SKIP)
        list = dn_failure_join(take_held(self), list);
    dn_draft_failures(&self->draft, dn_head(DN_FAILED, DN_NO_METHOD), list);
}

dunlin_failure *dunlin_return(dunlin_invocation *call, const dunlin_value *results)
{
    server *self = (server *)call;
    const dn_method *method = self->registry.offers[self->running].method;
    dunlin_failure *failure =
        dn_draft_values(&self->draft, dn_head(0, self->running), &method->results, results);
    self->returned = !failure;
    return failure;
}

static void set_unseen(server *self, const char *text)
{
    char *old = self->unseen;
    self->unseen = text ? strdup(text) : NULL;
    if (dn_statement_set_failure)
        dn_statement_set_failure(self->unseen ? self->unseen : "");
    free(old);
}

DN_INLINE void begin_call(server *self, bool clients_are_blocked)
{
    if (dn_unlikely(self->unseen) && self->clients_were_blocked)
        set_unseen(self, NULL);
    self->clients_were_blocked = clients_are_blocked;
}

static void fail(server *self, uint32_t number, dunlin_failure *failure)
{
    failure = at_this_server(self, number, failure);
    if (!self->unseen)
        set_unseen(self, failure->text);
    dn_draft_failures(&self->draft, dn_head(DN_FAILED, number), failure);
}

/* Runs a method whose arguments are ready, and writes this server's header. */
DN_INLINE void run(server *self, uint32_t number)
{
    const dn_offered_method *offer = &self->registry.offers[number];
    self->call.arguments = offer->arguments;
    self->call.state = offer->state;
    self->call.method = offer->index;
    self->running = number;
    self->returned = false;
    dunlin_failure *failure = offer->run(&self->call);
    if (!failure && !self->returned)
        failure = offer->method->results.count > 0
                      ? dn_failure(DUNLIN_MISUSE, "the method gave no results to dunlin_return")
                      : dunlin_return(&self->call, NULL);
    if (dn_unlikely(failure))
        fail(self, number, failure);
    if (dn_unlikely(self->draft.has_payloads))
        dn_link_post_payloads(&self->link, &self->draft);
}

/* Payloads of results for a client that does not wait would never leave. */
DN_INLINE bool results_are_awaited(const server *self, const dn_offered_method *offer)
{
    unsigned waits = DN_WAITS;
    for (int client = 0; client < self->call.clients; client++)
        waits &= self->mail.headers[client].flags;
    return waits || offer->method->results.count == 0;
}

/* Writes this server's header for a bundle that has been parsed. */
static void answer(server *self)
{
    dn_mail *mail = &self->mail;
    begin_call(self, mail->flags & DN_BLOCKED);
    dn_mail_receive_payloads(mail, &self->link, true);
    uint32_t number = mail->headers[0].method;
    if (mail->flags & (DN_STOP | DN_FAILED | DN_SKIP | DN_MALFORMED) || number >= self->registry.count ||
        find_dissenter(self) || !results_are_awaited(self, &self->registry.offers[number])) {
        refuse(self);
        return;
    }
    const dn_offered_method *offer = &self->registry.offers[number];
    dunlin_failure *failure =
        dn_combine(mail->headers, &self->link.address, &offer->method->arguments, offer->arguments);
    if (failure)
        fail(self, number, failure);
    else
        run(self, number);
}

/* The method, if all clients are blocked in one plain call of it. Otherwise DN_NO_METHOD. */
DN_INLINE uint32_t find_plain_call(const server *self)
{
    uint32_t head = dn_plain_head(&self->mail.bundle, self->call.clients), number = head >> 8;
    bool is_plain = head == dn_head(DN_WAITS | DN_BLOCKED, number) && number < self->registry.count &&
                    !self->held &&
                    dn_plain_fits(&self->mail.bundle, self->call.clients, head,
                                  &self->registry.offers[number].method->arguments);
    return is_plain ? number : DN_NO_METHOD;
}

DN_INLINE void answer_plain_call(server *self, uint32_t number)
{
    const dn_offered_method *offer = &self->registry.offers[number];
    begin_call(self, true);
    dn_plain_combine(&self->mail.bundle, self->call.clients, &offer->method->arguments, offer->arguments);
    run(self, number);
}

/* Leaves room for the size of a header, and gives the header's offset. */
DN_INLINE size_t begin_entry(dn_bytes *bundle, int senders)
{
    if (senders > 1)
        dn_bytes_extend(bundle, DN_SIZE_WIDTH);
    return bundle->size;
}

DN_INLINE void end_entry(dn_bytes *bundle, size_t offset)
{
    if (offset > 0)
        dn_word_store(bundle->data + offset - DN_SIZE_WIDTH, bundle->size - offset, DN_SIZE_WIDTH);
}

/* A client that stopped too soon goes on saying so, and the others' calls fail until they stop as well. */
DN_INLINE void collect_calls(server *self)
{
    dn_bytes *bundle = &self->mail.bundle;
    bundle->size = 0;
    for (int client = 0; client < self->call.clients; client++) {
        size_t offset = begin_entry(bundle, self->call.clients);
        if (dn_likely(!self->stopped[client]))
            dn_link_receive(&self->link, self->link.first_remote + client, bundle);
        else
            dn_head_write(bundle, dn_head(DN_STOP, DN_NO_METHOD));
        end_entry(bundle, offset);
    }
}

DN_INLINE void pass_on_calls(server *self)
{
    for (int rank = 1; rank < self->call.servers; rank++)
        dn_link_send(&self->link, &self->mail.bundle, rank);
}

/* A malformed header has no head to mark, but it stops the call by itself. */
static void mark_skipped(dn_mail *mail, int clients)
{
    mail->flags |= DN_SKIP;
    if (!(mail->headers[0].flags & DN_MALFORMED))
        mail->bundle.data[dn_first_header_offset(clients)] |= DN_SKIP;
}

DN_INLINE dn_bytes *collect_answers(server *self)
{
    if (self->call.servers == 1)
        return &self->draft.header;
    dn_bytes *bundle = &self->answers;
    bundle->size = 0;
    for (int rank = 0; rank < self->call.servers; rank++) {
        size_t offset = begin_entry(bundle, self->call.servers);
        if (rank == DN_HUB)
            dn_bytes_add(bundle, self->draft.header.data, self->draft.header.size);
        else
            dn_link_receive(&self->link, rank, bundle);
        end_entry(bundle, offset);
    }
    return bundle;
}

static void hold_failures(server *self, const dn_bytes *answers)
{
    dn_address address = {self->call.servers, self->call.clients, 0};
    dn_bundle_parse(dn_bytes_cursor(answers), &address, self->answer_headers);
    dunlin_failure *list = dn_bundle_failures(self->answer_headers, address.senders, DUNLIN_SERVER), *rest;
    for (; list; list = rest) {
        rest = list->next;
        list->next = NULL;
        if (self->held_count++ < MOST_HELD)
            self->held = dn_failure_join(self->held, dn_failure_postpone(list));
        else
            dunlin_failure_free(list);
    }
}

/* Failures are held if any client missed them, so that all clients meet them at the same later call. */
static void send_answers(server *self, dn_bytes *answers)
{
    bool posted = false, missed = false;
    for (int client = 0; client < self->call.clients; client++) {
        unsigned flags = self->mail.headers[client].flags;
        int rank = self->link.first_remote + client;
        self->stopped[client] = flags & DN_STOP;
        if (flags & DN_BLOCKED) {
            dn_link_send(&self->link, answers, rank);
        } else if (flags & DN_WAITS) {
            dn_link_post(&self->link, answers, rank);
            posted = true;
        } else if (!(flags & DN_STOP)) {
            missed = true;
        }
    }
    if (missed)
        hold_failures(self, answers);
    if (posted)
        dn_link_keep(&self->link, answers);
}

/* This and the next serve one call, and are false after the last. */
DN_INLINE bool serve_as_hub(server *self)
{
    collect_calls(self);
    uint32_t plain = find_plain_call(self);
    if (dn_likely(plain != DN_NO_METHOD)) {
        pass_on_calls(self);
        answer_plain_call(self, plain);
        const dn_bytes *answers = collect_answers(self);
        for (int client = 0; client < self->call.clients; client++)
            dn_link_send(&self->link, answers, self->link.first_remote + client);
        return true;
    }
    dn_mail_parse(&self->mail, &self->link);
    if (self->held && self->mail.flags & DN_WAITS)
        mark_skipped(&self->mail, self->call.clients);
    pass_on_calls(self);
    answer(self);
    send_answers(self, collect_answers(self));
    return !all_have_stopped(self);
}

static bool serve_through_hub(server *self)
{
    self->mail.bundle.size = 0;
    dn_link_receive(&self->link, DN_HUB, &self->mail.bundle);
    uint32_t plain = find_plain_call(self);
    if (dn_likely(plain != DN_NO_METHOD)) {
        answer_plain_call(self, plain);
    } else {
        dn_mail_parse(&self->mail, &self->link);
        answer(self);
    }
    dn_link_send(&self->link, &self->draft.header, DN_HUB);
    return plain != DN_NO_METHOD || !all_have_stopped(self);
}

static void serve_until_stop(server *self)
{
    const dn_address *address = &self->link.address;
    self->call = (dunlin_invocation){
        .rank = address->rank, .servers = address->receivers, .clients = address->senders};
    self->draft.receivers = address->senders;
    self->stopped = dn_allocate((size_t)address->senders, sizeof *self->stopped);
    self->answer_headers = dn_allocate((size_t)address->receivers, sizeof *self->answer_headers);
    while (is_hub(self) ? serve_as_hub(self) : serve_through_hub(self))
        if (dn_link_is_busy(&self->link))
            dn_link_tidy(&self->link, false);

    dn_link_close(&self->link);
    if (self->unseen)
        set_unseen(self, NULL);
    dunlin_failure_free(self->held);
    dn_bytes_free(&self->answers);
    free(self->answer_headers);
    free(self->stopped);
    dn_draft_free(&self->draft);
    dn_mail_free(&self->mail, &self->link);
}

dunlin_failure *dunlin_serve(MPI_Comm intercomm, int service_count, const dunlin_service *services)
{
    server self = {0};
    dunlin_failure *failure = dn_link_locate(&self.link, intercomm, DUNLIN_SERVER);
    if (failure)
        return failure;
    failure = dn_registry_fill(&self.registry, &self.link.address, service_count, services);
    failure = dn_link_open(&self.link, intercomm, &self.registry.catalogue, failure);
    if (!failure)
        serve_until_stop(&self);
    dn_registry_free(&self.registry);
    return failure;
}
