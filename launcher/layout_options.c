/* layout_options.c: the options that choose hosts and processors. */
#include "parser.h"
#include "shell.h"

#include <string.h>

static void set_per_host(parser *self, char *value)
{
    self->plan->per_host = whole_number(self, value, 1, MAX_RANKS);
}

/* Hosts that come before the first program are for every program that has none of its own. */
static host_list *hosts_in_scope(parser *self)
{
    return self->plan->program_count == 0 ? &self->plan->hosts : &self->program->hosts;
}

static void add_hosts(parser *self, char *value)
{
    start_failure failure;
    if (!host_list_add(hosts_in_scope(self), value, &failure))
        quit(failure.status, "%s: %s", self->option, failure.reason);
}

static void add_host_line(parser *self, char **words)
{
    start_failure failure;
    if (!host_list_add_line(hosts_in_scope(self), words, &failure))
        quit(failure.status, "%s, line %d: %s", self->path, self->line, failure.reason);
}

static void add_host_file(parser *self, char *value)
{
    int before = hosts_in_scope(self)->count;
    read_lines(self, value, add_host_line);
    if (hosts_in_scope(self)->count == before)
        quit(STATUS_USAGE, "%s names no host", value);
}

void set_remote_shell(parser *self, char *value)
{
    if (value[strspn(value, " \t\r\n")] == '\0')
        quit(STATUS_USAGE, "%s needs a command, such as \"ssh -p 2222\"", self->option);
    replace(&options.remote_shell, value);
}

/* Other names leave the choice to mpiexec. */
static void set_launcher(parser *self, char *value)
{
    (void)self;
    if (!options.remote_shell && is_one_of(value, "ssh rsh"))
        replace(&options.remote_shell, strcmp(value, "ssh") == 0 ? USUAL_REMOTE_SHELL : value);
}

static void stay_local(parser *self, char *value)
{
    (void)value;
    self->plan->local_only = true;
}

static void place_by_node(parser *self, char *value)
{
    (void)value;
    self->plan->by_node = true;
}

static void place_one_per_host(parser *self, char *value)
{
    (void)value;
    self->plan->per_host = 1;
}

/* LEVELS if the name is that of none. */
static level level_named(const char *name)
{
    static const char *const names[LEVELS] = {[LEVEL_PACKAGE] = "socket package",
                                              [LEVEL_NUMA] = "numa",
                                              [LEVEL_L3] = "l3cache",
                                              [LEVEL_CORE] = "core l1cache l2cache",
                                              [LEVEL_THREAD] = "hwthread"};
    level named = 0;
    while (named < LEVELS && !is_one_of(name, names[named]))
        named++;
    return named;
}

static void set_binding(parser *self, char *value)
{
    binding *chosen = &self->plan->binding;
    const char *unit = strsep(&value, ":");

    chosen->kind = is_one_of(unit, "none")    ? BIND_NONE
                   : is_one_of(unit, "share") ? BIND_SHARE
                                              : BIND_TO_LEVEL;
    chosen->level = level_named(unit);
    if (chosen->kind == BIND_TO_LEVEL && chosen->level == LEVELS)
        quit(STATUS_USAGE, "%s takes share, socket, numa, l3cache, core, hwthread or none, not \"%s\"",
             self->option, unit);
    if (value && *value >= '0' && *value <= '9')
        chosen->parts = whole_number(self, value, 1, DN_MAX_CPUS);
}

static void set_cores_per_rank(parser *self, char *value)
{
    self->plan->binding.kind = BIND_TO_LEVEL;
    self->plan->binding.level = LEVEL_CORE;
    self->plan->binding.parts = whole_number(self, value, 1, DN_MAX_CPUS);
}

/* Such as "node", "socket:PE=4" or "ppr:2:numa". */
static void set_mapping(parser *self, char *value)
{
    plan *mapped = self->plan;

    mapped->by_node = is_among(value, strcspn(value, ":,"), "node");
    for (char *part; (part = strsep(&value, ":,"));) {
        if (strncasecmp(part, "pe=", 3) == 0)
            set_cores_per_rank(self, part + 3);
        mapped->binding.spread |= level_named(part) < LEVEL_CORE;
        if (strcmp(part, "ppr") != 0 || !value)
            continue;
        set_per_host(self, strsep(&value, ":"));
        level each = value ? level_named(strsep(&value, ":,")) : LEVELS;
        mapped->binding.spread |= each < LEVEL_CORE;
        self->per_level = each;
    }
}

static void set_cpus(parser *self, char *value)
{
    dn_cpus cpus;
    if (!cpus_parse(value, &cpus))
        quit(STATUS_USAGE, "%s needs a list of processors, such as 0,2-5, not \"%s\"", self->option, value);
    replace(&self->plan->cpus, value);
    /* For ppr, which counts this machine's parts. Each host checks the list when it starts ranks. */
    sched_setaffinity(0, sizeof cpus, cpus.set);
}

static void report_bindings(parser *self, char *value)
{
    (void)value;
    self->plan->binding.reported = true;
}

/* Of Open MPI's parameters, only that for the remote shell means anything here. */
static void set_parameter(parser *self, char *name)
{
    char *value = next_word(self);
    if (is_one_of(name, "plm_rsh_agent plm_ssh_agent orte_rsh_agent"))
        set_remote_shell(self, strsep(&value, ":"));
}

const option layout_options[] = {
    {"host hosts H", "HOST[:SLOTS],...", add_hosts, "run on these hosts, filling their slots in turn"},
    {"hostfile machinefile f", "FILE", add_host_file, "the same, from lines such as a:4 or a slots=4"},
    {"ppn N npernode perhost", "N", set_per_host, "give every host N slots"},
    {"pernode", NULL, place_one_per_host, "give every host one slot"},
    {"bynode rr", NULL, place_by_node, "deal the ranks out to the hosts one at a time"},
    {"localonly", NULL, stay_local, "do not take hosts from the Slurm allocation"},
    {"remote-shell launcher-exec bootstrap-exec", "COMMAND", set_remote_shell,
     "reach other hosts with this (or set DUNLIN_REMOTE_SHELL); default: ssh, or srun in an allocation"},
    {"launcher bootstrap", "ssh", set_launcher, "use ssh even in an allocation"},
    {"bind-to", "share|socket|numa|l3cache|core|hwthread|none", set_binding,
     "default: share out the cores, if there are enough"},
    {"cpus-per-proc cpus-per-rank", "N", set_cores_per_rank, "bind each rank to N cores"},
    {"map-by", "MAPPING", set_mapping,
     "node, socket, numa, l3cache, or ppr:N: and one of them; with :PE=N for N cores"},
    {"cpu-set cpu-list", "LIST", set_cpus, "use only these processors, such as 0,2-5"},
    {"report-bindings", NULL, report_bindings, "print each rank's processors"},
    /* Not in the help. */
    {"mca gmca omca prtemca pmixmca", "", set_parameter, NULL},
    {0},
};
