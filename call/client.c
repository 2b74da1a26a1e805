/* call/client.c: connecting, and sending calls. */
#include "client.h"

#include "value.h"

#include <math.h>
#include <stdlib.h>

/* A method as a proxy has it. */
typedef struct {
    uint32_t number;            /* in the catalogue, or DN_NO_METHOD */
    const dunlin_part **wanted; /* NULL, or a part or NULL for each result */
} binding;

struct dunlin_proxy {
    dunlin_client *client;
    dunlin_proxy *next;
    int method_count;
    dn_method *methods;
    binding *bindings;
};

static void free_proxy(dunlin_proxy *proxy)
{
    for (int i = 0; i < proxy->method_count; i++) {
        const dunlin_part **wanted = proxy->bindings[i].wanted;
        dn_parts_clear(wanted, wanted ? (size_t)proxy->methods[i].results.count : 0);
        free(wanted);
    }
    dn_methods_free(proxy->methods, proxy->method_count);
    free(proxy->bindings);
    free(proxy);
}

void dn_client_forget_routes(dunlin_client *client)
{
    for (size_t i = 0; client->routes && i < client->catalogue.count; i++)
        dn_routes_clear(&client->routes[i]);
}

void dn_client_release(dunlin_client *client)
{
    if (--client->references > 0)
        return;
    for (dunlin_proxy *proxy = client->proxies, *next; proxy; proxy = next) {
        next = proxy->next;
        free_proxy(proxy);
    }
    dn_pending_free(client->spare);
    dunlin_failure_free(client->alarm.failure);
    dunlin_failure_free(client->reported);
    dn_draft_free(&client->draft);
    dn_bytes_free(&client->catalogue_bytes);
    free(client->catalogue.entries);
    free(client->routes);
    free(client);
}

dunlin_failure *dunlin_connect(MPI_Comm intercomm, dunlin_client **client)
{
    *client = NULL;
    dunlin_client *made = dn_allocate(1, sizeof *made);
    made->references = 1;
    made->draft.link = &made->link;
    dunlin_failure *failure = dn_link_locate(&made->link, intercomm, DUNLIN_CLIENT);
    if (!failure)
        failure = dn_link_open(&made->link, intercomm, &made->catalogue_bytes, NULL);
    if (failure) {
        dn_client_release(made);
        return failure;
    }
    made->answerer = made->link.address.senders > 1 ? MPI_ANY_SOURCE : DN_HUB;
    if (!dn_catalogue_parse(dn_bytes_cursor(&made->catalogue_bytes), &made->catalogue)) {
        dunlin_failure_free(dunlin_stop(made));
        return dn_failure(DUNLIN_BAD_PROTOCOL, "the servers' list of methods cannot be read");
    }
    made->routes = dn_allocate(made->catalogue.count, sizeof *made->routes);
    *client = made;
    return NULL;
}

dunlin_failure *dunlin_bind(dunlin_client *client, const dunlin_service *service, dunlin_proxy **proxy)
{
    *proxy = NULL;
    dn_method *methods;
    dunlin_failure *failure = dn_methods_new(service, DUNLIN_CLIENT, &client->link.address, &methods);
    if (failure)
        return failure;
    binding *bindings = dn_allocate((size_t)service->method_count, sizeof *bindings);
    for (int i = 0; i < service->method_count; i++) {
        const dn_catalogue_entry *entry = dn_catalogue_find(&client->catalogue, dn_method_name(&methods[i]));
        bool fits = entry && dn_entry_agrees(entry, dn_method_signature(&methods[i]),
                                             (const char *)methods[i].alias.data);
        bindings[i].number = fits ? (uint32_t)(entry - client->catalogue.entries) : DN_NO_METHOD;
    }
    *proxy = dn_allocate(1, sizeof **proxy);
    **proxy = (dunlin_proxy){client, client->proxies, service->method_count, methods, bindings};
    client->proxies = *proxy;
    return NULL;
}

/* NULL if there is none. */
DN_INLINE const dn_method *method_at(const dunlin_proxy *proxy, int index)
{
    return (unsigned)index < (unsigned)proxy->method_count ? &proxy->methods[index] : NULL;
}

static dunlin_failure *no_such_method(const dunlin_proxy *proxy, int index)
{
    return dn_failure(DUNLIN_UNKNOWN_METHOD, "there is no method %d in a service of %d methods", index,
                      proxy->method_count);
}

dunlin_failure *dunlin_want(dunlin_proxy *proxy, int method, int result, const dunlin_part *part)
{
    const dn_method *declared = method_at(proxy, method);
    if (!declared)
        return no_such_method(proxy, method);
    if ((unsigned)result >= (unsigned)declared->results.count ||
        !declared->results.items[result].shape.is_array)
        return dn_failure(DUNLIN_MISUSE, "%s has no result %d that is a distributed array",
                          dn_method_name(declared), result);
    if (part &&
        !dn_size_fits((uint64_t)dn_part_total(part), declared->results.items[result].shape.element_size))
        return dn_failure(DUNLIN_WRONG_LENGTH, "an array has at most 2^52 bytes");
    binding *bound = &proxy->bindings[method];
    if (!bound->wanted)
        bound->wanted = dn_allocate((size_t)declared->results.count, sizeof *bound->wanted);
    dunlin_part_share(part);
    dunlin_part_free(bound->wanted[result]);
    bound->wanted[result] = part;
    return NULL;
}

