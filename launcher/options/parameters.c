/* options/parameters.c: the variables with which people steer other launchers, as defaults for this one's
 * options.
 *
 * --mca NAME VALUE is the variable OMPI_MCA_NAME. Those that change placement, environment or output are
 * obeyed or refused. The others tune parts of another MPI that Dunlin does not have. */
#include "options/parameters.h"

#include "hosts/allocation.h"
#include "options/options.h"
#include "placement/processors.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *names;                    /* patterns, as fnmatch takes them */
    const char *option;                   /* for which the value is the default, */
    void (*apply)(parser *, char *value); /* or else what obeys it; with neither, it is harmless */
} parameter;

static void refuse_unless_off(parser *self, char *value)
{
    if (!is_false(value))
        quit(STATUS_USAGE, "%s is \"%s\", which mpiexec cannot obey; leave it out, or see mpiexec --help",
             self->option, value);
}

static void refuse_unless_on(parser *self, char *value)
{
    if (is_false(value))
        quit(STATUS_USAGE, "%s is off, but a rank that fails always ends its job", self->option);
}

static bool has_hosts(const job_spec *self)
{
    return self->hosts.count > 0 || self->local_only;
}

static void default_host_file(parser *self, char *value)
{
    if (!has_hosts(self->spec) && !is_one_of(value, "none"))
        apply_default(self, "hostfile", value);
}

static void default_hosts(parser *self, char *value)
{
    if (!has_hosts(self->spec))
        apply_default(self, "host", value);
}

/* A number, or a part such as "cores", of which this node's are counted. */
static int read_slots(parser *self, char *value)
{
    size_t length = strlen(value);

    if (value[length - 1] == 's')
        value[length - 1] = '\0';
    return part_named(value) < DN_PART_KINDS ? count_parts(usable_processors(), part_named(value))
                                             : whole_number(self, value, 1, MAX_RANKS);
}

static void default_slots(parser *self, char *value)
{
    if (self->spec->default_slots == 0)
        self->spec->default_slots = read_slots(self, value);
}

/* Of several, separated by ':', the first is taken. One that a site has exported stands for ssh, which is not
 * used in an allocation. */
static void choose_remote_shell(parser *self, char *value)
{
    bool asks_for_ssh = self->launcher_name && is_one_of(self->launcher_name, "ssh rsh");

    if (!getenv(self->option) || allocation_scheduler() == NO_SCHEDULER || asks_for_ssh)
        apply_default(self, "remote-shell", strsep(&value, ":"));
}

/* ---- Open MPI ---- */

/* What -x and -genv have said comes later, and so wins. */
static void export_list(parser *self, char *value)
{
    const char *delimiter = spec_variable(self->spec, "OMPI_MCA_mca_base_env_list_delimiter");
    variables *all = &self->spec->variables;
    strings later = all->settings;

    all->settings = (strings){0};
    for (char *entry; (entry = strsep(&value, delimiter && *delimiter ? delimiter : ";"));)
        variables_export(all, entry);
    for (int i = 0; i < later.count; i++)
        strings_add(&all->settings, later.items[i]);
    strings_free(&later);
}

static void add_shell_arguments(parser *self, char *value)
{
    (void)self;
    if (!options.shell_arguments)
        replace(&options.shell_arguments, value);
}

static void choose_mapper(parser *self, char *value)
{
    if (is_one_of(value, "seq"))
        apply_default(self, "map-by", value);
    else if (*value != '^' && !is_one_of(value, "round_robin ppr rank_file"))
        refuse_unless_off(self, value);
}

static void avoid_this_host(parser *self, char *value)
{
    self->spec->avoids_this_host |= !is_false(value);
}

static void keep_to_slots(parser *self, char *value)
{
    self->spec->keeps_to_slots |= !is_false(value);
}

