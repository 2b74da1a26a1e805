/* options.c: the command line, in the spellings of the standard, of MPICH and of Open MPI. */
#include "audit/redirection.h"
#include "base/compiler.h"
#include "boot/ticket.h"
#include "channel.h"
#include "parser.h"
#include "placement.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Batch systems commonly kill 30 s after their SIGTERM, and mpiexec should not be the first to do so. */
launcher_options options = {.grace_seconds = 35};

static void read_programs(parser *self, char **words);

static void set_processes(parser *self, char *value)
{
    self->program->processes = whole_number(self, value, 1, MAX_RANKS);
}

static void set_universe(parser *self, char *value)
{
    options.universe_size = is_one_of(value, "SYSTEM INFINITE") ? 0 : whole_number(self, value, 1, INT_MAX);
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

static void ask_for_checks(parser *self, char *value)
{
    (void)value;
    variables_set(&self->plan->variables, "DUNLIN_CHECK", "1");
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

static void show_version(parser *self, char *value)
{
    (void)self, (void)value;
    puts("mpiexec (Dunlin) " DN_VERSION);
    fflush(stdout);
    _exit(0);
}

static void show_help(parser *self, char *value);

static const option general_options[] = {
    {"n np c", "N", set_processes, "run N processes of this program (default: the hosts' slots, or 1)"},
    {"wdir wd", "DIRECTORY", set_directory, "run this program in DIRECTORY"},
    {"gwdir", "DIRECTORY", set_common_directory, "run all programs in DIRECTORY"},
    {"path", "DIRECTORIES", set_path, "look for this program there before PATH"},
    {"env genv", "NAME VALUE", set_variable, "set a variable for this program; with g, for all"},
    {"x", "NAME[=VALUE]", export_variable, "set a variable; for all, if before the first program"},
    {"initial-errhandler", "NAME", set_initial_errhandler, "start with this predefined error handler"},
    {"envlist genvlist", "NAME,...", export_only, "pass on only these variables"},
    {"envnone genvnone", NULL, export_only, "pass on no variables"},
    {"configfile app", "FILE", add_program_file, "read programs and their options from FILE, one a line"},
    {"l prepend-rank tag-output", NULL, set_label, "start each line of output with its rank"},
    {"prepend-pattern", "TEXT", set_label, "start each line with TEXT, in which %r is the rank"},
    {"merge-stderr-to-stdout", NULL, merge_errors, "send the ranks' standard error to standard output"},
    {"output", "tag,merge", set_output, "another spelling of -l and -merge-stderr-to-stdout"},
    {"stdin", "RANK|none", set_input, "the rank that reads standard input (default 0)"},
    {"timeout", "SECONDS", set_time_limit, "end the job after this time (or set MPIEXEC_TIMEOUT)"},
    {"check", NULL, ask_for_checks, "find mistakes that the program may get away with elsewhere"},
    {"profile", "FILE.html", ask_for_profile, "write a page of where the time went; FILE.json for its data"},
    {"trace", "FILE.json", ask_for_trace, "write a timeline of the MPI calls, which Perfetto opens"},
    {"no-redirect", NULL, stop_redirecting, "leave programs with the MPI that they were linked with"},
    {"usize", "N", set_universe, "the value of MPI_UNIVERSE_SIZE"},
    {"version V", NULL, show_version, "print the version"},
    {"help h", NULL, show_help, "print the usage"},
    /* What other launchers need to be told, and this one does not. */
    {"oversubscribe allow-run-as-root use-hwthread-cpus envall genvall byslot quiet q verbose v "
     "disable-auto-cleanup enable-recovery noprefix",
     NULL, NULL, NULL},
    {"rmk iface rank-by prefix arch soft", "", NULL, NULL},
    {0},
};

static const option *const tables[] = {general_options, layout_options, NULL};

static void show_help(parser *self, char *value)
{
    (void)self, (void)value;
    puts("Usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...\n"
         "Runs the programs as one MPI job. An option takes one dash or two.\n");
    for (const option *const *table = tables; *table; table++)
        for (const option *each = *table; each->help; each++) {
            printf("  -");
            for (const char *letter = each->names; *letter; letter++)
                printf(*letter == ' ' ? ",%c-" : "%c", *letter);
            printf(" %s\n        %s\n", each->value ? each->value : "", each->help);
        }
    puts(
        "\nOptions such as --oversubscribe, --allow-run-as-root and --mca are accepted and not needed.\n"
        "The exit status is that of the first rank to fail, 128 + N for signal N, or 124 at the time limit.");
    fflush(stdout);
    _exit(0);
}

static const option *find_option(const char *name, size_t length)
{
    for (const option *const *table = tables; *table; table++)
        for (const option *each = *table; each->names; each++)
            if (is_among(name, length, each->names))
                return each;
    return NULL;
}

static void read_option(parser *self)
{
    char *word = *self->rest++;
    char *name = word + (word[1] == '-' ? 2 : 1), *attached = strchr(name, '=');
    const option *found = find_option(name, strcspn(name, "="));

    self->option = word;
    if (!found || (attached && !found->value))
        quit(STATUS_USAGE, "unknown option %s (see mpiexec --help)", word);
    char *value = attached ? attached + 1 : found->value ? next_word(self) : NULL;
    if (found->apply)
        found->apply(self, value);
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

static void set_grace_seconds(parser *self, char *value)
{
    options.grace_seconds = whole_number(self, value, 0, INT_MAX / 1000);
}

void options_from_environment(void)
{
    apply_variable("DUNLIN_GRACE_SECONDS", set_grace_seconds);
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
