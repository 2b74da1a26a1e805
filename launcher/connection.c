/* connection.c: the sockets over which ranks send their lines, and claiming a rank with a new one. */
#include "agent.h"
#include "boot/pmi.h"
#include "ending.h"
#include "lineage.h"
#include "server.h"
#include "shell.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

struct connection {
    watch socket;
    rank *rank;
    size_t length; /* of what has arrived in `line` */
    dn_pmi_line line;
};

#define answer(self, ...) dn_pmi_send((self)->socket.descriptor, NULL, __VA_ARGS__)

void rank_tell(rank *self, const char *pattern, ...)
{
    dn_pmi_line line;
    va_list values;

    va_start(values, pattern);
    vsnprintf(line.text, sizeof line.text, pattern, values);
    va_end(values);
    if (rank_is_remote(self))
        shell_send(self->host, (frame){FRAME_LINE, self->job->key, self->number, 0}, line.text,
                   strlen(line.text));
    else if (self->connection)
        answer(self->connection, "%s", line.text);
}

void rank_question(const rank *self)
{
    if (self->connection)
        send(self->connection->socket.descriptor, "\n", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* A child of the rank's program gets here if it was given a copy of the first environment. Running alone is
 * right for that, and for any program in a job of one rank. */
static void answer_latecomer(connection *self, pid_t caller, rank *held)
{
    if (held->job->size == 1 || descends_from(caller, held->holder)) {
        answer(self, "held=1");
        return;
    }
    answer(self, "rc=1 msg=another MPI program, process %d, is running as that rank", held->holder);
    rank_report_rival(held);
}

static void serve_claim(connection *self, const char *line)
{
    job *owner = job_find(dn_pmi_number(line, "job"));
    rank *claimed = owner ? job_rank(owner, dn_pmi_number(line, "rank")) : NULL;

    if (!claimed || rank_is_remote(claimed)) {
        answer(self, "rc=1 msg=the job has ended");
        return;
    }
    connection_drain(claimed->connection);
    pid_t caller = dn_socket_peer(self->socket.descriptor);
    if (caller != claimed->holder && is_our_descendant(claimed->holder)) {
        answer_latecomer(self, caller, claimed);
        return;
    }
    const job_round *round = job_round_at(owner, claimed->rounds);
    if (!round) {
        answer(self, "rc=1 msg=cannot make shared memory: %s", strerror(errno));
        return;
    }
    dn_pmi_send(self->socket.descriptor,
                &(dn_parcel){3, {round->memory, round->node_map, owner->lifeline[0]}}, "held=0");
    connection_close(claimed->connection);
    claimed->connection = self;
    self->rank = claimed;
    rank_join(claimed, caller);
}

static void serve_order(connection *self)
{
    dn_parcel *parcel = &self->line.parcel;
    off_t size = parcel->count == 1 ? lseek(parcel->descriptors[0], 0, SEEK_END) : 0;
    char *order = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, parcel->descriptors[0], 0) : MAP_FAILED;

    dn_parcel_close(parcel);
    if (order == MAP_FAILED) {
        answer(self, "rc=1 msg=the launcher could not read the order");
        return;
    }
    if (is_agent())
        agent_send((frame){FRAME_SPAWN, self->rank->job->key, self->rank->number, 0}, order, size);
    else
        server_spawn(self->rank, order, size);
    munmap(order, size);
}

/* An agent serves only what concerns descriptors. */
static void serve_line(connection *self, const char *line)
{
    rank *asker = self->rank;

    if (asker && dn_pmi_has(line, "cmd", "abort"))
        rank_hear_out(asker);
    if (!asker)
        serve_claim(self, line);
    else if (dn_pmi_has(line, "cmd", "dunlin_spawn"))
        serve_order(self);
    else if (is_agent() && !dn_pmi_has(line, "cmd", "dunlin_join"))
        agent_send_text((frame){FRAME_LINE, asker->job->key, asker->number, 0}, line);
    else
        server_serve(asker, line);
}

/* False at the end of the connection, and after a line that is too long. */
static bool serve_arrivals(connection *self)
{
    char *text = self->line.text;
    ssize_t size;

    while ((size = dn_socket_read(self->socket.descriptor, text + self->length,
                                  sizeof self->line.text - self->length, MSG_DONTWAIT, &self->line.parcel)) >
           0) {
        self->length += size;
        for (char *newline; (newline = memchr(text, '\n', self->length));) {
            *newline = '\0';
            serve_line(self, text);
            self->length -= newline + 1 - text;
            memmove(text, newline + 1, self->length);
        }
        if (self->length == sizeof self->line.text)
            return false;
    }
    return size < 0 && errno == EAGAIN;
}

void connection_drain(connection *self)
{
    if (self && !serve_arrivals(self))
        connection_close(self);
}

static void serve(void *subject)
{
    connection *self = subject;

    if (serve_arrivals(self))
        return;
    rank *owner = self->rank;
    connection_close(self);
    if (owner && owner->job->adopted)
        rank_ended(owner, 0);
}

void connection_open(int descriptor, rank *owner)
{
    connection *self = allocate(1, sizeof *self);
    self->rank = owner;
    if (owner)
        owner->connection = self;
    watch_start(&self->socket, descriptor, EPOLLIN, (callback){serve, self});
}

void connection_close(connection *self)
{
    if (!self)
        return;
    if (self->rank)
        self->rank->connection = NULL;
    watch_close(&self->socket);
    dn_parcel_close(&self->line.parcel);
    free(self);
}

static void accept_caller(void *subject)
{
    watch *listener = subject;
    int caller = dn_socket_accept(listener->descriptor);

    if (caller >= 0) {
        connection_open(caller, NULL);
    } else if (errno != EAGAIN && errno != EACCES) {
        fail(STATUS_FAILED, "cannot accept a rank's connection: %s", strerror(errno));
        watch_close(listener);
    }
}

/* Where a sandbox forbids listening, ranks that keep their descriptors still start. */
uint64_t server_address(void)
{
    static uint64_t address;
    static watch listener;

    if (address == 0) {
        int descriptor = dn_socket_listen(&address);
        if (descriptor >= 0)
            watch_start(&listener, descriptor, EPOLLIN, (callback){accept_caller, &listener});
    }
    return address;
}
