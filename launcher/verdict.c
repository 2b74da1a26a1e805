/* verdict.c: what it means for a job when a rank joins, aborts or ends. */
#include "agent.h"
#include "ending.h"
#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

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
    if (!topmost || is_ending()) {
        fail(status, "%s", message);
        return;
    }
    note_status(status);
    say("%s", message);
    job_end_with_descendants(topmost);
}

void rank_hear_out(rank *self)
{
    stream_drain(&self->streams[0]);
    stream_drain(&self->streams[1]);
}

/* A rank that has ended will never join the round in which another is, nor meet the parents that wait. */
static void check_for_dropout(job *self)
{
    const rank *dropout = self->dropout;
    if (!dropout)
        return;
    bool awaited = self->spawned && dropout->rounds == 0;
    for (int i = 0; dropout->rounds < self->round_count && i < self->size; i++)
        awaited |= self->ranks[i].rounds > dropout->rounds;
    if (awaited)
        fail_job(self, STATUS_FAILED, "%s exited without calling MPI_Init, which other processes did call",
                 name_of(dropout));
}

void rank_join(rank *self, pid_t holder)
{
    job_round *round = job_round_at(self->job, self->rounds);

    if (self->active || !round)
        fail_job(self->job, STATUS_FAILED, "a program of %s ended without calling MPI_Finalize",
                 name_of(self));
    if (!round)
        return;
    self->rounds++;
    self->holder = holder;
    self->active = !is_agent();
    if (!rank_is_remote(self) && ++round->members == self->job->local_size)
        job_round_close(round);
    if (is_agent())
        agent_send_text((frame){FRAME_LINE, self->job->key, self->number, 0}, "cmd=dunlin_join");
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

/* Ranks would not agree on which of the two came first, so even that one must not go on. */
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

/* A dying process closes its sockets before its parent hears of it, so a peer may be first to fail of that.
 * The first rank that is killed is named all the same. */
static void note_killing(const rank *self, int signal)
{
    static bool has_named_one;
    char *story = format("%s was killed by signal %d (%s)", name_of(self), signal, strsignal(signal));

    if (!may_have_killed_by(signal)) {
        if (is_ending() && !has_named_one)
            say("%s", story);
        has_named_one = true;
    }
    fail_job(self->job, STATUS_SIGNAL + signal, "%s", story);
    free(story);
}

void rank_judge(rank *self, int how)
{
    int status = WIFSIGNALED(how) ? STATUS_SIGNAL + WTERMSIG(how) : WEXITSTATUS(how);

    if (status != 0 || self->active)
        rank_hear_out(self);
    if (WIFSIGNALED(how) && WTERMSIG(how) == SIGPIPE && output_is_broken())
        fail(status, "%s", "");
    else if (WIFSIGNALED(how))
        note_killing(self, WTERMSIG(how));
    else if (status != 0 && self->rounds > 0 && !self->active)
        note_late_failure(self, status);
    else if (status != 0)
        fail_job(self->job, status, "%s exited with status %d", name_of(self), status);
    else if (self->active)
        fail_job(self->job, STATUS_FAILED, "%s exited without calling MPI_Finalize", name_of(self));

    job *owner = self->job;
    if (!owner->dropout || self->rounds < owner->dropout->rounds)
        owner->dropout = self;
    check_for_dropout(owner);
}
