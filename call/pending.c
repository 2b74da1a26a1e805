/* call/pending.c: waiting for answers, and giving calls up. */
#include "client.h"

#include "combine.h"
#include "notices.h"

#include <limits.h>
#include <stdlib.h>

dunlin_pending *dn_pending_new(dunlin_client *client)
{
    dunlin_pending *pending = dn_allocate(1, sizeof *pending);
    pending->client = client;
    pending->mail.link = &client->link;
    return pending;
}

void dn_pending_free(dunlin_pending *pending)
{
    if (!pending)
        return;
    dn_mail_free(&pending->mail);
    dn_bytes_free(&pending->plans);
    free(pending);
}

dunlin_pending *dn_pending_add(dunlin_client *client, dn_pending_kind kind, const dn_method *method,
                               dn_routes *routes)
{
    dunlin_pending *pending = client->spare ? client->spare : dn_pending_new(client);
    client->spare = NULL;
    pending->next = NULL;
    pending->kind = kind;
    pending->method = method;
    pending->call = client->calls + (kind == DN_QUESTION);
    pending->sends = client->link.outbox.added;
    pending->routes = dn_routes_share(routes);
    pending->time_limit = client->time_limit;
    pending->start_time = client->time_limit > 0 ? dn_now() : 0;
    pending->pause = (dn_pause){0};
    atomic_init(&pending->is_cancelled, false);
    pending->is_answered = pending->is_given_up = pending->is_orphan = false;
    *(client->oldest ? &client->newest->next : &client->oldest) = pending;
    client->newest = pending;
    client->references++;
    return pending;
}

static dn_plan **plans_of(const dunlin_pending *pending)
{
    return (dn_plan **)pending->plans.data;
}

static void recycle(dunlin_pending *pending)
{
    dunlin_client *client = pending->client;
    if (pending->routes) {
        dn_plans_clear(plans_of(pending), (int)(pending->plans.size / sizeof(dn_plan *)));
        pending->plans.size = 0;
        dn_routes_clear(&pending->routes);
    }
    if (client->spare || pending->mail.stored)
        dn_pending_free(pending);
    else
        client->spare = pending;
}

void dn_client_store_unread(dunlin_client *client)
{
    if (client->unread)
        dn_mail_store(&client->unread->mail);
    client->unread = NULL;
}

static bool has_failures(const dn_mail *answer)
{
    return answer->flags & (DN_FAILED | DN_STOP | DN_MALFORMED);
}

static dunlin_failure *failures_in(const dn_mail *answer)
{
    return dn_bundle_failures(answer->headers, answer->link->address.senders, DUNLIN_SERVER);
}

/* An answer builds on the plans that those before it brought, so this is done even for one that is dropped.
 */
static void learn_routes(dunlin_pending *pending)
{
    const dn_method *method = pending->method;
    bool of_results = pending->kind == DN_CALL;
    if (!dn_routes_learn(pending->routes, &pending->mail, of_results) && !pending->is_given_up)
        pending->failure = dn_client_place(
            pending->client, method, dn_failure(DUNLIN_BAD_PROTOCOL, "the servers' parts cannot be read"));
    if (!of_results || !method->results.has_arrays)
        return;
    dn_bytes_extend(&pending->plans, (size_t)method->results.count * sizeof(dn_plan *));
    for (int i = 0; i < method->results.count; i++)
        plans_of(pending)[i] = dn_plan_share(pending->routes->plans[method->arguments.count + i]);
}

/* An alarm may have cut the failure short. */
static bool is_reported(const dunlin_client *client, const dunlin_failure *failure)
{
    const dunlin_failure *reported = client->reported;
    return reported && reported->side == failure->side && reported->rank == failure->rank &&
           strncmp(reported->message, failure->message, strlen(reported->message)) == 0;
}

static void set_reported(dunlin_client *client, const dunlin_failure *failure)
{
    dunlin_failure_free(client->reported);
    client->reported = failure ? dn_failure_copy(failure, INT_MAX) : NULL;
}

/* The failures of other calls, which this one was to report, must not be lost with it. */
static void drop_answer(dunlin_pending *pending)
{
    dunlin_client *client = pending->client;
    dn_mail_drop(&pending->mail);
    for (dunlin_failure *list = failures_in(&pending->mail), *rest; list; list = rest) {
        rest = list->next;
        list->next = NULL;
        if (list->earlier && !is_reported(client, list)) {
            client->unreported = dn_failure_join(client->unreported, list);
            continue;
        }
        if (list->earlier)
            set_reported(client, NULL);
        dunlin_failure_free(list);
    }
}

