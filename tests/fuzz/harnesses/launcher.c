#include "launcher.h"

#include "ending.h"
#include "placement.h"
#include "remote.h"
#include "server.h"
#include "shell.h"
#include "start.h"

/* Ranges that reach the real limit on a list's length would take most of a fuzzer's time. */
#define MAX_RANKS 512
#include "hosts.c" /* NOLINT(bugprone-suspicious-include): mpiexec itself never empties the table */

#include <poll.h>
#include <sys/ioctl.h>

bool has_failed;

/* ---- In place of ending.c ---- */

void ending_prepare(void)
{
}

void fail(int status, const char *pattern, ...)
{
    (void)status, (void)pattern;
    has_failed = true;
}

void note_status(int status)
{
    (void)status;
}

bool is_ending(void)
{
    return has_failed;
}

bool may_have_killed_by(int signal)
{
    (void)signal;
    return false;
}

bool is_interrupted(void)
{
    return false;
}

int stop_signals(void)
{
    return -1;
}

/* ---- In place of shell.c ---- */

void shell_open(host *target)
{
    (void)target;
}

void shell_send(host *target, frame head, const void *payload, size_t size)
{
    (void)target, (void)head, (void)payload, (void)size;
}

void shells_stop_starting(void)
{
}

bool shells_child_ended(pid_t child)
{
    (void)child;
    return false;
}

/* ---- In place of start.c ---- */

void start_prepare(void)
{
}

void start_part_of_job(const plan *plan, int key, int rank_here)
{
    (void)plan, (void)key, (void)rank_here;
}

void report_start(rank *spawner, const start_failure *failure)
{
    (void)spawner;
    has_failed |= failure != NULL;
}

/* It only places the processes. */
void start_job(plan *plan, rank *spawner)
{
    enum { QUICKLY_PLACED = 256 };
    start_failure failure;
    if (plan_size(plan) <= QUICKLY_PLACED && !placement_choose(plan, spawner->host, &failure))
        report_start(spawner, &failure);
}

/* ---- For the harnesses ---- */

job *launcher_make_job(const char *list)
{
    enum { ANY_PID = 1 << 30 };
    start_failure failure;
    plan made = {.facts.job = 1};
    REQUIRE(host_list_add(&made.hosts, list, &failure));
    made.facts.size = plan_add_program(&made)->processes = made.hosts.count;
    REQUIRE(placement_choose(&made, this_host(), &failure));

    job *self = job_create(&made, 1, 0);
    for (int i = 0; i < self->count; i++)
        if (!rank_is_remote(&self->ranks[i]))
            rank_started(&self->ranks[i], ANY_PID);
    remote_start(self, &made);
    job_part_started(self, NULL);
    plan_free(&made);
    return self;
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

static void forget_host(void *subject)
{
    host *self = subject;
    REQUIRE(self->busy == 0);
    free(self->name);
    free(self);
}

void launcher_reset(void)
{
    for (int number = 0; jobs_newest(); number++) {
        rank *each = job_rank(jobs_newest(), number);
        REQUIRE(each);
        if (!rank_is_remote(each)) {
            REQUIRE(each->pid > 0);
            rank_ended(each, 0);
        }
    }
    tdestroy(by_name, forget_host);
    if (count > 0)
        forget_host(hosts[0]);
    by_name = NULL;
    count = 0;
    has_failed = false;
}
