/* options/command_line.c: the command line, in the spellings of the standard, of MPICH and of Open MPI. */
#include "options/command_line.h"

#include "audit/redirection.h"
#include "options/options.h"
#include "options/parameters.h"
#include "options/parser.h"
#include "options/placement_options.h"
#include "options/variable_options.h"
#include "placement/host_choice.h"
#include "support/lines.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void read_programs(parser *self, char **words);

static void set_processes(parser *self, char *value)
{
    self->program->processes = whole_number(self, value, 1, MAX_RANKS);
}

static void set_universe(parser *self, char *value)
{
    options.universe_size = is_one_of(value, "SYSTEM INFINITE") ? 0 : whole_number(self, value, 1, INT_MAX);
}

static bool add_program_line(void *subject, char **words, start_failure *failure)
{
    (void)failure;
    read_programs(subject, words);
    return true;
}

static void add_program_file(parser *self, char *value)
{
    static bool reading;
    char **rest = self->rest;
    start_failure failure;

    if (reading || *rest)
        quit(STATUS_USAGE, "%s must come last, and only once", self->option);
    reading = true;
    if (!read_lines(value, add_program_line, self, &failure))
        quit(failure.status, "%s", failure.reason);
    self->rest = rest;
}

static void set_soft(parser *self, char *value)
{
    replace(&self->program->soft, value);
}

static void set_architecture(parser *self, char *value)
{
    start_failure failure;

    (void)self;
    if (!check_architecture(value, &failure))
        quit(failure.status, "%s", failure.reason);
}

static void refuse_to_recover(parser *self, char *value)
{
    (void)value;
    quit(STATUS_USAGE, "%s cannot be obeyed: a rank that fails always ends its job", self->option);
}

static void set_directory(parser *self, char *value)
{
    replace(&self->program->directory, value);
}

static void set_common_directory(parser *self, char *value)
{
    replace(&self->spec->directory, value);
}

static void set_path(parser *self, char *value)
{
    replace(&self->program->path, value);
}

static void set_label(parser *self, char *value)
{
    static char *pattern;

    if (value && strstr(value, "%t"))
        quit(STATUS_USAGE, "%s takes %%r for the rank and %%h for the host, but no %%t", self->option);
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
    self->spec->input_rank = strcmp(value, "none") == 0 ? -1 : whole_number(self, value, 0, MAX_RANKS - 1);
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
    variables_set(&self->spec->variables, "DUNLIN_CHECK", "1");
}

/* Rank 0 writes it, perhaps from another directory. */
static void name_output(parser *self, const char *variable, const char *path)
{
    char *directory = get_current_dir_name();
    char *absolute = path_under(directory, path);
    variables_set(&self->spec->variables, variable, absolute);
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
    strings_add(&self->spec->variables.settings, REDIRECT_OFF);
}

static void show_version(parser *self, char *value)
{
    (void)self, (void)value;
    puts("mpiexec (Dunlin) " DN_VERSION);
    fflush(stdout);
    _exit(0);
}

static void show_help(parser *self, char *value);

static const option_row general_options[] = {
    {"n np c", "N", set_processes, "run N processes of this program (default: the hosts' slots, or 1)"},
    {"wdir wd", "DIRECTORY", set_directory, "run this program in DIRECTORY"},
    {"gwdir", "DIRECTORY", set_common_directory, "run all programs in DIRECTORY"},
    {"path", "DIRECTORIES", set_path, "look for this program there before PATH"},
    {"configfile app", "FILE", add_program_file, "read programs and their options from FILE, one a line"},
    {"l prepend-rank tag-output", NULL, set_label, "start each line of output with its rank"},
    {"prepend-pattern", "TEXT", set_label,
     "start each line with TEXT, in which %r is the rank and %h the host"},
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
    /* Not in the help. */
    {"soft", "", set_soft, NULL},
    {"arch", "", set_architecture, NULL},
    {"disable-auto-cleanup enable-recovery", NULL, refuse_to_recover, NULL},
    /* What other launchers need to be told, and this one does not. */
    {"oversubscribe allow-run-as-root quiet q verbose v noprefix", NULL, NULL, NULL},
    {0},
};

static const option_row *const tables[] = {general_options, variable_options, placement_options, NULL};

static void show_help(parser *self, char *value)
{
    (void)self, (void)value;
    puts("Usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...\n"
         "Runs the programs as one MPI job. An option takes one dash or two.\n");
    for (const option_row *const *table = tables; *table; table++)
        for (const option_row *each = *table; each->help; each++) {
            printf("  -");
            for (const char *letter = each->names; *letter; letter++)
                printf(*letter == ' ' ? ",%c-" : "%c", *letter);
            printf(" %s\n        %s\n", each->value ? each->value : "", each->help);
        }
    puts(
        "\nOptions such as --oversubscribe and --allow-run-as-root are accepted and not needed.\n"
        "The exit status is that of the first rank to fail, 128 + N for signal N, or 124 at the time limit.");
    fflush(stdout);
    _exit(0);
}