static void take_answer(dunlin_client *client)
{
    dunlin_pending *pending = client->oldest;
    dn_mail *mail = &pending->mail;
    client->oldest = pending->next;
    client->latest_answered = pending->call - (pending->kind == DN_QUESTION);
    if (client->alarm.failure && client->alarm.call <= client->latest_answered) {
        dunlin_failure_free(client->alarm.failure);
        client->alarm.failure = NULL;
    }
    dn_client_store_unread(client);
    dn_mail_parse(mail);
    pending->is_answered = true;
    if (pending->routes && !has_failures(mail))
        learn_routes(pending);
    if (mail->flags & DN_PLANS)
        dn_client_forget_routes(client);

    if (pending->is_given_up)
        drop_answer(pending);
    else if (mail->flags & DN_PAYLOADS)
        client->unread = pending;
    if (pending->is_orphan)
        recycle(pending);
}

/* The first of several for one call stands for all. It may have overtaken the answers to earlier calls, or
 * come after its own. */
static void take_alarm(dunlin_client *client, dn_alarm alarm)
{
    client->alarms_received++;
    if (alarm.call <= client->latest_answered ||
        (client->alarm.failure && alarm.call <= client->alarm.call)) {
        dunlin_failure_free(alarm.failure);
        return;
    }
    dunlin_failure_free(client->alarm.failure);
    client->alarm = alarm;
}

void dn_pending_accept(dunlin_client *client)
{
    dn_bytes *message = &client->oldest->mail.bundle;
    dn_alarm alarm;
    if (message->size == 0)
        dn_link_receive_any(&client->link, DN_HUB, DN_TAG_LONG, message);
    if (client->answerer != DN_HUB && dn_alarm_read(dn_bytes_cursor(message), &alarm))
        take_alarm(client, alarm);
    else
        take_answer(client);
}

static void receive_next(dunlin_client *client)
{
    dn_bytes *message = &client->oldest->mail.bundle;
    message->size = 0;
    dn_link_receive_short(&client->link, client->answerer, message);
    dn_pending_accept(client);
}

static bool has_ended(const dunlin_pending *pending)
{
    return pending->is_answered || pending->is_given_up;
}

static void give_up(dunlin_pending *pending, dunlin_failure *failure)
{
    pending->failure = failure;
    pending->is_given_up = true;
}

static void give_up_and_tell(dunlin_pending *pending, dunlin_failure *failure)
{
    dunlin_client *client = pending->client;
    give_up(pending, dn_client_place(client, pending->method, failure));
    if (pending->kind == DN_CALL) {
        dn_notice_send(&client->link, pending->call, pending->failure->cause);
        client->notices_sent++;
    }
}

static dunlin_failure *describe_alarm(const dn_alarm *alarm)
{
    const dunlin_failure *failure = alarm->failure;
    dunlin_failure *stranded = dn_failure(
        DUNLIN_STRANDED,
        "the other servers have not finished the call %llu s later, and may be waiting for this one",
        (unsigned long long)alarm->patience);
    return dn_failure_join(
        dn_failure_copy(failure, INT_MAX),
        dn_failure_at((dn_failure_origin){failure->side, failure->rank, failure->method}, stranded));
}

/* An alarm ends the call that has failed. If nobody waits for that, it ends the next that waits, which the
 * servers will not run. All others wait, as does the stop, since the servers may only be slow. */
static bool is_ended_by_alarm(const dunlin_pending *pending)
{
    const dunlin_client *client = pending->client;
    if (dn_likely(!client->alarm.failure) || pending->kind == DN_LAST_CALL)
        return false;
    const dunlin_pending *first = client->oldest;
    while (first && first->call < client->alarm.call)
        first = first->next;
    return first == pending;
}

static void report_alarm(dunlin_pending *pending)
{
    const dn_alarm *alarm = &pending->client->alarm;
    if (pending->call == alarm->call) {
        give_up(pending, describe_alarm(alarm));
    } else {
        set_reported(pending->client, alarm->failure);
        give_up(pending, dn_failure_postpone(describe_alarm(alarm)));
    }
}

static void consider_cancelling(dunlin_pending *pending)
{
    if (!has_ended(pending) && atomic_load_explicit(&pending->is_cancelled, memory_order_relaxed))
        give_up_and_tell(pending, dn_failure(DUNLIN_CANCELLED, "the call was cancelled"));
}

/* The servers are at the oldest call, whose method may run until it is cancelled. No notice may follow the
 * stop. */
static void consider_cancelling_oldest(const dunlin_pending *waiting)
{
    if (!has_ended(waiting) && waiting->kind != DN_LAST_CALL)
        consider_cancelling(waiting->client->oldest);
}

static void consider_giving_up(dunlin_pending *pending)
{
    if (!has_ended(pending) && is_ended_by_alarm(pending))
        report_alarm(pending);
    consider_cancelling(pending);
    if (!has_ended(pending) && pending->time_limit > 0 &&
        dn_now() - pending->start_time >= pending->time_limit)
        give_up_and_tell(pending, dn_failure(DUNLIN_TIMED_OUT, "the servers did not answer within %g s",
                                             pending->time_limit));
}

void dunlin_cancel(dunlin_pending *pending)
{
    /* Relaxed: the flag carries no other data. */
    atomic_store_explicit(&pending->is_cancelled, true, memory_order_relaxed);
}

