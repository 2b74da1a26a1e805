/* options.c: the command line, in the spellings of the standard, of MPICH and of Open MPI. */
#include "audit/redirection.h"
#include "binding.h"
#include "boot/ticket.h"
#include "plan.h"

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
    int per_machine;    /* from -ppn; it stands in for -n */
    int slots;          /* from a list of hosts; it stands in for both */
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
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        quit(STATUS_USAGE, "%s needs a number from %d to %d, not \"%s\"", self->option, least, most, text);
    return number;
}

/* Whether the first `length` characters of `text` are one of the words in `list`. */
static bool is_among(const char *text, size_t length, const char *list)
{
    for (; *list; list += strspn(list, " ")) {
        size_t word = strcspn(list, " ");
        if (word == length && strncmp(list, text, length) == 0)
            return true;
        list += word;
    }
    return false;
}

static bool is_one_of(const char *text, const char *list)
{
    return is_among(text, strlen(text), list);
}

static void replace(char **place, const char *text)
{
    free(*place);
    *place = format("%s", text);
}

/* Calls `use` with the words of each line that has any. '#' starts a comment. */
static void read_lines(parser *self, const char *path, void (*use)(parser *, char **))
{
    FILE *file = fopen(path, "re");
    if (!file)
        quit(STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        strings words = {0};
        for (char *rest = line, *word; (word = strsep(&rest, " \t\r\n")) && *word != '#';)
            if (*word)
                strings_add(&words, word);
        if (words.count > 0)
            use(self, words.items);
        strings_free(&words);
    }
    free(line);
    fclose(file);
}

static void set_processes(parser *self, char *value)
{
    self->program->processes = whole_number(self, value, 1, MAX_RANKS);
}

static void set_per_machine(parser *self, char *value)
{
    self->per_machine = whole_number(self, value, 1, MAX_RANKS);
}

static void set_universe(parser *self, char *value)
{
    options.universe_size = is_one_of(value, "SYSTEM INFINITE") ? 0 : whole_number(self, value, 1, INT_MAX);
}

static void add_host(parser *self, char **words)
{
    char *slots = words[0];
    const char *host = strsep(&slots, ":");

    if (!dn_machine_is_named(host))
        quit(STATUS_USAGE, "cannot run on \"%s\": a job must stay on this machine", host);
    for (char **word = words + 1; *word; word++)
        if (strncmp(*word, "slots=", 6) == 0)
            slots = *word + 6;
    self->slots += slots ? whole_number(self, slots, 1, MAX_RANKS) : 1;
}

static void add_hosts(parser *self, char *value)
{
    for (char *host; (host = strsep(&value, ","));)
        add_host(self, (char *[]){host, NULL});
}

