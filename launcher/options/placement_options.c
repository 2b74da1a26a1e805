/* options/placement_options.c: the options that choose hosts and processors. */
#include "options/placement_options.h"

#include "hosts/allocation.h"
#include "options/options.h"

#include <string.h>

/* ---- Hosts ---- */

/* Hosts that come before the first program are for every program that has none of its own. */
static host_list *hosts_in_scope(parser *self)
{
    return self->spec->program_count == 0 || self->is_default ? &self->spec->hosts : &self->program->hosts;
}

static void add_hosts(parser *self, char *value)
{
    start_failure failure;
    if (!host_list_add(hosts_in_scope(self), value, &failure))
        quit(failure.status, "%s: %s", self->option, failure.reason);
}

static void add_host_file(parser *self, char *value)
{
    start_failure failure;
    if (!host_list_read(hosts_in_scope(self), value, &failure))
        quit(failure.status, "%s%s%s", self->is_default ? self->option : "", self->is_default ? ": " : "",
             failure.reason);
}

static void set_remote_shell(parser *self, char *value)
{
    if (value[strspn(value, " \t\r\n")] == '\0')
        quit(STATUS_USAGE, "%s needs a command, such as \"ssh -p 2222\"", self->option);
    replace(&options.remote_shell, value);
}

/* Scripts that name Slurm are also run outside it. */
static bool names_scheduler(const char *value)
{
    static const char *const names[] = {[NO_SCHEDULER] = "",
                                        [SLURM] = "",
                                        [PBS] = "pbs pbsdsh",
                                        [LSF] = "lsf blaunch",
                                        [GRID_ENGINE] = "sge"};
    return is_one_of(value, "slurm srun") || (*value && is_one_of(value, names[allocation_scheduler()]));
}

static void set_launcher(parser *self, char *value)
{
    if (!is_one_of(value, "ssh rsh fork") && !names_scheduler(value))
        quit(STATUS_USAGE,
             "%s takes ssh, rsh, fork or the scheduler of the allocation, not \"%s\"; see --remote-shell",
             self->option, value);
    replace(&self->launcher_name, value);
    self->spec->local_only |= is_one_of(value, "fork");
}

static void set_resource_manager(parser *self, char *value)
{
    if (!is_one_of(value, "user") && !names_scheduler(value))
        quit(STATUS_USAGE,
             "%s takes user or the scheduler of the allocation, not \"%s\"; name the hosts with --hostfile",
             self->option, value);
    self->spec->local_only |= is_one_of(value, "user");
}

static void stay_local(parser *self, char *value)
{
    (void)value;
    self->spec->local_only = true;
}

/* ---- What policy.c interprets ---- */

static void ask(parser *self, policy_topic topic, const char *text)
{
    policy_source source = {self->option, self->spec->program_count, self->is_default};
    start_failure failure;

    if (!policy_ask(&self->policy, topic, text, source, &failure))
        quit(failure.status, "%s", failure.reason);
}

static void set_per_host(parser *self, char *value)
{
    ask(self, POLICY_PER_HOST, value ? value : "1");
}

static void set_mapping(parser *self, char *value)
{
    ask(self, POLICY_MAP_BY, value);
}

static void set_ranking(parser *self, char *value)
{
    ask(self, POLICY_RANK_BY, value);
}

static void set_rank_file(parser *self, char *value)
{
    ask(self, POLICY_RANK_FILE, value);
}

static void set_binding(parser *self, char *value)
{
    ask(self, POLICY_BIND_TO, value);
}

static void set_cpus_per_rank(parser *self, char *value)
{
    ask(self, POLICY_CPUS_PER_RANK, value);
}

static void set_cpus(parser *self, char *value)
{
    ask(self, POLICY_CPU_SET, value);
}

/* ---- Switches ---- */

static void place_by_node(parser *self, char *value)
{
    (void)value;
    self->spec->by_node = true;
}

static void place_by_slot(parser *self, char *value)
{
    (void)value;
    self->spec->by_node = false;
    ask(self, POLICY_MAP_BY, "slot");
}

static void count_threads(parser *self, char *value)
{
    (void)value;
    self->spec->binding.counts_threads = true;
}

static void report_bindings(parser *self, char *value)
{
    (void)value;
    self->spec->binding.reported = true;
}

const option_row placement_options[] = {
    {"host hosts H", "HOST[:SLOTS],...", add_hosts, "run on these hosts, filling their slots in turn"},
    {"hostfile machinefile f", "FILE", add_host_file, "the same, from lines such as a:4 or a slots=4"},
    {"ppn N npernode perhost", "N", set_per_host, "give every host N slots"},
    {"pernode", NULL, set_per_host, "give every host one slot"},
    {"bynode rr", NULL, place_by_node, "deal the ranks out to the hosts one at a time"},
    {"localonly", NULL, stay_local, "do not take hosts from the scheduler's allocation"},
    {"remote-shell launcher-exec bootstrap-exec", "COMMAND", set_remote_shell,
     "reach other hosts with this (or set DUNLIN_REMOTE_SHELL); default: ssh, or a scheduler's own way"},
    {"launcher bootstrap", "ssh", set_launcher, "use ssh even in an allocation"},
    {"bind-to", "share|socket|numa|l3cache|core|hwthread|none", set_binding,
     "default: share out the cores, if there are enough"},
    {"cpus-per-proc cpus-per-rank", "N", set_cpus_per_rank, "bind each rank to N cores"},
    {"use-hwthread-cpus", NULL, count_threads, "count hardware threads for that, and in a rank file"},
    {"map-by", "MAPPING", set_mapping,
     "slot, node, seq, a part as for -bind-to, ppr:N:node or ppr:N:PART; with :PE=N for N cores"},
    {"rank-by", "slot|node|fill|span", set_ranking, "the order in which the placed processes are numbered"},
    {"rankfile rf", "FILE", set_rank_file, "place each rank by a line such as: rank 0=a slot=0-3"},
    {"cpu-set cpu-list", "LIST", set_cpus, "use only these processors, such as 0,2-5"},
    {"report-bindings", NULL, report_bindings, "print each rank's processors"},
    /* Not in the help. */
    {"byslot", NULL, place_by_slot, NULL},
    {"rmk", "", set_resource_manager, NULL},
    {0},
};