dunlin_failure *dunlin_set_time_limit(dunlin_client *client, double seconds)
{
    if (!(seconds >= 0))
        return dn_failure(DUNLIN_MISUSE, "a time limit cannot be %g seconds", seconds);
    client->time_limit = isinf(seconds) ? 0 : seconds;
    return NULL;
}

static dunlin_failure *why_uncallable(const dunlin_proxy *proxy, int index)
{
    const dn_method *method = method_at(proxy, index);
    if (!method)
        return no_such_method(proxy, index);
    const dn_catalogue *catalogue = &proxy->client->catalogue;
    const dn_catalogue_entry *entry = dn_catalogue_find(catalogue, dn_method_name(method));
    if (entry)
        return dn_failure(DUNLIN_WRONG_SIGNATURE, "the client declares %s, but the servers declare %s",
                          dn_method_signature(method), entry->signature);
    dn_bytes text = {0};
    dn_bytes_print(&text, "the servers have no such method; they have %s",
                   catalogue->count > 0 ? "" : "none");
    for (size_t i = 0; i < catalogue->count; i++)
        dn_bytes_print(&text, "%s%s", i > 0 ? ", " : "", catalogue->entries[i].name);
    return dn_failure_from_text(DUNLIN_UNKNOWN_METHOD, &text);
}

dunlin_failure *dn_client_place(const dunlin_client *client, const dn_method *method, dunlin_failure *failure)
{
    return dn_failure_at(
        (dn_failure_origin){DUNLIN_CLIENT, client->link.address.rank, method ? dn_method_name(method) : ""},
        failure);
}

/* A call on its way out. */
typedef struct {
    dunlin_client *client;
    const dn_method *method;
    uint32_t number;
    unsigned flags;
    bool has_borrowed;        /* the caller's memory, perhaps */
    dn_routes *routes;        /* the client's, if the header has its claims */
    double start_time;        /* if it had to ask */
    dunlin_failure *given_up; /* while it asked */
} outgoing;

static void post_header(dn_draft *draft)
{
    dn_link_post(draft->link, &draft->header, DN_HUB);
    dn_link_keep(draft->link, &draft->header);
}

/* Without an answer the call goes out as one that has failed. The servers add their reasons. */
static void ask(outgoing *call)
{
    dunlin_client *client = call->client;
    dn_draft draft = {.link = &client->link};
    dn_routes_ask(call->routes, &draft, dn_head(DN_PLANS | DN_WAITS, call->number));
    post_header(&draft);
    dn_draft_free(&draft);

    /* An earlier answer may make the client forget its routes meanwhile. These are newer than that. */
    dunlin_pending *question = dn_pending_add(client, DN_QUESTION, call->method, call->routes);
    dn_pending_await(question);
    dn_routes **place = &client->routes[call->number];
    dn_routes_clear(place);
    call->routes = *place = call->routes->must_ask ? NULL : dn_routes_share(call->routes);
    call->start_time = question->start_time;
    call->given_up = dn_pending_end(question);
    if (call->routes)
        return;
    dunlin_failure *reason = NULL;
    if (call->given_up) {
        call->flags &= ~DN_BLOCKED;
        reason = dn_client_place(client, call->method, dn_failure_given_up(call->given_up->cause));
    }
    dn_draft_failures(&client->draft, dn_head(call->flags | DN_FAILED, call->number), 0, reason);
}

static void route(outgoing *call, const dn_routed_call *drafted)
{
    dunlin_client *client = call->client;
    dn_routes **routes = &client->routes[call->number];
    if (!dn_routes_fit(*routes, drafted)) {
        dn_routes_clear(routes);
        *routes =
            dn_routes_new(drafted, ++client->routes_made, client->catalogue.entries[call->number].chooses);
    }
    call->routes = *routes;
    if (call->routes->must_ask)
        ask(call);
    if (call->routes)
        dn_draft_post(&client->draft,
                      &(dn_posting){call->routes->plans, .parts = dn_bytes_cursor(&call->routes->text)});
}

static dunlin_failure *refuse(const dunlin_proxy *proxy, int index, const dunlin_value *arguments)
{
    const dn_method *method = method_at(proxy, index);
    dn_values_release(arguments, method && arguments ? method->arguments.count : 0);
    return why_uncallable(proxy, index);
}

/* Servers that an earlier call has stranded would never take what is sent from the caller's memory. */
DN_INLINE bool cannot_be_stranded(const dunlin_client *client)
{
    return client->answerer == DN_HUB || client->latest_answered == client->calls;
}

