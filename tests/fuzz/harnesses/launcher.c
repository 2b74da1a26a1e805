#include "launcher.h"

#include "handlers/from_ranks.h"
#include "jobs/failure.h"
#include "jobs/subjob.h"
#include "output/sink.h"
#include "placement/placement.h"
#include "ranks/start.h"
#include "ranks/verdict.h"
#include "support/state.h"
#include "tunnels/shell.h"

#include "hosts/hosts.c" /* NOLINT(bugprone-suspicious-include): mpiexec itself never empties the table */

/* Ranges that reach the real limit on a list's length would take most of a fuzzer's time. */
#define MAX_RANKS 512
#include "hosts/host_list.c" /* NOLINT(bugprone-suspicious-include) */

#include <poll.h>
#include <sys/ioctl.h>

bool has_failed;

/* ---- In place of failure.c ---- */

void fail(int status, const char *pattern, ...)
{
    (void)status, (void)pattern;
    has_failed = launcher.is_ending = true;
}

bool may_have_killed_by(int signal)
{
    (void)signal;
    return false;
}

/* ---- In place of shell.c ---- */

struct shell {
    tunnel *tunnel;
    tunnel_listener listener;
};

enum { MOST_SHELLS = 8 };
static shell shells[MOST_SHELLS];
static int shell_count;

static void greet(void *subject)
{
    (void)subject;
}

static void receive(void *subject, frame head, const char *payload, size_t size)
{
    const shell *self = subject;
    self->listener.received(self->listener.subject, head, payload, size);
}

static void lose(void *subject, const char *reason)
{
    shell *self = subject;

    tunnel_close(self->tunnel);
    self->tunnel = NULL;
    self->listener.lost(self->listener.subject, reason);
}

shell *shell_open(strings words, const char *secret, tunnel_listener listener)
{
    REQUIRE(shell_count < MOST_SHELLS && !secret);
    shell *self = &shells[shell_count++];
    *self = (shell){tunnel_create((tunnel_listener){greet, receive, lose, self}), listener};
    strings_free(&words);
    return self;
}

void starter_run(strings words, const char *secret, void (*failed)(const char *reason))
{
    (void)words, (void)secret, (void)failed;
    REQUIRE(false);
}

tunnel *shell_tunnel(const shell *self)
{
    return self->tunnel;
}

void shell_give_up(shell *self, const char *reason)
{
    lose(self, reason);
}

void shells_stop_starting(void)
{
}

/* ---- In place of start.c ---- */

void start_subjob(const job_spec *spec, int key, int rank_here)
{
    (void)spec, (void)key, (void)rank_here;
}

/* It only places the processes. */
void start_job(job_spec *spec, rank *spawner)
{
    enum { QUICKLY_PLACED = 256 };
    start_failure failure;
    if (spec_size(spec) <= QUICKLY_PLACED && !placement_choose(spec, spawner->host, &failure))
        report_start(spawner, &failure);
}

/* ---- For the harnesses ---- */

static void fail_to_serve(int reason)
{
    fail(STATUS_FAILED, "%s", strerror(reason));
}

job *launcher_make_job(const char *list)
{
    enum { ANY_PID = 1 << 30 };
    start_failure failure;
    job_spec made = {.facts.job = 1};

    sinks_prepare(fail_to_serve);
    pmi_sockets_prepare((pmi_listener){serve_socket_line, serve_socket_end, fail_to_serve});
    REQUIRE(host_list_add(&made.hosts, list, &failure));
    made.facts.size = spec_add_program(&made)->processes = made.hosts.count;
    REQUIRE(placement_choose(&made, this_host(), &failure));

    job *self = job_create(&made, 1, 0);
    for (int i = 0; i < self->count; i++)
        if (!rank_is_remote(&self->ranks[i]))
            rank_mark_started(&self->ranks[i], ANY_PID);
    subjobs_start(self, &made);
    while (self->hosts_awaited > 0 && shell_count == 0)
        events_step();
    for (int i = 0; i < shell_count; i++)
        receive(&shells[i], (frame){.kind = FRAME_REACHED}, "", 0);
    job_host_started(self, NULL);
    spec_free(&made);
    return self;
}

tunnel *launcher_first_tunnel(void)
{
    return shells[0].tunnel;
}

static bool is_being_read(int pipe)
{
    struct pollfd end = {.fd = pipe};
    return poll(&end, 1, 0) == 0;
}

void launcher_feed(int pipe, input bytes)
{
    if (!is_being_read(pipe))
        return;
    REQUIRE(write(pipe, bytes.data, bytes.size) == (ssize_t)bytes.size);
    for (int unread; is_being_read(pipe) && ioctl(pipe, FIONREAD, &unread) == 0 && unread > 0;)
        events_step();
}

void launcher_hang_up(int pipe)
{
    bool is_watched = is_being_read(pipe);
    close(pipe);
    if (is_watched)
        events_step();
}

static void forget_host(host *self)
{
    REQUIRE(self->busy == 0);
    free(self->name);
    free(self->listed_name);
    free(self);
}

void launcher_reset(void)
{
    for (; shell_count > 0; shell_count--)
        if (shells[shell_count - 1].tunnel)
            lose(&shells[shell_count - 1], "the input is over");
    for (int number = 0; jobs.first; number++) {
        rank *each = job_rank(job_at(jobs.first), number);
        REQUIRE(each);
        if (!rank_is_remote(each)) {
            REQUIRE(each->pid > 0);
            rank_ended(each, 0);
        }
    }
    while (count > 0)
        forget_host(hosts[--count]);
    dn_map_clear(&by_name);
    has_failed = launcher.is_ending = false;
}
