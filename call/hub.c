/* call/hub.c: the rounds of a server, at the hub and through it. */
#include "server.h"

#include <stdlib.h>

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
DN_INLINE void collect_calls(dn_server *self)
{
    dn_bytes *bundle = &self->mail.bundle;
    bundle->size = 0;
    for (int client = 0; client < self->call.clients; client++) {
        size_t offset = begin_entry(bundle, self->call.clients);
        if (dn_likely(!self->stopped[client])) {
            dn_link_receive(&self->link, self->link.first_remote + client, bundle);
        } else {
            dn_head_write(bundle, dn_head(DN_STOP, DN_NO_METHOD));
            dn_bytes_add_number(bundle, 0);
        }
        end_entry(bundle, offset);
    }
}

static void replace_questions_by_calls(dn_server *self)
{
    dn_bytes bundle = {0};
    for (int client = 0; client < self->call.clients; client++) {
        const dn_header *header = &self->mail.headers[client];
        size_t offset = begin_entry(&bundle, self->call.clients);
        if (header->flags & DN_PLANS)
            dn_link_receive(&self->link, self->link.first_remote + client, &bundle);
        else
            dn_bytes_add(&bundle, header->whole.data, header->whole.size);
        end_entry(&bundle, offset);
    }
    dn_bytes_free(&self->mail.bundle);
    self->mail.bundle = bundle;
}

DN_INLINE void pass_on_calls(dn_server *self)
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

/* A refusal names no method. */
DN_INLINE bool tells_of_failed_method(const uint8_t *header, size_t size)
{
    uint64_t head = size >= DN_HEAD_SIZE ? dn_word_load(header, DN_HEAD_SIZE) : 0;
    return head & DN_FAILED && head >> 8 != DN_NO_METHOD;
}

DN_INLINE void collect_answer(dn_server *self, int rank, dn_bytes *bundle)
{
    size_t offset = begin_entry(bundle, self->call.servers);
    if (dn_unlikely(self->has_failed))
        dn_fellows_await(&self->fellows, rank, DN_TAG_SHORT);
    dn_link_receive(&self->link, rank, bundle);
    end_entry(bundle, offset);
    if (dn_unlikely(tells_of_failed_method(bundle->data + offset, bundle->size - offset)))
        dn_bytes_add(&self->failed_fellows, &rank, sizeof rank);
}

DN_INLINE dn_bytes *collect_answers(dn_server *self)
{
    if (self->call.servers == 1)
        return &self->draft.header;
    dn_bytes *bundle = &self->answers;
    bundle->size = 0;
    size_t offset = begin_entry(bundle, self->call.servers);
    dn_bytes_add(bundle, self->draft.header.data, self->draft.header.size);
    end_entry(bundle, offset);
    for (int rank = 1; rank < self->call.servers; rank++)
        collect_answer(self, rank, bundle);

    dn_fellows_call_off_alarm(&self->fellows);
    for (dn_bytes *ranks = &self->failed_fellows; dn_unlikely(ranks->size > 0);) {
        ranks->size -= sizeof(int);
        MPI_Send(NULL, 0, MPI_BYTE, *(const int *)(ranks->data + ranks->size), DN_TAG_ALL_ANSWERED,
                 self->link.comm);
    }
    return bundle;
}

static void hold_failures(dn_server *self, const dn_bytes *answers)
{
    dn_address address = {self->call.servers, self->call.clients, 0};
    dn_bundle_parse(dn_bytes_cursor(answers), &address, self->answer_headers);
    dunlin_failure *list = dn_bundle_failures(self->answer_headers, address.senders, DUNLIN_SERVER), *rest;
    for (; list; list = rest) {
        rest = list->next;
        list->next = NULL;
        if (self->held_count++ < DN_MOST_HELD)
            self->held = dn_failure_join(self->held, dn_failure_postpone(list));
        else
            dunlin_failure_free(list);
    }
}

/* An alarm may have let a blocked client go, so a send that could wait for it is only posted. */
DN_INLINE void send_to_all_blocked(dn_server *self, dn_bytes *answers)
{
    bool is_short = dn_link_is_short(answers);
    for (int client = 0; client < self->call.clients; client++) {
        if (dn_likely(is_short))
            dn_link_send(&self->link, answers, self->link.first_remote + client);
        else
            dn_link_post(&self->link, answers, self->link.first_remote + client);
    }
    if (dn_unlikely(!is_short))
        dn_link_keep(&self->link, answers);
}

static void post_to_those_with(dn_server *self, unsigned flag, dn_bytes *answers)
{
    for (int client = 0; client < self->call.clients; client++)
        if (self->mail.headers[client].flags & flag)
            dn_link_post(&self->link, answers, self->link.first_remote + client);
    if (self->mail.flags & flag)
        dn_link_keep(&self->link, answers);
}