static outgoing draft_any(outgoing call, const dunlin_proxy *proxy, int index, const dunlin_value *arguments)
{
    dunlin_client *client = call.client;
    dn_draft *draft = &client->draft;
    call.has_borrowed = draft->may_borrow.any = call.flags & DN_BLOCKED && cannot_be_stranded(client);
    dunlin_failure *failure =
        call.number != DN_NO_METHOD
            ? dn_draft_values(draft, dn_head(call.flags, call.number), &call.method->arguments, arguments)
            : refuse(proxy, index, arguments);
    if (failure)
        dn_draft_failures(draft, dn_head(call.flags | DN_FAILED, call.number), 0,
                          dn_client_place(client, call.method, failure));
    else if (call.method->arguments.has_parts)
        route(&call, &(dn_routed_call){call.method, draft, arguments, proxy->bindings[index].wanted});
    else if (draft->is_open)
        dn_draft_post(draft, &(dn_posting){0});
    return call;
}

DN_INLINE outgoing send_call(dunlin_proxy *proxy, int index, const dunlin_value *arguments, unsigned flags)
{
    dunlin_client *client = proxy->client;
    dn_draft *draft = &client->draft;
    if (dn_outbox_is_busy(&client->link.outbox))
        dn_outbox_tidy(&client->link.outbox, !flags || client->time_limit == 0);

    const dn_method *method = method_at(proxy, index);
    outgoing call = {client, method, method ? proxy->bindings[index].number : DN_NO_METHOD, .flags = flags};
    if (dn_unlikely(call.number == DN_NO_METHOD ||
                    !dn_draft_plain(draft, dn_head(flags, call.number), &method->arguments, arguments)))
        call = draft_any(call, proxy, index, arguments);
    client->calls++;
    if (dn_likely(call.flags & DN_BLOCKED && dn_link_is_short(&draft->header)))
        dn_link_send(&client->link, &draft->header, DN_HUB);
    else
        post_header(draft);
    return call;
}

DN_INLINE dunlin_pending *add_pending(const outgoing *call)
{
    dunlin_pending *pending = dn_pending_add(call->client, DN_CALL, call->method, call->routes);
    pending->failure = call->given_up;
    pending->is_given_up = call->given_up != NULL;
    if (call->start_time > 0)
        pending->start_time = call->start_time;
    return pending;
}

dunlin_pending *dunlin_start(dunlin_proxy *proxy, int method, const dunlin_value *arguments)
{
    outgoing call = send_call(proxy, method, arguments, DN_WAITS);
    return add_pending(&call);
}

/* Whether the next message is this call's answer or an alarm, and nothing else can end the wait for it. */
DN_INLINE bool can_block(const dunlin_client *client)
{
    return !client->oldest && client->time_limit == 0 && !client->alarm.failure;
}

dunlin_failure *dunlin_call(dunlin_proxy *proxy, int method, const dunlin_value *arguments,
                            dunlin_received *results)
{
    dunlin_client *client = proxy->client;
    const dn_method *declared = method_at(proxy, method);
    if (declared && declared->results.count == 0)
        return send_call(proxy, method, arguments, 0).given_up;
    if (dn_unlikely(!can_block(client)))
        return dunlin_wait(dunlin_start(proxy, method, arguments), results);
    if (dn_unlikely(client->unread))
        dn_client_store_unread(client);

    outgoing call = send_call(proxy, method, arguments, DN_WAITS | DN_BLOCKED);
    if (dn_unlikely(call.given_up))
        return dunlin_wait(add_pending(&call), results);
    /* Preparing may free a result's old memory, from which an argument may be on its way. */
    bool prepared = declared && !(call.has_borrowed && dn_outbox_is_busy(&client->link.outbox)) &&
                    dn_plain_prepare(&declared->results, results);
    int servers = client->link.address.senders;
    if (dn_unlikely(!client->spare))
        client->spare = dn_pending_new(client);
    dn_bytes *bundle = &client->spare->mail.bundle;
    bundle->size = 0;
    dn_link_receive_short(&client->link, client->answerer, bundle);
    if (dn_likely(prepared && dn_plain_fits(bundle, servers, dn_head(0, call.number), &declared->results))) {
        client->latest_answered = client->calls;
        if (dn_outbox_is_busy(&client->link.outbox))
            dn_outbox_wait(&client->link.outbox, client->link.outbox.added);
        dn_plain_combine(bundle, servers, &declared->results, results);
        return NULL;
    }
    dunlin_pending *pending = add_pending(&call);
    dn_pending_accept(client);
    /* The servers take all arguments before any method runs, so this ends even if they are stranded. */
    if (call.has_borrowed)
        dn_outbox_wait(&client->link.outbox, pending->sends);
    return dunlin_wait(pending, results);
}

dunlin_failure *dunlin_stop(dunlin_client *client)
{
    /* The stop says how many notices the servers must expect, so only the farewell can follow it. */
    dn_client_test_all(client);
    uint64_t notices = client->notices_sent + (client->time_limit > 0);
    dn_draft_failures(&client->draft, dn_head(DN_STOP | DN_WAITS, DN_NO_METHOD), notices, NULL);
    client->calls++;
    post_header(&client->draft);
    return dn_pending_end_last(dn_pending_add(client, DN_LAST_CALL, NULL, NULL));
}