bool dunlin_test(dunlin_pending *pending)
{
    dunlin_client *client = pending->client;
    while (!has_ended(pending) && dn_link_has(&client->link, client->answerer, DN_TAG_SHORT))
        receive_next(client);
    consider_giving_up(pending);
    consider_cancelling_oldest(pending);
    return has_ended(pending);
}

void dn_client_test_all(dunlin_client *client)
{
    while (client->oldest && dn_link_has(&client->link, client->answerer, DN_TAG_SHORT))
        receive_next(client);
    for (dunlin_pending *pending = client->oldest; pending; pending = pending->next)
        consider_giving_up(pending);
}

bool dunlin_test_for(dunlin_pending *pending, double seconds)
{
    for (double end = 0; !dunlin_test(pending); dn_pause_once(&pending->pause)) {
        double now = dn_now();
        end = end > 0 ? end : now + seconds;
        if (!(now < end))
            return false;
    }
    return true;
}

/* A wait that only a message can end is left to MPI, where a deadlock report can see it. */
void dn_pending_await(dunlin_pending *pending)
{
    while (!has_ended(pending)) {
        if (pending != pending->client->oldest)
            consider_cancelling_oldest(pending);
        if (!pending->is_cancelled && pending->time_limit == 0 && !is_ended_by_alarm(pending))
            receive_next(pending->client);
        else if (!dunlin_test(pending))
            dn_pause_once(&pending->pause);
    }
}

dunlin_failure *dn_pending_end(dunlin_pending *pending)
{
    dunlin_client *client = pending->client;
    dunlin_failure *failure = pending->failure;
    if (client->unread == pending) {
        dn_mail_drop(&pending->mail);
        client->unread = NULL;
    }
    pending->failure = NULL;
    pending->is_orphan = true;
    if (pending->is_answered)
        recycle(pending);
    dn_client_release(client);
    return failure;
}

static dunlin_failure *read_answer(dunlin_pending *pending, dunlin_received *results)
{
    dunlin_client *client = pending->client;
    const dn_method *method = pending->method;
    /* Results may land where the arguments were sent from. */
    dn_outbox_wait(&client->link.outbox, pending->sends);
    if (dn_unlikely(has_failures(&pending->mail) || !method ||
                    (method->results.has_arrays && pending->plans.size == 0))) {
        dunlin_failure *list = failures_in(&pending->mail);
        return list ? list
                    : dn_failure(DUNLIN_BAD_PROTOCOL,
                                 "the servers answered with neither results nor a reason");
    }
    if (!results)
        return NULL;
    dunlin_failure *failure = dn_combine(&pending->mail, &method->results, plans_of(pending), results);
    return dn_unlikely(failure) ? dn_client_place(client, method, failure) : NULL;
}

dunlin_failure *dunlin_wait(dunlin_pending *pending, dunlin_received *results)
{
    dn_pending_await(pending);
    if (!pending->failure)
        pending->failure = read_answer(pending, results);
    return dn_pending_end(pending);
}

static void await_late_alarms(dunlin_client *client, const dn_mail *answer)
{
    uint64_t sent = 0;
    for (int server = 0; server < client->link.address.senders; server++)
        sent += answer->headers[server].notices;
    dn_bytes message = {0};
    for (dn_alarm alarm; client->alarms_received < sent; message.size = 0) {
        dn_link_receive_short(&client->link, client->answerer, &message);
        if (!dn_alarm_read(dn_bytes_cursor(&message), &alarm))
            break;
        take_alarm(client, alarm);
    }
    dn_bytes_free(&message);
}

/* No answer will be read any more. */
static void leave_servers(dunlin_client *client)
{
    for (dunlin_pending *pending; (pending = client->oldest);) {
        client->oldest = pending->next;
        if (!pending->is_given_up)
            give_up(pending, dn_client_place(client, pending->method,
                                             dn_failure(DUNLIN_TIMED_OUT, "the stop was given up")));
        pending->is_answered = true;
        if (pending->is_orphan)
            recycle(pending);
    }
}

dunlin_failure *dn_pending_end_last(dunlin_pending *stop)
{
    dunlin_client *client = stop->client;
    dn_pending_await(stop);
    dn_client_store_unread(client);
    bool leaves = stop->is_given_up;
    if (stop->time_limit > 0)
        dn_notice_send(&client->link, DN_FAREWELL, leaves ? DUNLIN_TIMED_OUT : 0);
    if (leaves) {
        leave_servers(client);
    } else {
        stop->failure = failures_in(&stop->mail);
        await_late_alarms(client, &stop->mail);
        dn_outbox_wait(&client->link.outbox, client->link.outbox.added);
    }
    stop->failure = dn_failure_join(client->unreported, stop->failure);
    dunlin_failure *failure = dn_pending_end(stop);
    dn_client_forget_routes(client);
    (leaves ? dn_link_abandon : dn_link_close)(&client->link);
    dn_client_release(client);
    return failure;
}
