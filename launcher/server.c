/* server.c: answers the ranks. Dunlin needs only the commands that start with "dunlin_", and abort; the rest
 * of PMI serves programs that are built with other MPI libraries. */
#include "server.h"

#include "boot/pmi.h"
#include "ending.h"
#include "start.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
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

static void serve_join(connection *self, const char *line)
{
    rank_join(self->rank, dn_pmi_number(line, "pid"));
}

static void serve_state(connection *self, const char *line)
{
    self->rank->active = dn_pmi_number(line, "active");
}

static void serve_quiet(connection *self, const char *line)
{
    enum { MILLISECOND = 1000 * 1000 };
    rank_was_quiet(self->rank,
                   (quiet_spell){dn_pmi_number(line, "from") / MILLISECOND,
                                 dn_pmi_number(line, "to") / MILLISECOND, dn_pmi_number(line, "helpless")});
}

static void serve_abort(connection *self, const char *line)
{
    rank_abort(self->rank, dn_pmi_number(line, "exitcode") & 0xff);
}

static void serve_claim(connection *self, const char *line)
{
    job *owner = job_find(dn_pmi_number(line, "job"));
    long long number = dn_pmi_number(line, "rank");

    if (!owner || number < 0 || number >= owner->size) {
        answer(self, "rc=1 msg=the job has ended");
        return;
    }
    rank *claimed = &owner->ranks[number];
    connection_drain(claimed->connection);
    if (claimed->holder > 0 && kill(claimed->holder, 0) == 0) {
        answer(self, "job=0");
        return;
    }
    const job_round *round = job_round_at(owner, claimed->rounds);
    if (!round) {
        answer(self, "rc=1 msg=cannot make shared memory: %s", strerror(errno));
        return;
    }
    dn_pmi_send(self->socket.descriptor, &(dn_parcel){2, {round->memory, owner->lifeline[0]}}, "job=%" PRIu64,
                round->id);
    connection_close(claimed->connection);
    claimed->connection = self;
    self->rank = claimed;
    rank_join(claimed, dn_socket_peer(self->socket.descriptor));
}

static void serve_spawn(connection *self, const char *line)
{
    plan order = {0};
    start_failure failure = {.reason = "the launcher could not read the order"};

    (void)line;
    if (is_ending())
        answer(self, "rc=1 msg=the job is ending");
    else if (self->line.parcel.count == 1 && plan_from_order(&order, self->line.parcel.descriptors[0]) &&
             start_job(&order, &failure))
        answer(self, "rc=0");
    else
        answer(self, "rc=1 msg=%s", failure.reason);
    plan_free(&order);
    dn_parcel_close(&self->line.parcel);
}

static void serve_init(connection *self, const char *line)
{
    bool known = dn_pmi_number(line, "pmi_version") == 1;
    if (known && !self->rank->active)
        rank_join(self->rank, 0);
    answer(self, "cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=%d", known ? 0 : -1);
}

static void serve_finalize(connection *self, const char *line)
{
    (void)line;
    self->rank->active = false;
    answer(self, "cmd=finalize_ack");
}

static void serve_barrier(connection *self, const char *line)
{
    job *owner = self->rank->job;

    (void)line;
    if (++owner->in_barrier < owner->size)
        return;
    owner->in_barrier = 0;
    for (int i = 0; i < owner->size; i++)
        if (owner->ranks[i].connection)
            answer(owner->ranks[i].connection, "cmd=barrier_out");
}

/* The store holds the lines that put its values. */
static int compare_keys(const void *one, const void *other)
{
    const char *first = dn_pmi_find(one, "key"), *second = dn_pmi_find(other, "key");
    size_t first_length = strcspn(first, " "), second_length = strcspn(second, " ");
    return first_length != second_length ? (int)(first_length - second_length)
                                         : strncmp(first, second, first_length);
}

static void serve_put(connection *self, const char *line)
{
    char *copy = format("%s", line);
    char **stored = tsearch(copy, &self->rank->job->store, compare_keys);

    if (stored && *stored != copy) {
        free(*stored);
        *stored = copy;
    }
    answer(self, "cmd=put_result rc=%d", stored ? 0 : -1);
}

static void serve_get(connection *self, const char *line)
{
    job *owner = self->rank->job;
    char **stored = tfind(line, &owner->store, compare_keys);

    if (stored)
        answer(self, "cmd=get_result rc=0 value=%s", dn_pmi_find(*stored, "value"));
    else if (value_is(dn_pmi_find(line, "key"), "PMI_process_mapping"))
        answer(self, "cmd=get_result rc=0 value=(vector,(0,1,%d))", owner->size);
    else
        answer(self, "cmd=get_result rc=-1 msg=key_not_found");
}

static void serve_query(connection *self, const char *line)
{
    const char *command = dn_pmi_find(line, "cmd");
    const job *owner = self->rank->job;

    if (value_is(command, "get_maxes"))
        answer(self, "cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=%d", DN_PMI_MAX_VALUE);
    else if (value_is(command, "get_appnum"))
        answer(self, "cmd=appnum rc=0 appnum=%d", self->rank->appnum);
    else if (value_is(command, "get_universe_size"))
        answer(self, "cmd=universe_size rc=0 size=%d", options.universe_size ? options.universe_size : -1);
    else if (value_is(command, "get_my_kvsname") && !owner->adopted)
        answer(self, "cmd=my_kvsname rc=0 kvsname=dunlin_%" PRIu64, owner->rounds[0].id);
    else
        fail(STATUS_FAILED, "rank %d made a PMI request that is not served: %s", self->rank->number, line);
}

static void serve_line(connection *self, const char *line)
{
    static const struct {
        const char *name;
        void (*serve)(connection *, const char *line);
    } commands[] = {
        {"dunlin_join", serve_join},
        {"dunlin_state", serve_state},
        {"dunlin_spawn", serve_spawn},
        {"dunlin_quiet", serve_quiet},
        {"abort", serve_abort},
        {"init", serve_init},
        {"finalize", serve_finalize},
        {"put", serve_put},
        {"get", serve_get},
        {"barrier_in", serve_barrier},
    };
    const char *command = dn_pmi_find(line, "cmd");

    if (!self->rank) {
        serve_claim(self, line);
        return;
    }
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (value_is(command, commands[i].name)) {
            commands[i].serve(self, line);
            return;
        }
    serve_query(self, line);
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