/* The first row that has a name decides. */
static const parameter mca_parameters[] = {
    {"mca_base_env_list", .apply = export_list},
    {"rmaps_*_mapping_policy", .option = "map-by"},
    {"rmaps_*_ranking_policy", .option = "rank-by"},
    {"hwloc_*_binding_policy", .option = "bind-to"},
    {"hwloc_*_cpu_set hwloc_*_cpu_list", .option = "cpu-set"},
    {"hwloc_base_report_bindings", .option = "report-bindings"},
    {"hwloc_*_use_hwthread*", .option = "use-hwthread-cpus"},
    {"rmaps_base_cpus_per_*", .option = "cpus-per-proc"},
    {"rmaps_base_bynode", .option = "bynode"},
    {"rmaps_base_byslot", .option = "byslot"},
    {"rmaps_*_n_pernode", .option = "ppn"},
    {"rmaps_*_pernode", .option = "pernode"},
    {"rmaps_rank_file_path orte_rankfile", .option = "rankfile"},
    {"rmaps_base_no_schedule_local", .apply = avoid_this_host},
    {"rmaps_base_no_oversubscribe", .apply = keep_to_slots},
    {"rmaps", .apply = choose_mapper},
    {"?rte_default_hostfile", .apply = default_host_file},
    {"?rte_default_dash_host", .apply = default_hosts},
    {"?rte_set_default_slots", .apply = default_slots},
    {"orte_tag_output", .option = "tag-output"},
    {"iof_base_redirect_app_stderr_to_stdout", .option = "merge-stderr-to-stdout"},
    {"plm_?sh_agent orte_rsh_agent", .apply = choose_remote_shell},
    {"plm_?sh_args", .apply = add_shell_arguments},
    {"?rte_abort_on_non_zero_status state_base_error_nonzero_exit", .apply = refuse_unless_on},
    {.names = "*_verbose *_priority rmaps_base_oversubscribe hwloc_*_mem_bind_failure_action"},
    {"rmaps_* hwloc_*_policy hwloc_*_bind_to_* hwloc_*_slot_list hwloc_*topo_file mpi_paffinity_alone "
     "?rte_output* ?rte_timestamp_output ?rte_xml_* ?rte_xterm ?rte_fork_agent ?rte_exec_agent "
     "?rte_enable_recovery ?rte_report_child_jobs_separately mca_base_envar_file_prefix",
     .apply = refuse_unless_off},
    {0},
};

/* ---- MPICH's Hydra, and Intel's ---- */

static void choose_inheritance(parser *self, char *value)
{
    variables *all = &self->spec->variables;

    if (!is_one_of(value, "all none"))
        refuse_unless_off(self, value);
    if (all->inheritance == INHERIT_UNSAID && is_one_of(value, "none"))
        all->inheritance = INHERIT_NOTHING;
}

static void refuse_unless_none(parser *self, char *value)
{
    if (!is_one_of(value, "none"))
        refuse_unless_off(self, value);
}

static void choose_per_host(parser *self, char *value)
{
    if (!is_one_of(value, "all allcores")) {
        apply_default(self, "ppn", value);
        return;
    }
    char *count = format(
        "%d", count_parts(usable_processors(), is_one_of(value, "all") ? DN_PART_THREAD : DN_PART_CORE));
    apply_default(self, "ppn", count);
    free(count);
}

static bool pins(const parser *self)
{
    const char *value = spec_variable(self->spec, "I_MPI_PIN");
    return !value || !*value || !is_false(value);
}

static void choose_pinning(parser *self, char *value)
{
    if (is_false(value))
        apply_default(self, "bind-to", "none");
}

/* Intel counts a domain in hardware threads, and spreads the domains over the sockets. */
static void pin_to_threads(parser *self, const char *count)
{
    char *binding = format("hwthread:%.*s", (int)strcspn(count, ","), count);
    if (!self->policy.choices[POLICY_BIND_TO].text)
        apply_default(self, "map-by", "socket");
    apply_default(self, "bind-to", binding);
    free(binding);
}

static void choose_domain(parser *self, char *value)
{
    static const char *const bindings[][2] = {
        {"auto omp", "share"}, {"core cache1 cache2", "core"}, {"cache cache3", "l3cache"},
        {"numa", "numa"},      {"socket sock", "socket"},      {"node", "none"},
    };
    const char *threads = spec_variable(self->spec, "OMP_NUM_THREADS"), *colon = strchr(value, ':');

    if (!pins(self))
        return;
    if (colon && is_one_of(colon + 1, "compact"))
        value[colon - value] = '\0';
    if (is_one_of(value, "omp") && threads && *threads) {
        pin_to_threads(self, threads);
        return;
    }
    for (size_t i = 0; i < dn_length_of(bindings); i++)
        if (is_one_of(value, bindings[i][0])) {
            apply_default(self, "bind-to", bindings[i][1]);
            return;
        }
    if (read_number(value, 1, DN_MAX_CPUS, &(int){0}))
        pin_to_threads(self, value);
    else
        refuse_unless_off(self, value);
}

