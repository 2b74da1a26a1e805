/* jobs/process_group.c: finds and signals a job's processes on this host. */
#include "jobs/process_group.h"

#include "support/lineage.h"

#include <signal.h>
#include <unistd.h>

static bool has_left_group(const job *self, pid_t process)
{
    return process > 0 && getpgid(process) != self->group;
}

/* A wrapper such as timeout leaves the process group. If the rank is such a wrapper, it gets the signal and
 * passes it on. If the rank is a script that runs one, the MPI program gets the signal itself. */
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
    each_rank (each, self)
        signal_strays(each, signal);
    self->killed |= signal == SIGKILL;
}

bool job_has_processes(const job *self)
{
    if (self->group > 0 && kill(-self->group, 0) == 0)
        return true;
    each_rank (each, self)
        if (is_our_descendant(each->holder))
            return true;
    return false;
}
