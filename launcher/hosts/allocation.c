/* hosts/allocation.c: reads the variables and files of Slurm, PBS, LSF and Grid Engine. */
#include "hosts/allocation.h"

#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Slurm comes first, since its wrappers for other systems' scripts set those systems' variables too. */
scheduler allocation_scheduler(void)
{
    if (variable("SLURM_JOB_ID") && variable("SLURM_JOB_NODELIST"))
        return SLURM;
    if (variable("PBS_JOBID") && variable("PBS_NODEFILE"))
        return PBS;
    if (variable("LSB_JOBID") && (variable("LSB_MCPU_HOSTS") || variable("LSB_DJOB_HOSTFILE")))
        return LSF;
    return variable("JOB_ID") && variable("PE_HOSTFILE") ? GRID_ENGINE : NO_SCHEDULER;
}

/* A batch script need not have the variables that its steps get. */
bool allocation_needs_one_step(void)
{
    return variable("SLINGSHOT_VNIS") || access("/sys/class/cxi", F_OK) == 0;
}

const char *allocation_file(void)
{
    switch (allocation_scheduler()) {
    case PBS:
        return variable("PBS_NODEFILE");
    case LSF:
        return variable("LSB_MCPU_HOSTS") ? NULL : variable("LSB_DJOB_HOSTFILE");
    case GRID_ENGINE:
        return variable("PE_HOSTFILE");
    default:
        return NULL;
    }
}

/* The tasks are listed as in "4(x2),3". */
static bool read_slurm(host_list *self, start_failure *failure)
{
    char *tasks = getenv("SLURM_TASKS_PER_NODE");
    long slots = 1, repeats = 0;

    if (!host_list_add(self, variable("SLURM_JOB_NODELIST"), failure))
        return refuse(failure, failure->status, "in Slurm's list of nodes: %s", failure->reason);
    for (int i = 0; i < self->count; i++, repeats--) {
        if (repeats == 0 && tasks && *tasks) {
            slots = strtol(tasks, &tasks, 10);
            repeats = strncmp(tasks, "(x", 2) == 0 ? strtol(tasks + 2, &tasks, 10) : 1;
            tasks += strspn(tasks, "),");
        }
        self->entries[i].slots = slots >= 1 && slots <= MAX_RANKS ? slots : 1;
    }
    return true;
}

/* The hosts are listed as in "a 4 b 2". */
static bool read_lsf(host_list *self, start_failure *failure)
{
    strings words = {0};
    bool is_sound = true;

    strings_split(&words, variable("LSB_MCPU_HOSTS"));
    for (int i = 0; is_sound && i < words.count; i += 2) {
        char *entry = format("%s:%s", words.items[i], words.items[i + 1] ? words.items[i + 1] : "");
        is_sound = host_list_add(self, entry, failure) ||
                   refuse(failure, failure->status, "in LSB_MCPU_HOSTS: %s", failure->reason);
        free(entry);
    }
    strings_free(&words);
    return is_sound;
}

bool allocation_read(host_list *self, start_failure *failure)
{
    bool is_sound = true;

    self->is_allocation = true;
    if (allocation_file())
        is_sound = host_list_read(self, allocation_file(), failure);
    else if (allocation_scheduler() == SLURM)
        is_sound = read_slurm(self, failure);
    else if (allocation_scheduler() == LSF)
        is_sound = read_lsf(self, failure);
    self->is_allocation = false;
    for (int i = 0; i < self->count; i++)
        self->entries[i].is_bare = self->entries[i].is_from_file = false;
    return is_sound;
}
