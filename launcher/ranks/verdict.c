/* ranks/verdict.c: what it means for a job when its ranks start, join, abort or end. */
#include "ranks/verdict.h"

#include "jobs/failure.h"
#include "jobs/gathering.h"
#include "jobs/net_addresses.h"
#include "jobs/pmi_socket.h"
#include "jobs/teardown.h"
#include "output/sink.h"
#include "support/state.h"
#include "tunnels/upstream.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The name of a rank that has finalized and then exited with a failure, or nothing. */
static char late_failure[320];

static const char *name_of(const rank *self)
{
    static char name[sizeof late_failure];
    bool several = host_count() > 1;

    if (self->job->adopted)
        return "the process that spawned";
    snprintf(name, sizeof name, "rank %d%s%s%s", self->number, self->job->spawned ? " of a spawned job" : "",
             several ? " on host " : "", several ? self->host->name : "");
    return name;
}

/* The job itself or its nearest ancestor, if one has disconnected from its parents; or NULL. */
static const job *find_disconnected(const job *self)
{
    while (self && !self->disconnected)
        self = self->parent;
    return self;
}

/* A failure spreads to all that a job has spawned, and to its parents unless it has disconnected from them.
 */
__attribute__((format(printf, 3, 4))) static void fail_job(job *self, int status, const char *pattern, ...)
{
    const job *topmost = find_disconnected(self);
    char message[1024];
    va_list values;
    va_start(values, pattern);
    vsnprintf(message, sizeof message, pattern, values);
    va_end(values);

    if (self->abandoned)
        return;
    if (!topmost || launcher.is_ending) {
        fail(status, "%s", message);
        return;
    }
    note_status(status);
    say("%s", message);
    job_end_with_descendants(topmost);
}

/* A rank that has ended can no longer join a world that other ranks have joined, nor meet the parents that
 * spawned it. Those would wait for ever. */
static void check_for_dropout(job *self)
{
    const rank *dropout = self->dropout;
    if (!dropout)
        return;
    bool awaited = self->spawned && dropout->worlds_joined == 0;
    for (int i = 0; dropout->worlds_joined < self->world_count && i < self->size; i++)
        awaited |= self->ranks[i].worlds_joined > dropout->worlds_joined;
    if (awaited)
        fail_job(self, STATUS_FAILED, "%s exited without calling MPI_Init, which other processes did call",
                 name_of(dropout));
}

/* All of this host's ranks have the world's memory, and have left the world before it. */
static void note_full_world(job *self, job_world *world)
{
    job_world_close(world);
    if (world > self->worlds)
        net_addresses_free(world - 1, self->size);
}

/* A second join may show that the first program has died, and then the others will never follow. */
static void report_join(const rank *self)
{
    gathering_add((frame){FRAME_JOINED, self->job->key}, &self->number, sizeof self->number);
    if (self->worlds_joined > 1)
        gathering_hurry(self->job->key);
}

void rank_join(rank *self, pid_t holder)
{
    job_world *world = job_world_at(self->job, self->worlds_joined);

    if (self->active || !world)
        fail_job(self->job, STATUS_FAILED, "a program of %s ended without calling MPI_Finalize",
                 name_of(self));
    if (!world)
        return;
    self->worlds_joined++;
    self->holder = holder;
    self->active = !is_agent();
    if (!rank_is_remote(self) && ++world->members == self->job->local_size)
        note_full_world(self->job, world);
    if (is_agent())
        report_join(self);
    else if (!self->job->abandoned)
        check_for_dropout(self->job);
}

void jobs_stand_still(void)
{
    if (*late_failure)
        fail(STATUS_FAILED, "%s has finalized and exited with a failure, and all the others wait",
             late_failure);
}

void rank_abort(rank *self, int status)
{
    fail_job(self->job, status, "%s aborted the job with status %d", name_of(self), status);
}

/* The ranks could not agree on which of the two programs came first, so the whole job ends. */
void rank_report_rival(rank *self)
{
    fail_job(self->job, STATUS_FAILED,
             "%s runs two MPI programs at once; run them in turn, or each under an mpiexec of its own",
             name_of(self));
}

/* It has finalized, so the others may be able to finish. */
static void note_late_failure(const rank *self, int status)
{
    note_status(status);
    self->job->failed = true;
    if (!find_disconnected(self->job))
        snprintf(late_failure, sizeof late_failure, "%s", name_of(self));
}

/* A dying process closes its sockets before its parent hears of it, so a peer that notices may be the
 * first to fail. The first rank that a signal kills is named even then, since it may be the cause. */
static void note_killing(const rank *self, int signal)
{
    static bool has_named_one;
    char *story = format("%s was killed by signal %d (%s)", name_of(self), signal, strsignal(signal));

    if (!may_have_killed_by(signal)) {
        if (launcher.is_ending && !has_named_one)
            say("%s", story);
        has_named_one = true;
    }
    fail_job(self->job, STATUS_SIGNAL + signal, "%s", story);
    free(story);
}

static void rank_judge(rank *self, int how)
{
    int status = WIFSIGNALED(how) ? STATUS_SIGNAL + WTERMSIG(how) : WEXITSTATUS(how);

    if (status != 0 || self->active)
        rank_drain_output(self);
    if (WIFSIGNALED(how) && WTERMSIG(how) == SIGPIPE &&
        (sink_is_broken(STDOUT_FILENO) || sink_is_broken(STDERR_FILENO)))
        fail(status, "%s", "");
    else if (WIFSIGNALED(how))
        note_killing(self, WTERMSIG(how));
    else if (status != 0 && self->worlds_joined > 0 && !self->active)
        note_late_failure(self, status);
    else if (status != 0)
        fail_job(self->job, status, "%s exited with status %d", name_of(self), status);
    else if (self->active)
        fail_job(self->job, STATUS_FAILED, "%s exited without calling MPI_Finalize", name_of(self));

    job *owner = self->job;
    if (!owner->dropout || self->worlds_joined < owner->dropout->worlds_joined)
        owner->dropout = self;
    gathering_hurry(owner->key);
    check_for_dropout(owner);
}

void rank_ended(rank *self, int how)
{
    rank_mark_ended(self);
    if (is_agent()) {
        rank_drain_output(self);
        gathering_send_up((frame){FRAME_ENDED, self->job->key, self->number, how}, NULL, 0);
    } else if (!self->job->abandoned) {
        rank_judge(self, how);
    }
    job_destroy_if_over(self->job);
}

void report_start(rank *spawner, const start_failure *failure)
{
    if (spawner)
        rank_tell(spawner, "rc=%d msg=%s", failure != NULL, failure ? failure->reason : "");
    else if (failure)
        fail(failure->status, "%s", failure->reason);
}

void job_host_started(job *self, const start_failure *failure)
{
    if (self->abandoned || (!failure && --self->hosts_starting > 0))
        return;
    const job *parents = job_with_key(self->spawner.job);
    rank *spawner = parents ? job_rank(parents, self->spawner.rank) : NULL;

    if (!is_agent())
        report_start(spawner, failure);
    else if (failure)
        gathering_send_up((frame){FRAME_NOT_STARTED, self->key, .value = failure->status}, failure->reason,
                          strlen(failure->reason));
    else
        gathering_add((frame){FRAME_STARTED, self->key}, &(int32_t){upstream_host()}, sizeof(int32_t));
    if (failure)
        job_abandon(self);
}
