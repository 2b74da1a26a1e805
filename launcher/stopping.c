/* stopping.c: sends signals to a job's processes, and ends one job while others go on. */
#include "ending.h"
#include "job.h"
#include "lineage.h"
#include "remote.h"

#include <unistd.h>

static bool has_left_group(const job *self, pid_t process)
{
    return process > 0 && getpgid(process) != self->group;
}

/* A wrapper that leaves the process group, as timeout does, passes signals on to its program. But it may be
 * hidden behind a script. */
static void signal_strays(const rank *self, int signal)
{
    const job *owner = self->job;

    if (has_left_group(owner, self->pid)) {
        if (!owner->adopted || self->active)
            kill(self->pid, signal);
    } else if (has_left_group(owner, self->holder) && is_our_descendant(self->holder)) {
        kill(self->holder, signal);
    }
}

void job_signal_here(job *self, int signal)
{
    if (self->group > 0)
        kill(-self->group, signal);
    for (const rank *each = self->ranks; each < self->ranks + self->count; each++)
        signal_strays(each, signal);
    self->killed |= signal == SIGKILL;
}

void jobs_signal(int signal)
{
    for (job *each = jobs_newest(); each; each = each->next)
        job_signal_here(each, signal);
    remote_signal(signal);
    jobs_destroy_if_over();
}

void jobs_let_save(void)
{
    for (job *each = jobs_newest(); each; each = each->next)
        each->saving = true;
    remote_let_save();
}

bool job_has_processes(const job *self)
{
    if (self->group > 0 && kill(-self->group, 0) == 0)
        return true;
    for (const rank *each = self->ranks; each < self->ranks + self->count; each++)
        if (is_our_descendant(each->holder))
            return true;
    return false;
}

void job_abandon(job *self)
{
    self->abandoned = true;
    job_signal_here(self, SIGKILL);
    remote_tell(self, FRAME_ABANDON);
    job_destroy_if_over(self);
}

static void abandon(void *subject)
{
    job_abandon(subject);
}

void job_abandon_after(job *self, int milliseconds)
{
    timer_start(&self->escalation, milliseconds, (callback){abandon, self});
}

static void terminate(void *subject)
{
    job *self = subject;

    job_signal_here(self, SIGTERM);
    remote_tell(self, FRAME_TERMINATE);
    job_abandon_after(self, CLEANING_UP);
}

static bool stems_from(const job *self, const job *ancestor)
{
    while (self && self != ancestor)
        self = self->parent;
    return self;
}

void job_end_with_descendants(const job *self)
{
    for (job *each = jobs_newest(); each; each = each->next)
        if (!each->abandoned && stems_from(each, self)) {
            each->abandoned = true;
            timer_start(&each->escalation, LAST_WORDS, (callback){terminate, each});
        }
}