static void read_programs(parser *self, char **words)
{
    self->rest = words;
    do {
        int before = self->spec->program_count;
        program read = {0};
        self->program = &read;
        while (*self->rest && **self->rest == '-' && strcmp(*self->rest, "--") != 0)
            read_option(self);
        self->program = NULL;
        if (self->spec->program_count > before) {
            if (read.processes || read.directory || read.path || read.hosts.count || read.soft ||
                read.variables.settings.count || read.variables.inheritance != INHERIT_UNSAID)
                quit(STATUS_USAGE, "an option for one program belongs on its line in the file");
            return;
        }
        self->rest += *self->rest && strcmp(*self->rest, "--") == 0;
        while (*self->rest && strcmp(*self->rest, ":") != 0)
            strings_add(&read.words, *self->rest++);
        if (read.words.count == 0)
            quit(STATUS_USAGE, "no program to run (see mpiexec --help)");
        *spec_add_program(self->spec) = read;
    } while (*self->rest++);
}

/* Before there is a spec, only the launcher's own variables count. */
static char *variable(const parser *self, const char *name)
{
    const char *value = self->spec ? spec_variable(self->spec, name) : getenv(name);
    return value && *value ? (char *)value : NULL;
}

static void read_seconds(parser *self, const char *name, int least, int most, int *seconds)
{
    self->option = name;
    if (variable(self, name))
        *seconds = whole_number(self, variable(self, name), least, most);
}

static void read_own_variables(parser *self)
{
    read_seconds(self, "DUNLIN_GRACE_SECONDS", 0, INT_MAX / 1000, &options.grace_seconds);
    read_seconds(self, "DUNLIN_LINK_SECONDS", 1, INT_MAX, &options.link_seconds);
    self->option = "DUNLIN_REMOTE_SHELL";
    if (variable(self, self->option))
        apply_default(self, "remote-shell", variable(self, self->option));
}

void options_from_environment(void)
{
    parser self = {.tables = tables, .is_default = true};

    read_own_variables(&self);
    strings_free(&self.options_seen);
}

/* What the command line sets for the ranks comes first, then this launcher's variables, then others'. */
static void read_defaults(parser *self)
{
    job_spec *result = self->spec;

    self->is_default = true;
    for (int i = 0; i < result->program_count; i++)
        apply_parameters(self, &result->programs[i].variables.settings);
    apply_parameters(self, &result->variables.settings);
    read_own_variables(self);
    self->option = "MPIEXEC_TIMEOUT";
    if (getenv(self->option) && *getenv(self->option))
        apply_default(self, "timeout", getenv(self->option));
    if (!is_nested())
        apply_parameters(self, &result->environment);
}

static void require_this_host(const host_list *hosts)
{
    for (int i = 0; i < hosts->count; i++)
        if (hosts->entries[i].host != this_host())
            quit(STATUS_USAGE, "the launcher fork cannot reach %s", hosts->entries[i].host->name);
}

static void obey_launcher(const job_spec *result, const char *name)
{
    for (const program *each = result->programs; each < result->programs + result->program_count; each++)
        if (is_one_of(name, "fork"))
            require_this_host(each->hosts.count > 0 ? &each->hosts : &result->hosts);
    if (is_one_of(name, "ssh rsh") && !options.remote_shell)
        replace(&options.remote_shell, is_one_of(name, "ssh") ? USUAL_REMOTE_SHELL : name);
}

void spec_from_command_line(job_spec *result, char **words)
{
    parser self = {.tables = tables, .spec = result};
    start_failure failure;

    *result = (job_spec){.binding = {.kind = BIND_SHARE, .parts = 1}};
    read_programs(&self, words);
    for (char **setting = environ; *setting; setting++)
        strings_add(&result->environment, *setting);
    read_defaults(&self);
    if (!host_choice_settle(result, &self.policy, &failure))
        quit(failure.status, "%s", failure.reason);
    if (options.universe_size == 0 && host_list_slots(&result->hosts) > spec_size(result))
        options.universe_size = dn_min(host_list_slots(&result->hosts), MAX_RANKS);
    if (self.launcher_name)
        obey_launcher(result, self.launcher_name);
    if (result->input_rank >= spec_size(result))
        quit(STATUS_USAGE, "there is no rank %d to read standard input", result->input_rank);

    strings_free(&self.options_seen);
    strings_free(&self.variables_seen);
    policy_free(&self.policy);
    free(self.launcher_name);
}
