/* call/client.c: the calling side. A client talks only to the servers, so none waits for another to pass
 * something on. A call that is wrong at one client is sent all the same, as a failure, and so fails
 * at all. */
#include "catalogue.h"
#include "combine.h"
#include "link.h"

#include <stdlib.h>

struct dunlin_client {
    dn_link link;
    dn_bytes catalogue_bytes;
    dn_catalogue catalogue;
    dn_header_draft draft;
    dn_mail mail; /* of a blocking call */
    dunlin_proxy *proxies;
    dunlin_pending *oldest, *newest; /* those whose answers have not arrived; answers come in this order */
    size_t references;               /* one until the stop, and one for each pending call */
};

struct dunlin_proxy {
    dunlin_client *client;
    dunlin_proxy *next;
    int method_count;
    dn_method *methods;
    uint32_t *numbers; /* each method's index in the catalogue, or DN_NO_METHOD */
};

struct dunlin_pending {
    dunlin_client *client;
    dunlin_pending *next;
    const dn_method *method;
    bool answered;
    dn_mail mail;
};

static void release(dunlin_client *client)
{
    if (--client->references > 0)
        return;
    for (dunlin_proxy *proxy = client->proxies, *next; proxy; proxy = next) {
        next = proxy->next;
        dn_methods_free(proxy->methods, proxy->method_count);
        free(proxy->numbers);
        free(proxy);
    }
    dn_mail_free(&client->mail, &client->link);
    dn_draft_free(&client->draft);
    dn_bytes_free(&client->catalogue_bytes);
    free(client->catalogue.entries);
    free(client);
}

dunlin_failure *dunlin_connect(MPI_Comm intercomm, dunlin_client **client)
{
    *client = NULL;
    dunlin_client *made = dn_allocate(1, sizeof *made);
    made->references = 1;
    dunlin_failure *failure = dn_link_locate(&made->link, intercomm, DUNLIN_CLIENT);
    if (!failure)
        failure = dn_link_open(&made->link, intercomm, &made->catalogue_bytes, NULL);
    if (failure) {
        release(made);
        return failure;
    }
    made->draft.receivers = made->link.address.senders;
    if (!dn_catalogue_parse(dn_bytes_cursor(&made->catalogue_bytes), &made->catalogue)) {
        dunlin_failure_free(dunlin_stop(made));
        return dn_failure(DUNLIN_BAD_PROTOCOL, "the servers' list of methods cannot be read");
    }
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
    uint32_t *numbers = dn_allocate((size_t)service->method_count, sizeof *numbers);
    for (int i = 0; i < service->method_count; i++) {
        const dn_catalogue_entry *entry = dn_catalogue_find(&client->catalogue, dn_method_name(&methods[i]));
        bool fits = entry && dn_signatures_agree(entry->signature, dn_method_signature(&methods[i]));
        numbers[i] = fits ? (uint32_t)(entry - client->catalogue.entries) : DN_NO_METHOD;
    }
    *proxy = dn_allocate(1, sizeof **proxy);
    **proxy = (dunlin_proxy){client, client->proxies, service->method_count, methods, numbers};
    client->proxies = *proxy;
    return NULL;
}

/* NULL if there is none. */
DN_INLINE const dn_method *method_at(const dunlin_proxy *proxy, int index)
{
    return (unsigned)index < (unsigned)proxy->method_count ? &proxy->methods[index] : NULL;
}

static dunlin_failure *why_uncallable(const dunlin_proxy *proxy, int index)
{
    const dn_method *method = method_at(proxy, index);
    if (!method)
        return dn_failure(DUNLIN_UNKNOWN_METHOD, "there is no method %d in a service of %d methods", index,
                          proxy->method_count);
    const dn_catalogue *catalogue = &proxy->client->catalogue;
    const dn_catalogue_entry *entry = dn_catalogue_find(catalogue, dn_method_name(method));
    if (entry)
        return dn_failure(DUNLIN_WRONG_SIGNATURE, "the client declares %s, but the servers declare %s",
                          dn_method_signature(method), entry->signature);
    dn_bytes names = {0};
    dn_bytes_print(&names, "%s", catalogue->count > 0 ? "" : "none");
    for (size_t i = 0; i < catalogue->count; i++)
        dn_bytes_print(&names, "%s%s", i > 0 ? ", " : "", catalogue->entries[i].name);
    dunlin_failure *failure = dn_failure(
        DUNLIN_UNKNOWN_METHOD, "the servers have no such method; they have %s", (const char *)names.data);
    dn_bytes_free(&names);
    return failure;
}

static dunlin_failure *at_this_client(const dunlin_client *client, const dn_method *method,
                                      dunlin_failure *failure)
{
    return dn_failure_at(
        (dn_failure_origin){DUNLIN_CLIENT, client->link.address.rank, method ? dn_method_name(method) : ""},
        failure);
}

