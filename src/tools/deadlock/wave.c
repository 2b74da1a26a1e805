/* tools/deadlock/wave.c: the echo, as one process takes part in it. */
#include "tools/deadlock/wave.h"

#include <string.h>

#include "base/lock.h"
#include "base/memory.h"
#include "p2p/active_message.h"
#include "transport/liveness.h"

enum {
    STATEMENTS_IN_A_MESSAGE = 16,
    /* For this long, a wave that is over here is known again when a late probe of it comes. */
    MEMORY_SECONDS = 60,
};

/* Statements come before the answer that they belong to. */
typedef struct {
    enum { PROBE, PROBE_FOR_STATEMENTS, STATEMENTS, ANSWER, PROBE_TO_GIVE_UP } kind;
    dn_name from, origin;
    uint64_t number;
    dn_wave_tally tally;
} heading;

/* A control message that waits for room. */
typedef struct {
    dn_list_link link;
    dn_name to;
    size_t size;
    heading heading;
    dn_statement statements[];
} unsent_message;

/* The latest wave of one origin. */
typedef struct {
    dn_list_link link;
    dn_name origin, parent;
    uint64_t number;
    bool wants_statements, has_own_answer;
    dn_contacts unanswered;
    dn_wave_tally tally;
    dn_statements statements;
    int64_t ended; /* when this process had done with it, or 0 */
} wave;

static const dn_wave_tally empty_tally = {.reporter = UINT64_MAX, .turn = DN_NO_TURN};

/* A control message that has come. */
typedef struct {
    dn_list_link link;
    size_t size;
    heading heading;
    dn_statement statements[];
} arrival;

uint32_t dn_waves_seen, dn_wave_to_give_up;
uint64_t dn_turn_to_give_up;
static dn_list waves, outbox;

static dn_lock arrivals_lock;
static dn_list arrivals;

static void add_tally(dn_wave_tally *sum, dn_wave_tally added)
{
    sum->signature += added.signature;
    sum->balance += added.balance;
    sum->reporter = dn_min(sum->reporter, added.reporter);
    sum->is_doubtful |= added.is_doubtful;
    sum->is_spoiled |= added.is_spoiled;
    sum->turn = dn_min(sum->turn, added.turn);
}

/* ---- Sending ---- */

static void post(dn_name to, heading heading, size_t count, const dn_statement statements[])
{
    unsent_message *new = dn_allocate_zeroed(1, sizeof *new + count * sizeof *statements);
    new->to = to;
    new->size = sizeof heading + count * sizeof *statements;
    new->heading = heading;
    new->heading.from = dn_this_peer->name;
    for (size_t i = 0; i < count; i++)
        new->statements[i] = statements[i];
    dn_list_append(&outbox, &new->link);
}

static bool is_behind_another(const unsent_message *self)
{
    for (dn_list_link *link = self->link.previous; link; link = link->previous)
        if (dn_container_of(link, unsent_message, link)->to == self->to)
            return true;
    return false;
}

/* False if it must be tried again. */
static bool dispatch(const unsent_message *self)
{
    dn_peer *peer = dn_peer_acquire(self->to);
    if (!peer)
        return true;
    bool done =
        dn_peer_fate(peer) != DN_LIVES ||
        dn_control_message_send(peer, &(dn_am){DN_AM_DEADLOCK, &self->heading, .header_size = self->size});
    dn_peer_release(peer);
    return done;
}

static void send_messages(void)
{
    dn_list_each (link, &outbox) {
        unsent_message *each = dn_container_of(link, unsent_message, link);
        if (!is_behind_another(each) && dispatch(each)) {
            dn_list_remove(&outbox, link);
            free(each);
        }
    }
}

/* ---- A wave's life ---- */

static wave *find_wave(dn_name origin)
{
    dn_list_each (link, &waves)
        if (dn_container_of(link, wave, link)->origin == origin)
            return dn_container_of(link, wave, link);
    return NULL;
}

static void forget(wave *self)
{
    dn_list_remove(&waves, &self->link);
    free(self->unanswered.names);
    free(self->statements.items);
    free(self);
}

static void join(const heading *probe)
{
    wave *self = find_wave(probe->origin);
    if (self && self->number >= probe->number) {
        post(probe->from, (heading){ANSWER, 0, probe->origin, probe->number, empty_tally}, 0, NULL);
        return;
    }
    if (self)
        forget(self);
    self = dn_allocate(sizeof *self);
    *self = (wave){.origin = probe->origin,
                   .parent = probe->from,
                   .number = probe->number,
                   .wants_statements = probe->kind == PROBE_FOR_STATEMENTS,
                   .tally = empty_tally};
    dn_list_append(&waves, &self->link);
    dn_waves_seen++;
    if (probe->kind == PROBE_TO_GIVE_UP) {
        dn_wave_to_give_up = dn_waves_seen;
        dn_turn_to_give_up = probe->tally.turn;
        self->has_own_answer = true;
        self->tally.is_spoiled = true;
    }

    self->unanswered = dn_contacts_find(dn_name_job(probe->from) != dn_name_job(dn_this_peer->name),
                                        self->wants_statements ? &self->statements : NULL);
    for (size_t i = 0; i < self->unanswered.count; i++)
        post(self->unanswered.names[i], *probe, 0, NULL);
}

