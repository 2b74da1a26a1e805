/* server.c: answers the ranks. Dunlin needs only the commands that start with "dunlin_", and abort; the rest
 * of PMI serves programs that are built with other MPI libraries. */
#include "server.h"

#include "agent.h"
#include "boot/pmi.h"
#include "cards.h"
#include "ending.h"
#include "shell.h"
#include "start.h"
#include "survey.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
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

static bool value_is(const char *value, const char *word)
{
    return strcspn(value, " ") == strlen(word) && strncmp(value, word, strlen(word)) == 0;
}

static bool is_command(const char *line, const char *name)
{
    return value_is(dn_pmi_find(line, "cmd"), name);
}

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

static void serve_join(rank *self, const char *line)
{
    rank_join(self, dn_pmi_number(line, "pid"));
}

static void serve_state(rank *self, const char *line)
{
    self->active = dn_pmi_number(line, "active");
}

static void serve_standstill(rank *self, const char *line)
{
    (void)self, (void)line;
    jobs_stand_still();
}

static void serve_abort(rank *self, const char *line)
{
    rank_abort(self, dn_pmi_number(line, "exitcode") & 0xff);
}

static void serve_init(rank *self, const char *line)
{
    bool known = dn_pmi_number(line, "pmi_version") == 1;
    if (known && !self->active)
        rank_join(self, 0);
    rank_tell(self, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=%d", known ? 0 : -1);
}

static void serve_finalize(rank *self, const char *line)
{
    (void)line;
    self->active = false;
    rank_tell(self, "cmd=finalize_ack");
}

static void serve_barrier(rank *self, const char *line)
{
    job *owner = self->job;

    (void)line;
    if (++owner->in_barrier < owner->size)
        return;
    owner->in_barrier = 0;
    for (int i = 0; i < owner->size; i++)
        rank_tell(&owner->ranks[i], "cmd=barrier_out");
}

/* The store holds the lines that put its values. */
static int compare_keys(const void *one, const void *other)
{
    const char *first = dn_pmi_find(one, "key"), *second = dn_pmi_find(other, "key");
    size_t first_length = strcspn(first, " "), second_length = strcspn(second, " ");
    return first_length != second_length ? (int)(first_length - second_length)
                                         : strncmp(first, second, first_length);
}

static void serve_put(rank *self, const char *line)
{
    char *copy = format("%s", line);
    char **stored = tsearch(copy, &self->job->store, compare_keys);

    if (stored && *stored != copy) {
        free(*stored);
        *stored = copy;
    }
    rank_tell(self, "cmd=put_result rc=%d", stored ? 0 : -1);
}

/* Other MPI libraries expect the hosts to be numbered from 0, without gaps. */
static char *describe_places(const job *owner)
{
    int *ordinals = allocate(host_count(), sizeof(int)), *places = allocate(owner->size, sizeof(int));

    for (int i = 0, seen = 0; i < owner->size; i++) {
        int *ordinal = &ordinals[owner->places[i]];
        if (*ordinal == 0)
            *ordinal = ++seen;
        places[i] = *ordinal - 1;
    }
    char *mapping = needed(dn_mapping_describe(owner->size, places));
    free(ordinals);
    free(places);
    return mapping;
}

static void serve_get(rank *self, const char *line)
{
    job *owner = self->job;
    char **stored = tfind(line, &owner->store, compare_keys), *mapping = NULL;

    if (stored)
        rank_tell(self, "cmd=get_result rc=0 value=%s", dn_pmi_find(*stored, "value"));
    else if (value_is(dn_pmi_find(line, "key"), "PMI_process_mapping") &&
             strlen(mapping = describe_places(owner)) <= DN_PMI_MAX_VALUE)
        rank_tell(self, "cmd=get_result rc=0 value=%s", mapping);
    else
        rank_tell(self, "cmd=get_result rc=-1 msg=key_not_found");
    free(mapping);
}

static void serve_query(rank *self, const char *line)
{
    const char *command = dn_pmi_find(line, "cmd");
    const job *owner = self->job;

    if (value_is(command, "get_maxes"))
        rank_tell(self, "cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=%d", DN_PMI_MAX_VALUE);
    else if (value_is(command, "get_appnum"))
        rank_tell(self, "cmd=appnum rc=0 appnum=%d", self->appnum);
    else if (value_is(command, "get_universe_size"))
        rank_tell(self, "cmd=universe_size rc=0 size=%d", options.universe_size ? options.universe_size : -1);
    else if (value_is(command, "get_my_kvsname") && !owner->adopted)
        rank_tell(self, "cmd=my_kvsname rc=0 kvsname=dunlin_%" PRIu64, owner->facts.job);
    else
        fail(STATUS_FAILED, "rank %d made a PMI request that is not served: %s", self->number, line);
}

void server_serve(rank *asker, const char *line)
{
    static const struct {
        const char *name;
        void (*serve)(rank *, const char *line);
    } commands[] = {
        {"dunlin_join", serve_join},
        {"dunlin_state", serve_state},
        {"dunlin_publish", cards_publish},
        {"dunlin_lookup", cards_look_up},
        {"dunlin_standstill", serve_standstill},
        {"dunlin_statement", survey_note_statement},
        {"dunlin_process", survey_note_process},
        {"abort", serve_abort},
        {"init", serve_init},
        {"finalize", serve_finalize},
        {"put", serve_put},
        {"get", serve_get},
        {"barrier_in", serve_barrier},
    };

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (is_command(line, commands[i].name)) {
            commands[i].serve(asker, line);
            return;
        }
    serve_query(asker, line);
}

void server_spawn(rank *asker, const char *order, size_t size)
{
    plan children;
    start_failure failure;

    if (!plan_from_order(&children, order, size, &failure))
        report_start(asker, &failure);
    else if (is_ending())
        rank_tell(asker, "rc=1 msg=the job is ending");
    else
        start_job(&children, asker);
    plan_free(&children);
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
    if (claimed->holder > 0 && kill(claimed->holder, 0) == 0) {
        answer(self, "held=1");
        return;
    }
    const job_round *round = job_round_at(owner, claimed->rounds);
    if (!round) {
        answer(self, "rc=1 msg=cannot make shared memory: %s", strerror(errno));
        return;
    }
    dn_pmi_send(self->socket.descriptor, &(dn_parcel){3, {round->memory, round->roster, owner->lifeline[0]}},
                "held=0");
    connection_close(claimed->connection);
    claimed->connection = self;
    self->rank = claimed;
    rank_join(claimed, dn_socket_peer(self->socket.descriptor));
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

    if (asker && is_command(line, "abort"))
        rank_hear_out(asker);
    if (!asker)
        serve_claim(self, line);
    else if (is_command(line, "dunlin_spawn"))
        serve_order(self);
    else if (is_agent() && !is_command(line, "dunlin_join"))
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
