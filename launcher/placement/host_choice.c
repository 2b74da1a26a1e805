/* placement/host_choice.c: settles a spec's hosts and their slots, before its ranks are dealt out. */
#include "placement/host_choice.h"

#include "hosts/allocation.h"
#include "support/allocate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The shell of srun --pty is a task of a step, but nobody's rank. What other launchers start from that shell
 * inherits its variables, and has no terminal or has the variables of a rank. */
static bool is_in_slurms_shell(void)
{
    if (!getenv("SLURM_PTY_PORT") || getenv("MPI_LOCALRANKID") || getenv("OMPI_COMM_WORLD_RANK"))
        return false;
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

bool is_nested(void)
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return (getenv("PMI_RANK") || getenv("PMIX_NAMESPACE") || getenv("PALS_RANKID") ||
            (tasks && atoi(tasks) > 1)) &&
           !is_in_slurms_shell();
}

static int processes_unsaid(const job_spec *self, const program *each)
{
    const host_list *hosts = each->hosts.count > 0 ? &each->hosts : &self->hosts;

    if (hosts->count == 0)
        return dn_max(self->per_host, 1);
    if (self->per_host || self->program_count == 1 || hosts == &each->hosts)
        return dn_min(host_list_slots(hosts), MAX_RANKS + 1);
    return 1;
}

/* Beside a hostfile, --host chooses among its hosts. Those that it gives no slots have the file's. */
static bool choose_from_file(host_list *hosts, start_failure *failure)
{
    int in_file = 0, chosen = 0;

    for (int i = 0; i < hosts->count; i++)
        in_file += hosts->entries[i].is_from_file;
    if (in_file == 0 || in_file == hosts->count)
        return true;

    long long *slots = allocate(host_count(), sizeof *slots);
    bool is_sound = true;
    for (int i = 0; i < hosts->count; i++)
        if (hosts->entries[i].is_from_file)
            slots[hosts->entries[i].host->number] += hosts->entries[i].slots;
    for (int i = 0; i < hosts->count; i++) {
        struct host_entry entry = hosts->entries[i];
        if (entry.is_from_file)
            continue;
        if (slots[entry.host->number] == 0)
            is_sound = refuse(failure, STATUS_USAGE, "the host %s is not in the hostfile", entry.host->name);
        if (entry.is_bare)
            entry.slots = dn_min(slots[entry.host->number], MAX_RANKS);
        hosts->entries[chosen++] = entry;
    }
    hosts->count = chosen;
    free(slots);
    return is_sound;
}

static bool resolve(const job_spec *self, host_list *hosts, start_failure *failure)
{
    for (int i = 0; i < hosts->count; i++)
        if (self->default_slots && hosts->entries[i].is_bare && hosts->entries[i].is_from_file)
            hosts->entries[i].slots = self->default_slots;
    return choose_from_file(hosts, failure);
}

static bool avoid_this_host(host_list *hosts, start_failure *failure)
{
    int kept = 0;

    for (int i = 0; i < hosts->count; i++)
        if (hosts->entries[i].host != this_host())
            hosts->entries[kept++] = hosts->entries[i];
    hosts->count = kept;
    return kept > 0 || refuse(failure, STATUS_USAGE, "the ranks are to avoid this host, but have no other");
}

/* The slots of the command line are there for spawned processes too. */
static bool arrange(const job_spec *self, host_list *hosts, start_failure *failure)
{
    if (self->avoids_this_host && !avoid_this_host(hosts, failure))
        return false;
    if (hosts->count > 0 && (self->per_host || self->by_node))
        host_list_merge(hosts, self->per_host);
    for (int i = 0; i < hosts->count; i++) {
        struct host_entry *entry = &hosts->entries[i];
        if (self->lists_each_rank)
            entry->slots = 1;
        if (!self->parent)
            entry->host->slots = dn_min(entry->host->slots + entry->slots, MAX_RANKS);
    }
    return true;
}

/* It is read even if the job has other hosts, since it tells how to reach those. But its faults then
 * do not matter. */
static bool take_allocation(job_spec *self, start_failure *failure)
{
    bool is_wanted = self->hosts.count == 0 && !self->local_only && !is_nested();
    host_list allocation = {0};

    if (allocation_file() && access(allocation_file(), R_OK) != 0) {
        if (is_wanted)
            fprintf(stderr,
                    "mpiexec: the job stays on this host, since the allocation's %s cannot be read: %s\n",
                    allocation_file(), strerror(errno));
        return true;
    }
    bool is_sound = allocation_read(&allocation, failure);
    if (is_wanted)
        self->hosts = allocation;
    else
        free(allocation.entries);
    return is_sound || !is_wanted;
}

/* Spawned processes that are to be dealt out in some way get the hosts of the command line for that. */
static void take_known_hosts(job_spec *self)
{
    if (self->hosts.count > 0 || !(self->per_host || self->by_node || self->avoids_this_host))
        return;
    for (int number = 0; number < host_count(); number++) {
        host *each = host_numbered(number);
        if (each->slots > 0)
            host_list_append(&self->hosts, (struct host_entry){.host = each, .slots = each->slots});
    }
}

static bool settle_hosts(job_spec *self, placement_policy *policy, start_failure *failure)
{
    if ((!self->parent && !take_allocation(self, failure)) || !resolve(self, &self->hosts, failure) ||
        !policy_apply(policy, self, failure))
        return false;
    if (self->parent)
        take_known_hosts(self);
    if (host_count() == 1) /* a job on this node alone may always have more ranks than cores */
        this_host()->most = 0;

    bool needs_common_hosts = self->hosts.count > 0;
    for (program *each = self->programs; each < self->programs + self->program_count; each++)
        if (each->hosts.count == 0)
            needs_common_hosts = true;
        else if (!resolve(self, &each->hosts, failure) || !arrange(self, &each->hosts, failure))
            return false;
    return !needs_common_hosts || arrange(self, &self->hosts, failure);
}

bool host_choice_settle(job_spec *self, placement_policy *policy, start_failure *failure)
{
    long long from_common_hosts = 0;

    if (!settle_hosts(self, policy, failure))
        return false;
    for (program *each = self->programs; each < self->programs + self->program_count; each++) {
        if (each->processes == 0 && !self->parent)
            each->processes = processes_unsaid(self, each);
        if (!program_check_soft(each, failure))
            return false;
        from_common_hosts += each->hosts.count == 0 ? each->processes : 0;
    }
    long long slots = host_list_slots(&self->hosts);
    if (self->lists_each_rank && from_common_hosts > slots)
        return refuse(failure, STATUS_USAGE,
                      "each of the %lld ranks needs a line or a host of its own, but there are %lld",
                      from_common_hosts, slots);
    return true;
}
