/* jobs/pmi_socket.c: reads lines from the ranks, and sends them lines. */
#include "jobs/pmi_socket.h"

#include "support/allocate.h"
#include "tunnels/tree.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>

static pmi_listener listener;

void pmi_sockets_prepare(pmi_listener chosen)
{
    listener = chosen;
}

void rank_tell(rank *self, const char *pattern, ...)
{
    dn_pmi_line line;
    va_list values;

    va_start(values, pattern);
    vsnprintf(line.text, sizeof line.text, pattern, values);
    va_end(values);
    if (rank_is_remote(self))
        tree_send((frame){FRAME_LINE, self->job->key, self->number, .host = self->host->number}, line.text,
                  strlen(line.text));
    else if (self->socket)
        pmi_socket_answer(self->socket, "%s", line.text);
}

void rank_question(const rank *self)
{
    if (self->socket)
        send(self->socket->watch.descriptor, "\n", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* False at the end of the input, and after a line that is too long. */
static bool serve_arrivals(pmi_socket *self)
{
    char *text = self->line.text;
    ssize_t size;

    while ((size = dn_socket_read(self->watch.descriptor, text + self->length,
                                  sizeof self->line.text - self->length, MSG_DONTWAIT, &self->line.parcel)) >
           0) {
        self->length += size;
        for (char *newline; (newline = memchr(text, '\n', self->length));) {
            *newline = '\0';
            listener.received(self, text);
            self->length -= newline + 1 - text;
            memmove(text, newline + 1, self->length);
        }
        if (self->length == sizeof self->line.text)
            return false;
    }
    return size < 0 && errno == EAGAIN;
}

void pmi_socket_drain(pmi_socket *self)
{
    if (self && !serve_arrivals(self))
        pmi_socket_close(self);
}

static void serve(void *subject)
{
    pmi_socket *self = subject;

    if (serve_arrivals(self))
        return;
    rank *owner = self->rank;
    pmi_socket_close(self);
    if (owner)
        listener.ended(owner);
}

void pmi_socket_open(int descriptor, rank *owner)
{
    pmi_socket *self = allocate(1, sizeof *self);
    self->rank = owner;
    if (owner)
        owner->socket = self;
    watch_start(&self->watch, descriptor, EPOLLIN, (callback){serve, self});
}

void pmi_socket_close(pmi_socket *self)
{
    if (!self)
        return;
    if (self->rank)
        self->rank->socket = NULL;
    watch_close(&self->watch);
    dn_parcel_close(&self->line.parcel);
    free(self);
}

static void accept_caller(void *subject)
{
    watch *callers = subject;
    int caller = dn_socket_accept(callers->descriptor);

    if (caller >= 0) {
        pmi_socket_open(caller, NULL);
    } else if (errno != EAGAIN && errno != EACCES) {
        listener.failed(errno);
        watch_close(callers);
    }
}

/* Where a sandbox forbids listening, ranks that keep their descriptors still start. */
uint64_t pmi_listener_address(void)
{
    static uint64_t address;
    static watch callers;

    if (address == 0) {
        int descriptor = dn_socket_listen(&address);
        if (descriptor >= 0)
            watch_start(&callers, descriptor, EPOLLIN, (callback){accept_caller, &callers});
    }
    return address;
}