DN_INLINE void send_call(dunlin_proxy *proxy, int index, const dunlin_value *arguments, unsigned flags)
{
    dunlin_client *client = proxy->client;
    dn_link *link = &client->link;
    dn_header_draft *draft = &client->draft;
    if (dn_link_is_busy(link))
        dn_link_tidy(link, true);

    const dn_method *method = method_at(proxy, index);
    uint32_t number = method ? proxy->numbers[index] : DN_NO_METHOD;
    dunlin_failure *failure =
        dn_likely(number != DN_NO_METHOD)
            ? dn_draft_values(draft, dn_head(flags, number), &method->arguments, arguments)
            : why_uncallable(proxy, index);
    if (dn_unlikely(failure))
        dn_draft_failures(draft, dn_head(flags | DN_FAILED, number), at_this_client(client, method, failure));

    if (draft->has_payloads)
        dn_link_post_payloads(link, draft);
    if (flags & DN_BLOCKED) {
        dn_link_send(link, &draft->header, DN_HUB);
    } else {
        dn_link_post(link, &draft->header, DN_HUB);
        dn_link_keep(link, &draft->header);
    }
}

static bool receive_oldest(dunlin_client *client, bool wait)
{
    dunlin_pending *pending = client->oldest;
    if (!dn_mail_receive(&pending->mail, &client->link, wait))
        return false;
    pending->answered = true;
    client->oldest = pending->next;
    return true;
}

/* Waits for the bundle that answers a blocking call. */
DN_INLINE void await_bundle(dunlin_client *client)
{
    while (dn_unlikely(client->oldest))
        receive_oldest(client, true);
    client->mail.bundle.size = 0;
    dn_link_receive(&client->link, DN_HUB, &client->mail.bundle);
}

static dunlin_failure *failures_in(const dunlin_client *client, const dn_mail *mail)
{
    dunlin_failure *list = dn_bundle_failures(mail->headers, client->link.address.senders, DUNLIN_SERVER);
    return list ? list
                : dn_failure(DUNLIN_BAD_PROTOCOL, "the servers answered with neither results nor a reason");
}

static dunlin_failure *read_answer(const dunlin_client *client, dn_mail *mail, const dn_method *method,
                                   dunlin_received *results)
{
    if (dn_unlikely(mail->flags & (DN_FAILED | DN_STOP | DN_MALFORMED) || !method))
        return failures_in(client, mail);
    dunlin_failure *failure = dn_combine(mail->headers, &client->link.address, &method->results, results);
    return dn_unlikely(failure) ? at_this_client(client, method, failure) : NULL;
}

dunlin_failure *dunlin_call(dunlin_proxy *proxy, int method, const dunlin_value *arguments,
                            dunlin_received *results)
{
    const dn_method *declared = method_at(proxy, method);
    if (declared && declared->results.count == 0) {
        send_call(proxy, method, arguments, 0);
        return NULL;
    }
    send_call(proxy, method, arguments, DN_WAITS | DN_BLOCKED);
    bool prepared = declared && dn_plain_prepare(&declared->results, results);

    dunlin_client *client = proxy->client;
    dn_mail *mail = &client->mail;
    int servers = client->link.address.senders;
    uint32_t plain_head = prepared ? dn_head(0, proxy->numbers[method]) : 0;
    await_bundle(client);
    if (dn_likely(prepared && dn_plain_fits(&mail->bundle, servers, plain_head, &declared->results))) {
        dn_plain_combine(&mail->bundle, servers, &declared->results, results);
        return NULL;
    }
    dn_mail_parse(mail, &client->link);
    dn_mail_receive_payloads(mail, &client->link, true);
    dn_link_tidy(&client->link, false);
    return read_answer(client, mail, declared, results);
}

dunlin_pending *dunlin_start(dunlin_proxy *proxy, int method, const dunlin_value *arguments)
{
    dunlin_client *client = proxy->client;
    send_call(proxy, method, arguments, DN_WAITS);
    dunlin_pending *pending = dn_allocate(1, sizeof *pending);
    pending->client = client;
    pending->method = method_at(proxy, method);
    *(client->oldest ? &client->newest->next : &client->oldest) = pending;
    client->newest = pending;
    client->references++;
    return pending;
}

bool dunlin_test(dunlin_pending *pending)
{
    while (!pending->answered && receive_oldest(pending->client, false))
        continue;
    return pending->answered;
}

dunlin_failure *dunlin_wait(dunlin_pending *pending, dunlin_received *results)
{
    dunlin_client *client = pending->client;
    while (!pending->answered)
        receive_oldest(client, true);
    dn_link_tidy(&client->link, false);
    dunlin_failure *failure = read_answer(client, &pending->mail, pending->method, results);
    dn_mail_free(&pending->mail, &client->link);
    free(pending);
    release(client);
    return failure;
}

dunlin_failure *dunlin_stop(dunlin_client *client)
{
    dn_draft_failures(&client->draft, dn_head(DN_STOP | DN_WAITS | DN_BLOCKED, DN_NO_METHOD), NULL);
    dn_link_send(&client->link, &client->draft.header, DN_HUB);
    await_bundle(client);
    dn_mail_parse(&client->mail, &client->link);
    dunlin_failure *failure =
        dn_bundle_failures(client->mail.headers, client->link.address.senders, DUNLIN_SERVER);
    dn_link_close(&client->link);
    release(client);
    return failure;
}