void dn_wave_start(dn_question question, uint64_t turn)
{
    static uint64_t number;
    heading probe = {PROBE, dn_this_peer->name, dn_this_peer->name, ++number, empty_tally};
    probe.tally.turn = turn;
    if (question != DN_ASKED_TALLY)
        probe.kind = question == DN_ASKED_STATEMENTS ? PROBE_FOR_STATEMENTS : PROBE_TO_GIVE_UP;
    join(&probe);
}

static void strike_off(dn_contacts *contacts, size_t index)
{
    contacts->names[index] = contacts->names[--contacts->count];
}

static void hear(const arrival *message)
{
    const heading *heard = &message->heading;
    if (heard->kind != STATEMENTS && heard->kind != ANSWER) {
        join(heard);
        return;
    }
    wave *self = find_wave(heard->origin);
    for (size_t i = 0; self && self->number == heard->number && i < self->unanswered.count; i++) {
        if (self->unanswered.names[i] != heard->from)
            continue;
        const dn_statement *statements = message->statements;
        for (size_t next = 0; next < (message->size - sizeof *heard) / sizeof *statements; next++)
            if (dn_statement_is_sound(&statements[next]))
                dn_statements_add(&self->statements, 1, &statements[next]);
        if (heard->kind == ANSWER) {
            add_tally(&self->tally, heard->tally);
            strike_off(&self->unanswered, i);
        }
        return;
    }
}

static bool keep(dn_name sender, const char *bytes, size_t size)
{
    (void)sender;
    if (size < sizeof(heading))
        return false;
    arrival *message = dn_allocate(offsetof(arrival, heading) + size);
    message->size = size;
    memcpy((char *)message + offsetof(arrival, heading), bytes, size);
    dn_lock_acquire(&arrivals_lock);
    dn_list_append(&arrivals, &message->link);
    dn_lock_release(&arrivals_lock);
    dn_doorbell_ring(dn_this_doorbell); /* this thread may be one that only polls */
    return true;
}

static DN_CONSTRUCTOR void register_handler(void)
{
    dn_am_register(DN_AM_DEADLOCK, keep);
}

void dn_waves_listen(void)
{
    dn_lock_acquire(&arrivals_lock);
    dn_list taken = arrivals;
    arrivals = (dn_list){0};
    dn_lock_release(&arrivals_lock);
    dn_list_each (link, &taken) {
        hear(dn_container_of(link, arrival, link));
        free(link);
    }
}

dn_question dn_waves_question(void)
{
    dn_question question = DN_ASKED_NOTHING;
    dn_list_each (link, &waves) {
        const wave *each = dn_container_of(link, wave, link);
        if (!each->has_own_answer && question != DN_ASKED_STATEMENTS)
            question = each->wants_statements ? DN_ASKED_STATEMENTS : DN_ASKED_TALLY;
    }
    return question;
}

void dn_waves_answer(dn_wave_tally own, const dn_statements *statements)
{
    dn_list_each (link, &waves) {
        wave *each = dn_container_of(link, wave, link);
        if (each->has_own_answer)
            continue;
        each->has_own_answer = true;
        add_tally(&each->tally, own);
        if (each->wants_statements)
            dn_statements_add(&each->statements, statements->count, statements->items);
    }
}

static void give_up_on_the_gone(wave *self)
{
    for (size_t i = self->unanswered.count; i-- > 0;)
        if (!dn_contact_may_answer(self->unanswered.names[i])) {
            self->tally.is_spoiled = true;
            strike_off(&self->unanswered, i);
        }
}

static void end(wave *self)
{
    self->ended = dn_now();
    if (self->origin == dn_this_peer->name) {
        dn_verdict_consider(self->tally, self->wants_statements ? &self->statements : NULL);
        return;
    }
    heading reply = {STATEMENTS, 0, self->origin, self->number, self->tally};
    for (size_t sent = 0; sent < self->statements.count; sent += STATEMENTS_IN_A_MESSAGE)
        post(self->parent, reply, dn_min(self->statements.count - sent, STATEMENTS_IN_A_MESSAGE),
             self->statements.items + sent);
    reply.kind = ANSWER;
    post(self->parent, reply, 0, NULL);
}

void dn_waves_advance(void)
{
    dn_list_each (link, &waves) {
        wave *each = dn_container_of(link, wave, link);
        give_up_on_the_gone(each);
        if (!each->ended && each->has_own_answer && each->unanswered.count == 0)
            end(each);
        else if (each->ended && dn_now() - each->ended > MEMORY_SECONDS * DN_SECOND)
            forget(each);
    }
    send_messages();
}