static void choose_processors(parser *self, char *value)
{
    if (!pins(self) || spec_variable(self->spec, "I_MPI_PIN_DOMAIN"))
        return;
    if (is_one_of(value, "all allcores"))
        apply_default(self, "bind-to", is_one_of(value, "all") ? "hwthread" : "core");
    else
        quit(STATUS_USAGE, "%s is \"%s\", which mpiexec cannot obey; use --cpu-set or a rank file",
             self->option, value);
}

/* Neighbouring ranks get neighbouring processors. */
static void check_order(parser *self, char *value)
{
    if (pins(self) && !is_one_of(value, "compact bunch spread"))
        refuse_unless_off(self, value);
}

static void refuse_if_pinning(parser *self, char *value)
{
    if (pins(self))
        quit(STATUS_USAGE, "%s is \"%s\", which mpiexec cannot obey; use --cpu-set", self->option, value);
}

static const parameter plain_variables[] = {
    {"HYDRA_HOST_FILE I_MPI_HYDRA_HOST_FILE", .apply = default_host_file},
    {"HYDRA_BINDING", .option = "bind-to"},
    {"HYDRA_MAPPING", .option = "map-by"},
    {"HYDRA_MEMBIND", .apply = refuse_unless_none},
    {"HYDRA_ENV I_MPI_HYDRA_ENV", .apply = choose_inheritance},
    {"HYDRA_LAUNCHER_EXEC HYDRA_BOOTSTRAP_EXEC I_MPI_HYDRA_BOOTSTRAP_EXEC", .apply = choose_remote_shell},
    {"MPIEXEC_PREFIX_DEFAULT", .option = "prepend-rank"},
    {"I_MPI_JOB_TIMEOUT I_MPI_MPIEXEC_TIMEOUT", .option = "timeout"},
    {"I_MPI_PERHOST", .apply = choose_per_host},
    {"I_MPI_PIN", .apply = choose_pinning},
    {"I_MPI_PIN_DOMAIN", .apply = choose_domain},
    {"I_MPI_PIN_PROCESSOR_LIST", .apply = choose_processors},
    {"I_MPI_PIN_ORDER", .apply = check_order},
    {"I_MPI_PIN_PROCESSOR_EXCLUDE_LIST", .apply = refuse_if_pinning},
    {0},
};

/* ---- Finding them ---- */

static bool matches(const char *name, const char *patterns)
{
    strings list = {0};
    bool found = false;

    strings_split(&list, patterns);
    for (int i = 0; i < list.count; i++)
        found |= fnmatch(list.items[i], name, 0) == 0;
    strings_free(&list);
    return found;
}

static const parameter *find_parameter(const char *name)
{
    const parameter *row = plain_variables;

    if (starts_with(name, "OMPI_MCA_") || starts_with(name, "PRTE_MCA_")) {
        row = mca_parameters;
        name += strlen("OMPI_MCA_");
    }
    while (row->names && !matches(name, row->names))
        row++;
    return row;
}

static bool is_of_a_launcher(const char *setting)
{
    static const char *const starts[] = {"OMPI_MCA_", "PRTE_MCA_", "HYDRA_", "I_MPI_", "MPIEXEC_"};

    for (size_t i = 0; i < dn_length_of(starts); i++)
        if (starts_with(setting, starts[i]))
            return true;
    return false;
}

/* Obeying a variable may set others, so those to look at are copied first. */
void apply_parameters(parser *self, const strings *settings)
{
    strings found = {0};

    for (int i = settings->count - 1; i >= 0; i--)
        if (is_of_a_launcher(settings->items[i]))
            strings_add(&found, settings->items[i]);
    for (int i = 0; i < found.count; i++) {
        char *value = found.items[i], *name = strsep(&value, "=");
        const parameter *row = find_parameter(name);
        if (!value || strings_have(&self->variables_seen, name))
            continue;
        strings_add(&self->variables_seen, name);
        self->option = name;
        if (*value && row->option)
            apply_default(self, row->option, value);
        else if (*value && row->apply)
            row->apply(self, value);
    }
    strings_free(&found);
}