/* Failures are held if any client missed them, so that all clients meet them at the same later call. */
static void send_answers(dn_server *self, dn_bytes *answers)
{
    bool missed = false;
    for (int client = 0; client < self->call.clients; client++) {
        unsigned flags = self->mail.headers[client].flags;
        self->stopped[client] = flags & DN_STOP;
        missed |= !(flags & (DN_WAITS | DN_STOP));
    }
    if (missed)
        hold_failures(self, answers);
    if (dn_server_all_have(self, DN_BLOCKED))
        send_to_all_blocked(self, answers);
    else
        post_to_those_with(self, DN_WAITS, answers);
}

/* Serves one call, and is false after the last. */
DN_INLINE bool serve_as_hub(dn_server *self)
{
    collect_calls(self);
    uint32_t plain = dn_server_find_plain_call(self);
    if (dn_likely(plain != DN_NO_METHOD)) {
        pass_on_calls(self);
        dn_server_answer_plain_call(self, plain);
        send_to_all_blocked(self, collect_answers(self));
        return true;
    }
    for (dn_mail_parse(&self->mail); self->mail.flags & DN_PLANS; dn_mail_parse(&self->mail)) {
        pass_on_calls(self);
        dn_server_answer_questions(self);
        post_to_those_with(self, DN_PLANS, collect_answers(self));
        replace_questions_by_calls(self);
    }
    dn_server_heed_notices(self);
    if (self->is_given_up || (self->held && self->mail.flags & DN_WAITS))
        mark_skipped(&self->mail, self->call.clients);
    pass_on_calls(self);
    dn_server_answer_call(self);
    send_answers(self, collect_answers(self));
    return !dn_server_all_have(self, DN_STOP);
}

/* The hub may be among those that wait for this server. */
static void send_failure_to_hub(dn_server *self)
{
    dn_link_post(&self->link, &self->draft.header, DN_HUB);
    dn_link_keep(&self->link, &self->draft.header);
    dn_fellows_await(&self->fellows, DN_HUB, DN_TAG_ALL_ANSWERED);
    MPI_Recv(NULL, 0, MPI_BYTE, DN_HUB, DN_TAG_ALL_ANSWERED, self->link.comm, MPI_STATUS_IGNORE);
    dn_fellows_call_off_alarm(&self->fellows);
}

static void answer_any_bundle(dn_server *self)
{
    dn_mail_parse(&self->mail);
    if (self->mail.flags & DN_PLANS) {
        dn_server_answer_questions(self);
        return;
    }
    dn_server_heed_notices(self);
    dn_server_answer_call(self);
}

/* Serves one bundle, and is false after the last. */
static bool serve_through_hub(dn_server *self)
{
    self->mail.bundle.size = 0;
    dn_link_receive(&self->link, DN_HUB, &self->mail.bundle);
    uint32_t plain = dn_server_find_plain_call(self);
    if (dn_likely(plain != DN_NO_METHOD))
        dn_server_answer_plain_call(self, plain);
    else
        answer_any_bundle(self);
    if (dn_unlikely(self->has_failed))
        send_failure_to_hub(self);
    else
        dn_link_send(&self->link, &self->draft.header, DN_HUB);
    return plain != DN_NO_METHOD || !dn_server_all_have(self, DN_STOP);
}

static void serve_until_stop(dn_server *self)
{
    dn_link *link = &self->link;
    const dn_address *address = &link->address;
    self->call = (dunlin_invocation){
        .rank = address->rank, .servers = address->receivers, .clients = address->senders};
    self->notices.link = self->mail.link = self->draft.link = link;
    self->stopped = dn_allocate((size_t)address->senders, sizeof *self->stopped);
    self->answer_headers = dn_allocate((size_t)address->receivers, sizeof *self->answer_headers);
    dn_fellows_open(&self->fellows, link);
    while (address->rank == DN_HUB ? serve_as_hub(self) : serve_through_hub(self))
        if (dn_outbox_is_busy(&link->outbox))
            dn_outbox_tidy(&link->outbox, false);

    dn_notices_await(&self->notices);
    if (self->notices.client_has_left)
        dn_outbox_tidy(&link->outbox, false);
    else
        dn_outbox_wait(&link->outbox, link->outbox.added);
    dn_server_hand_over_arguments(self);
    dunlin_failure_free(self->held);
    dunlin_failure_free(self->refusal);
    dn_bytes_free(&self->answers);
    dn_bytes_free(&self->failed_fellows);
    free(self->answer_headers);
    free(self->stopped);
    dn_draft_free(&self->draft);
    dn_mail_free(&self->mail);
    dn_notices_free(&self->notices);
    dn_fellows_close(&self->fellows);
    dn_link_close(link);
}

dunlin_failure *dunlin_serve(MPI_Comm intercomm, int service_count, const dunlin_service *services)
{
    dn_server self = {0};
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