static void add_host_file(parser *self, char *value)
{
    read_lines(self, value, add_host);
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
    variables_set(scope(self), "DUNLIN_INITIAL_ERRHANDLER", value);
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

static void set_errhandler(parser *self, char *value)
{
    variables_set(&self->program->variables, DN_ERRHANDLER_VARIABLE, value);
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

static void set_binding(parser *self, char *value)
{
    const char *unit = strsep(&value, ":");

    if (is_one_of(unit, "none"))
        self->plan->binding = BIND_NONE;
    else if (is_one_of(unit, "core l1cache l2cache"))
        self->plan->binding = BIND_CORE;
    else if (is_one_of(unit, "hwthread"))
        self->plan->binding = BIND_THREAD;
    else if (is_one_of(unit, "share socket package numa l3cache"))
        self->plan->binding = BIND_SHARE;
    else
        quit(STATUS_USAGE, "%s takes share, core, hwthread or none, not \"%s\"", self->option, unit);
    if (value && *value >= '0' && *value <= '9')
        self->plan->cores_per_rank = whole_number(self, value, 1, DN_MAX_CPUS);
}

static void set_cores_per_rank(parser *self, char *value)
{
    self->plan->binding = BIND_CORE;
    self->plan->cores_per_rank = whole_number(self, value, 1, DN_MAX_CPUS);
}

/* On one machine, only two parts of a mapping matter: "ppr:N:node" and "PE=N". */
static void set_mapping(parser *self, char *value)
{
    for (char *part; (part = strsep(&value, ":,"));)
        if (strncasecmp(part, "pe=", 3) == 0)
            set_cores_per_rank(self, part + 3);
        else if (strcmp(part, "ppr") == 0 && value)
            set_per_machine(self, strsep(&value, ":"));
}

static void set_cpus(parser *self, char *value)
{
    dn_cpus cpus;
    if (!cpus_parse(value, &cpus) || sched_setaffinity(0, sizeof cpus, cpus.set) != 0)
        quit(STATUS_USAGE, "%s needs a list of this machine's processors, such as 0,2-5, not \"%s\"",
             self->option, value);
}

static void report_bindings(parser *self, char *value)
{
    (void)value;
    self->plan->report_bindings = true;
}

static void stop_redirecting(parser *self, char *value)
{
    (void)value;
    strings_add(&self->plan->variables.settings, REDIRECT_OFF);
}

static void skip_pair(parser *self, char *value)
{
    (void)value;
    next_word(self);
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
    {"ppn N npernode", "N", set_per_machine, "the same, for each program that has no -n"},
    {"wdir wd", "DIRECTORY", set_directory, "run this program in DIRECTORY"},
    {"gwdir", "DIRECTORY", set_common_directory, "run all programs in DIRECTORY"},
    {"path", "DIRECTORIES", set_path, "look for this program there before PATH"},
    {"env genv", "NAME VALUE", set_variable, "set a variable for this program; with g, for all"},
    {"x", "NAME[=VALUE]", export_variable, "the same; for all if it comes before the first program"},
    {"initial-errhandler", "NAME", set_initial_errhandler, "start with this predefined error handler"},
    {"envlist genvlist", "NAME,...", export_only, "pass on only these variables"},
    {"envnone genvnone", NULL, export_only, "pass on no variables"},
    {"initial-errhandler", "NAME", set_errhandler,
     "this program's first error handler, such as mpi_errors_return"},
    {"configfile app", "FILE", add_program_file, "read programs and their options from FILE, one a line"},
    {"l prepend-rank tag-output", NULL, set_label, "start each line of output with its rank"},
    {"prepend-pattern", "TEXT", set_label, "start each line with TEXT, in which %r is the rank"},
    {"merge-stderr-to-stdout", NULL, merge_errors, "send the ranks' standard error to standard output"},
    {"output", "tag,merge", set_output, "another spelling of the above"},
    {"stdin", "RANK|none", set_input, "the rank that reads standard input (default 0)"},
    {"timeout", "SECONDS", set_time_limit, "end the job after this time (or set MPIEXEC_TIMEOUT)"},
    {"bind-to", "share|core|hwthread|none", set_binding, "default: share out the cores, if there are enough"},
    {"cpus-per-proc cpus-per-rank", "N", set_cores_per_rank, "bind each rank to N cores"},
    {"map-by", "MAPPING", set_mapping, "ppr:N:node and PE=N are followed; the rest is ignored"},
    {"cpu-set cpu-list", "LIST", set_cpus, "use only these processors, such as 0,2-5"},
    {"report-bindings", NULL, report_bindings, "print each rank's processors"},
    {"host hosts H", "HOST[:N],...", add_hosts, "each must be this machine"},
    {"hostfile machinefile f", "FILE", add_host_file, "the same, one a line"},
    {"no-redirect", NULL, stop_redirecting, "leave programs with the MPI that they were linked with"},
    {"usize", "N", set_universe, "the value of MPI_UNIVERSE_SIZE"},
    {"version V", NULL, show_version, "print the version"},
    {"help h", NULL, show_help, "print this text"},
    /* What other launchers need to be told, and this one does not. */
    {"oversubscribe allow-run-as-root use-hwthread-cpus envall genvall localonly quiet q verbose v "
     "disable-auto-cleanup enable-recovery noprefix",
     NULL, NULL, NULL},
    {"launcher bootstrap rmk iface rank-by prefix arch soft", "", NULL, NULL},
    {"mca gmca omca prtemca pmixmca", "", skip_pair, NULL},
};
static const struct option *const table_end = table + sizeof table / sizeof *table;

static void show_help(parser *self, char *value)
{
    (void)self, (void)value;
    puts("Usage: mpiexec [OPTION]... PROGRAM [ARGUMENT]... [: [OPTION]... PROGRAM [ARGUMENT]...]...\n"
         "Runs the programs as one MPI job on this machine. An option takes one dash or two.\n");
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
            if (read.processes || read.directory || read.path || read.variables.settings.count)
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

void plan_from_command_line(plan *result, char **words)
{
    parser self = {.plan = result, .option = "MPIEXEC_TIMEOUT"};
    char *time_limit = getenv(self.option);

    *result = (plan){.binding = BIND_SHARE, .cores_per_rank = 1};
    if (time_limit && *time_limit)
        set_time_limit(&self, time_limit);
    read_programs(&self, words);

    int unsaid = self.per_machine                           ? self.per_machine
                 : self.slots && result->program_count == 1 ? self.slots
                                                            : 1;
    for (int i = 0; i < result->program_count; i++)
        if (result->programs[i].processes == 0)
            result->programs[i].processes = unsaid;
    if (result->input_rank >= plan_size(result))
        quit(STATUS_USAGE, "there is no rank %d to read standard input", result->input_rank);
}
