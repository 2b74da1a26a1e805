/* The calling side. A proxy is one method, with the message of its latest call. */
#include "message.h"

#include <stdlib.h>

typedef struct remote_proxy {
    remote_message message; /* first, since Fortran has one handle for both */
    dunlin_proxy *proxy;    /* NULL unless it is bound */
    dunlin_pending *pending;
    dunlin_received *received;
    dunlin_failure *misfit; /* of a target */
    struct remote_proxy *next;
} remote_proxy;

typedef struct {
    dunlin_client *client;
    remote_proxy *proxies;
} remote_client;

dunlin_failure *remote_connect(int intercomm, remote_client **self)
{
    dunlin_client *client;
    dunlin_failure *failure = dunlin_connect(MPI_Comm_fromint(intercomm), &client);
    *self = failure ? NULL : memcpy(dn_allocate(1, sizeof **self), &(remote_client){client}, sizeof **self);
    return failure;
}

dunlin_failure *remote_set_time_limit(remote_client *self, double seconds)
{
    return dunlin_set_time_limit(self->client, seconds);
}

static void *allocate(void *context, dunlin_received *received, int sender, MPI_Count count)
{
    (void)sender;
    remote_incoming *in = context;
    remote_proxy *self = in->owner;
    int index = (int)(in - self->message.incoming);
    const dn_schema *element = self->message.taken->schemas[index];
    dunlin_failure *misfit =
        in->target.rank > 0 ? remote_check_part(&in->target, element, received->part) : NULL;

    self->misfit = dn_failure_join(self->misfit, remote_failure_in("into", index + 1, misfit));
    in->went_to_target = in->target.rank > 0 && !misfit;
    received->steps = in->went_to_target ? in->steps : NULL;
    in->data = in->went_to_target ? (void *)in->target.base
                                  : dn_bytes_reserve(&in->memory, (size_t)count * element->size);
    return in->data;
}

static void unbind(remote_proxy *self)
{
    if (self->pending)
        dunlin_failure_free(dunlin_wait(self->pending, NULL));
    for (int i = 0; i < self->message.taken->count; i++)
        dunlin_received_free(&self->received[i]);
    free(self->received);
    dunlin_failure_free(self->misfit);
    remote_message_free(&self->message);
    *self = (remote_proxy){0};
}

/* A proxy outlasts its client, empty, so that using it then is an error and no crash. Binding reuses it. */
dunlin_failure *remote_bind(remote_client *client, const char *signature, remote_proxy **proxy)
{
    if (!*proxy || (*proxy)->proxy)
        *proxy = dn_allocate(1, sizeof **proxy);
    remote_proxy *self = *proxy;
    remote_message *message = &self->message;
    dunlin_failure *failure = remote_message_new(message, signature, DUNLIN_CLIENT);
    self->received = dn_allocate((size_t)message->taken->count, sizeof *self->received);
    for (int i = 0; i < message->taken->count; i++) {
        dunlin_parameter *result = &message->taken->declared[i];
        result->allocate = result->kind == DUNLIN_ARRAY ? allocate : NULL;
        result->context = &message->incoming[i];
        message->incoming[i].owner = self;
    }
    dunlin_method method = remote_signature_method(&message->signature);
    if (!failure)
        failure = dunlin_bind(client->client, &(dunlin_service){message->signature.service, 1, &method},
                              &self->proxy);
    if (failure) {
        unbind(self);
        return failure;
    }
    self->next = client->proxies;
    client->proxies = self;
    return NULL;
}

dunlin_failure *remote_stop(remote_client *self)
{
    dunlin_failure *failure = dunlin_stop(self->client);
    for (remote_proxy *proxy = self->proxies, *next; proxy; proxy = next) {
        next = proxy->next;
        unbind(proxy);
    }
    free(self);
    return failure;
}

dunlin_failure *remote_want(remote_proxy *self, int index, const dunlin_part *form)
{
    const dunlin_part *part = NULL;
    dunlin_failure *fault = form ? remote_part_new(form, &part) : NULL;
    if (!fault)
        fault = dunlin_want(self->proxy, 0, index - 1, part);
    dunlin_part_free(part);
    return remote_failure_in("want", index, fault);
}

static dunlin_failure *aim(remote_message *message, int index, const remote_variable *target)
{
    if (index < 1 || index > message->taken->count ||
        message->taken->declared[index - 1].kind != DUNLIN_ARRAY)
        return dn_failure(DUNLIN_MISUSE, "that result is no distributed array");
    remote_incoming *in = &message->incoming[index - 1];
    dunlin_failure *failure = remote_check_target(target);
    if (failure)
        return failure;
    if (target->rank == 0 || !remote_variable_is(target, message->taken->schemas[index - 1]))
        return remote_wrong_type(target, message->taken->schemas[index - 1]);
    if (!remote_variable_steps(target, in->steps))
        return dn_failure(DUNLIN_MISUSE, "the variable's elements are not whole elements apart");
    in->target = *target;
    return NULL;
}

dunlin_failure *remote_into(remote_proxy *self, int index, const remote_variable *target)
{
    return remote_failure_in("into", index, aim(&self->message, index, target));
}

static dunlin_failure *end_call(remote_proxy *self, dunlin_failure *failure)
{
    remote_message *message = &self->message;
    for (int i = 0; i < message->taken->count; i++)
        message->incoming[i].target.rank = 0;
    if (self->misfit)
        failure = dn_failure_join(failure, self->misfit);
    self->misfit = NULL;
    remote_message_arrive(message, failure ? NULL : self->received);
    return failure;
}

static dunlin_failure *check_idle(const remote_proxy *self)
{
    if (self->pending)
        return dn_failure(DUNLIN_MISUSE, "the proxy's last call has not been waited for");
    /* With arguments, the fault goes in their place. */
    if (self->message.fault && self->message.sent->count == 0)
        return dn_failure(DUNLIN_MISUSE, "%s", self->message.fault->message);
    return NULL;
}

dunlin_failure *remote_invoke(remote_proxy *self)
{
    dunlin_failure *failure = check_idle(self);
    if (!failure)
        failure = end_call(
            self, dunlin_call(self->proxy, 0, remote_message_values(&self->message), self->received));
    remote_message_clear(&self->message);
    return failure;
}

/* The program has promised to leave a lent variable alone, and needs no word of when it is free. */
static void release(void *owner)
{
    (void)owner;
}

dunlin_failure *remote_start(remote_proxy *self)
{
    remote_message *message = &self->message;
    dunlin_failure *failure = check_idle(self);
    if (!failure) {
        const dunlin_value *values = remote_message_values(message);
        for (int i = 0; i < message->sent->count; i++)
            if (message->outgoing[i].is_lent)
                message->values[i] = dunlin_lent(values[i], release, NULL);
        self->pending = dunlin_start(self->proxy, 0, values);
        message->received = NULL;
    }
    remote_message_clear(message);
    return failure;
}

bool remote_test(remote_proxy *self, double seconds)
{
    return !self->pending || dunlin_test_for(self->pending, seconds);
}

void remote_cancel(remote_proxy *self)
{
    if (self->pending)
        dunlin_cancel(self->pending);
}

dunlin_failure *remote_wait(remote_proxy *self)
{
    dunlin_pending *pending = self->pending;
    if (!pending)
        return dn_failure(DUNLIN_MISUSE, "the proxy has no call that was started");
    self->pending = NULL;
    return end_call(self, dunlin_wait(pending, self->received));
}

/* A Fortran handle may be null, or name a proxy whose client has stopped. */
bool remote_is_open(const remote_message *message)
{
    return message && message->sent;
}
