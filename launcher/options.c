/* options.c: the command line, in the spellings of the standard, of MPICH and of Open MPI. */
#include "audit/redirection.h"
#include "base/compiler.h"
#include "boot/ticket.h"
#include "placement.h"
#include "shell.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

launcher_options options;

typedef struct {
    plan *plan;
    program *program;   /* the one being read */
    char **rest;        /* the words not yet read */
    const char *option; /* as it was typed */
    level per_level;    /* of which each part gets -ppn ranks; LEVELS for the host */
} parser;

static void read_programs(parser *self, char **words);

static char *next_word(parser *self)
{
    if (!*self->rest)
        quit(STATUS_USAGE, "%s needs a value", self->option);
    return *self->rest++;
}

static int whole_number(const parser *self, const char *text, int least, int most)
{
    int number;
    if (!read_number(text, least, most, &number))
        quit(STATUS_USAGE, "%s needs a number from %d to %d, not \"%s\"", self->option, least, most, text);
    return number;
}

static bool is_one_of(const char *text, const char *list)
{
    return is_among(text, strlen(text), list);
}

/* Calls `use` with the words of each line that has any. '#' starts a comment. */
static void read_lines(parser *self, const char *path, void (*use)(parser *, char **))
{
    FILE *file = fopen(path, "re");
    if (!file)
        quit(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        static const char byte_order_mark[] = "\xef\xbb\xbf";
        char *start = line + (strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0), *comment = start;
        while ((comment = strchr(comment, '#')) && comment > start && !isspace((unsigned char)comment[-1]))
            comment++;
        if (comment)
            *comment = '\0';
        strings words = {0};
        strings_split(&words, start);
        if (words.count > 0)
            use(self, words.items);
        strings_free(&words);
    }
    if (ferror(file))
        quit(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
    free(line);
    fclose(file);
}

static void set_processes(parser *self, char *value)
{
    self->program->processes = whole_number(self, value, 1, MAX_RANKS);
}

static void set_per_machine(parser *self, char *value)
{
    self->plan->per_host = whole_number(self, value, 1, MAX_RANKS);
}

static void set_universe(parser *self, char *value)
{
    options.universe_size = is_one_of(value, "SYSTEM INFINITE") ? 0 : whole_number(self, value, 1, INT_MAX);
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
        quit(failure.status, "%s: %s", self->option, failure.reason);
}

static void add_host_file(parser *self, char *value)
{
    int before = hosts_in_scope(self)->count;
    read_lines(self, value, add_host_line);
    if (hosts_in_scope(self)->count == before)
        quit(STATUS_USAGE, "%s names no host", value);
}

static void set_remote_shell(parser *self, char *value)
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

static void add_program_file(parser *self, char *value)
{
    static bool reading;
    char **rest = self->rest;

    if (reading || *rest)
        quit(STATUS_USAGE, "%s must come last, and only once", self->option);
    reading = true;
    read_lines(self, value, read_programs);
    self->rest = rest;
}

/* MPICH's options hold for one program, or for all when they start with g. Open MPI's -x holds for all when
 * it comes before the first program. */
static variables *scope(parser *self)
{
    char initial = self->option[strspn(self->option, "-")];
    bool all = initial == 'g' || (initial == 'x' && self->plan->program_count == 0);
    return all ? &self->plan->variables : &self->program->variables;
}

static void export_variable(parser *self, char *value)
{
    if (strchr(value, '='))
        strings_add(&scope(self)->settings, value);
    else if (getenv(value))
        variables_set(scope(self), value, getenv(value));
}

static void set_initial_errhandler(parser *self, char *value)
{
    if (strcasecmp(value, "mpi_errors_are_fatal") != 0 && strcasecmp(value, "mpi_errors_abort") != 0 &&
        strcasecmp(value, "mpi_errors_return") != 0)
        quit(STATUS_USAGE, "%s is no predefined error handler; try mpi_errors_return", value);
    variables_set(scope(self), DN_ERRHANDLER_VARIABLE, value);
}

static void set_variable(parser *self, char *value)
{
    if (strchr(value, '='))
        export_variable(self, value);
    else
        variables_set(scope(self), value, next_word(self));
}

static void export_only(parser *self, char *value)
{
    scope(self)->restricted = true;
    for (char *name; (name = strsep(&value, ","));)
        export_variable(self, name);
}

static void set_directory(parser *self, char *value)
{
    replace(&self->program->directory, value);
}

static void set_common_directory(parser *self, char *value)
{
    replace(&self->plan->directory, value);
}

static void set_path(parser *self, char *value)
{
    replace(&self->program->path, value);
}

static void set_label(parser *self, char *value)
{
    static char *pattern;
    (void)self;
    replace(&pattern, value ? value : "[%r] ");
    options.label = pattern;
}

static void merge_errors(parser *self, char *value)
{
    (void)self, (void)value;
    options.merge_errors = true;
}

static void set_output(parser *self, char *value)
{
    for (char *word; (word = strsep(&value, ","));)
        if (is_one_of(word, "tag rank tag-detailed tag-fullname"))
            set_label(self, NULL);
        else if (is_one_of(word, "merge merge-stderr-to-stdout"))
            merge_errors(self, NULL);
        else
            quit(STATUS_USAGE, "%s takes tag or merge, not \"%s\"", self->option, word);
}

static void set_input(parser *self, char *value)
{
    self->plan->input_rank = strcmp(value, "none") == 0 ? -1 : whole_number(self, value, 0, MAX_RANKS - 1);
}

static void set_time_limit(parser *self, char *value)
{
    char *end;
    options.time_limit = strtod(value, &end);
    if (end == value || *end || !(options.time_limit >= 0 && options.time_limit <= INT_MAX))
        quit(STATUS_USAGE, "%s needs a number of seconds, not \"%s\"", self->option, value);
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
        set_per_machine(self, strsep(&value, ":"));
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

/* Rank 0 writes it, perhaps from another directory. */
static void name_output(parser *self, const char *variable, const char *path)
{
    char *directory = get_current_dir_name();
    char *absolute = *path == '/' || !directory ? format("%s", path) : format("%s/%s", directory, path);
    variables_set(&self->plan->variables, variable, absolute);
    free(absolute);
    free(directory);
}

static bool ends_in(const char *path, const char *suffixes)
{
    return strrchr(path, '.') && is_one_of(strrchr(path, '.'), suffixes);
}

/* The ending is demanded so that a forgotten name does not overwrite the program. */
static void ask_for_profile(parser *self, char *value)
{
    if (!ends_in(value, ".html .htm .json"))
        quit(STATUS_USAGE, "%s needs a file whose name ends in .html or .json, not \"%s\"", self->option,
             value);
    name_output(self, "DUNLIN_PROFILE", value);
}

static void ask_for_trace(parser *self, char *value)
{
    if (!ends_in(value, ".json"))
        quit(STATUS_USAGE, "%s needs a file whose name ends in .json, not \"%s\"", self->option, value);
    name_output(self, "DUNLIN_TRACE", value);
}

static void stop_redirecting(parser *self, char *value)
{
    (void)value;
    strings_add(&self->plan->variables.settings, REDIRECT_OFF);
}

/* Of Open MPI's parameters, only that for the remote shell means anything here. */
static void set_parameter(parser *self, char *name)
{
    char *value = next_word(self);
    if (is_one_of(name, "plm_rsh_agent plm_ssh_agent orte_rsh_agent"))
        set_remote_shell(self, strsep(&value, ":"));
}

static void show_version(parser *self, char *value)
{
    (void)self, (void)value;
    puts("mpiexec (Dunlin) " DN_VERSION);
    fflush(stdout);
    _exit(0);
}

static void show_help(parser *self, char *value);

static const struct option {
    const char *names;
    const char *value; /* NULL if it takes none */
    void (*apply)(parser *, char *value);
    const char *help;
} table[] = {
    {"n np c", "N", set_processes, "run N processes of this program (default 1)"},
    {"host hosts H", "HOST[:SLOTS],...", add_hosts, "run on these hosts, filling their slots in turn"},
    {"hostfile machinefile f", "FILE", add_host_file, "the same, from lines such as a:4 or a slots=4"},
    {"ppn N npernode perhost", "N", set_per_machine, "give every host N slots"},
    {"pernode", NULL, place_one_per_host, "give every host one slot"},
    {"bynode rr", NULL, place_by_node, "deal the ranks out to the hosts one at a time"},
    {"localonly", NULL, stay_local, "do not take hosts from the Slurm allocation"},
    {"remote-shell launcher-exec bootstrap-exec", "COMMAND", set_remote_shell,
     "reach other hosts with this (or set DUNLIN_REMOTE_SHELL); default: ssh, or srun in an allocation"},
    {"launcher bootstrap", "ssh", set_launcher, "use ssh even in an allocation"},
    {"wdir wd", "DIRECTORY", set_directory, "run this program in DIRECTORY"},
    {"gwdir", "DIRECTORY", set_common_directory, "run all programs in DIRECTORY"},
    {"path", "DIRECTORIES", set_path, "look for this program there before PATH"},
    {"env genv", "NAME VALUE", set_variable, "set a variable for this program; with g, for all"},
    {"x", "NAME[=VALUE]", export_variable, "the same; for all if it comes before the first program"},
    {"initial-errhandler", "NAME", set_initial_errhandler, "start with this predefined error handler"},
    {"envlist genvlist", "NAME,...", export_only, "pass on only these variables"},
    {"envnone genvnone", NULL, export_only, "pass on no variables"},
    {"configfile app", "FILE", add_program_file, "read programs and their options from FILE, one a line"},
    {"l prepend-rank tag-output", NULL, set_label, "start each line of output with its rank"},
    {"prepend-pattern", "TEXT", set_label, "start each line with TEXT, in which %r is the rank"},
    {"merge-stderr-to-stdout", NULL, merge_errors, "send the ranks' standard error to standard output"},
    {"output", "tag,merge", set_output, "another spelling of the above"},
    {"stdin", "RANK|none", set_input, "the rank that reads standard input (default 0)"},
    {"timeout", "SECONDS", set_time_limit, "end the job after this time (or set MPIEXEC_TIMEOUT)"},
    {"bind-to", "share|socket|numa|l3cache|core|hwthread|none", set_binding,
     "default: share out the cores, if there are enough"},
    {"cpus-per-proc cpus-per-rank", "N", set_cores_per_rank, "bind each rank to N cores"},
    {"map-by", "MAPPING", set_mapping,
     "node, socket, numa, l3cache, or ppr:N: and one of them; with :PE=N for N cores"},
    {"cpu-set cpu-list", "LIST", set_cpus, "use only these processors, such as 0,2-5"},
    {"report-bindings", NULL, report_bindings, "print each rank's processors"},
    {"profile", "FILE.html", ask_for_profile, "write a page of where the time went; FILE.json for its data"},
    {"trace", "FILE.json", ask_for_trace, "write a timeline of the MPI calls, which Perfetto opens"},
    {"no-redirect", NULL, stop_redirecting, "leave programs with the MPI that they were linked with"},
    {"usize", "N", set_universe, "the value of MPI_UNIVERSE_SIZE"},
    {"version V", NULL, show_version, "print the version"},
    {"help h", NULL, show_help, "print this text"},
    /* What other launchers need to be told, and this one does not. */
    {"oversubscribe allow-run-as-root use-hwthread-cpus envall genvall byslot quiet q verbose v "
     "disable-auto-cleanup enable-recovery noprefix",
     NULL, NULL, NULL},
    {"rmk iface rank-by prefix arch soft", "", NULL, NULL},
    {"mca gmca omca prtemca pmixmca", "", set_parameter, NULL},
};
static const struct option *const table_end = table + sizeof table / sizeof *table;

static void show_help(parser *self, char *value)
{
    (void)self, (void)value;
    puts("Usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...\n"
         "Runs the programs as one MPI job. An option takes one dash or two.\n");
    for (const struct option *option = table; option->help; option++) {
        printf("  -");
        for (const char *letter = option->names; *letter; letter++)
            printf(*letter == ' ' ? ",%c-" : "%c", *letter);
        printf(" %s\n        %s\n", option->value ? option->value : "", option->help);
    }
    puts(
        "\nOptions such as --oversubscribe, --allow-run-as-root and --mca are accepted and not needed.\n"
        "The exit status is that of the first rank to fail, 128 + N for signal N, or 124 at the time limit.");
    fflush(stdout);
    _exit(0);
}

static void read_option(parser *self)
{
    char *word = *self->rest++;
    char *name = word + (word[1] == '-' ? 2 : 1), *attached = strchr(name, '=');
    const struct option *option = table;

    self->option = word;
    while (option < table_end && !is_among(name, strcspn(name, "="), option->names))
        option++;
    if (option == table_end || (attached && !option->value))
        quit(STATUS_USAGE, "unknown option %s (see mpiexec --help)", word);
    char *value = attached ? attached + 1 : option->value ? next_word(self) : NULL;
    if (option->apply)
        option->apply(self, value);
}

static void read_programs(parser *self, char **words)
{
    self->rest = words;
    do {
        int before = self->plan->program_count;
        program read = {0};
        self->program = &read;
        while (*self->rest && **self->rest == '-' && strcmp(*self->rest, "--") != 0)
            read_option(self);
        self->program = NULL;
        if (self->plan->program_count > before) {
            if (read.processes || read.directory || read.path || read.hosts.count ||
                read.variables.settings.count)
                quit(STATUS_USAGE, "an option for one program belongs on its line in the file");
            return;
        }
        self->rest += *self->rest && strcmp(*self->rest, "--") == 0;
        while (*self->rest && strcmp(*self->rest, ":") != 0)
            strings_add(&read.words, *self->rest++);
        if (read.words.count == 0)
            quit(STATUS_USAGE, "no program to run (see mpiexec --help)");
        *plan_add_program(self->plan) = read;
    } while (*self->rest++);
}

static void apply_variable(const char *name, void (*apply)(parser *, char *value))
{
    char *value = getenv(name);
    if (value && *value)
        apply(&(parser){.option = name}, value);
}

static void set_link_seconds(parser *self, char *value)
{
    channels_set_patience(whole_number(self, value, 1, INT_MAX));
}

void options_from_environment(void)
{
    apply_variable("DUNLIN_REMOTE_SHELL", set_remote_shell);
    apply_variable("DUNLIN_LINK_SECONDS", set_link_seconds);
}

void plan_from_command_line(plan *result, char **words)
{
    static const char link_setting[] = "DUNLIN_LINK_SECONDS=";
    parser self = {.plan = result, .per_level = LEVELS};
    start_failure failure;

    *result = (plan){.binding = {.kind = BIND_SHARE, .parts = 1}};
    apply_variable("MPIEXEC_TIMEOUT", set_time_limit);
    options_from_environment();
    read_programs(&self, words);
    for (char **setting = environ; *setting; setting++)
        strings_add(&result->environment, *setting);
    for (char **setting = result->variables.settings.items; setting && *setting; setting++)
        if (strncmp(*setting, link_setting, strlen(link_setting)) == 0)
            set_link_seconds(&(parser){.option = "DUNLIN_LINK_SECONDS"}, *setting + strlen(link_setting));

    if (self.per_level < LEVELS)
        result->per_host =
            dn_min((long long)result->per_host * count_parts(topology(), self.per_level), MAX_RANKS);
    if (!placement_settle(result, &failure))
        quit(failure.status, "in Slurm's list of nodes: %s", failure.reason);
    if (result->input_rank >= plan_size(result))
        quit(STATUS_USAGE, "there is no rank %d to read standard input", result->input_rank);
}
