/* ranks/command.c: finds a program's directory and file, and makes its environment. */
#include "ranks/command.h"

#include "boot/ticket.h"
#include "support/allocate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char **entry_for(const command *self, const char *setting)
{
    size_t length = strcspn(setting, "=") + 1;
    char **entry = self->environment + OWN_VARIABLES;
    while (*entry && strncmp(*entry, setting, length) != 0)
        entry++;
    return entry;
}

static void apply(command *self, const strings *settings)
{
    for (int i = 0; i < settings->count; i++)
        *entry_for(self, settings->items[i]) = settings->items[i];
}

static bool check_settings(const strings *settings, start_failure *failure)
{
    static const char own[] =
        "PMI_RANK PMI_SIZE PMI_FD MPI_LOCALRANKID MPI_LOCALNRANKS " DN_TICKET_VARIABLE " " DN_PARENT_VARIABLE;

    for (int i = 0; i < settings->count; i++) {
        const char *setting = settings->items[i];
        if (is_among(setting, strcspn(setting, "="), own))
            return refuse(failure, STATUS_USAGE, "cannot set %s: mpiexec sets that variable itself", setting);
    }
    return true;
}

static void make_environment(command *self, const job_spec *spec, const program *program)
{
    bool inherits = program_inherits(program, spec);
    int given = spec->environment.count + spec->variables.settings.count + program->variables.settings.count;
    self->environment = allocate(OWN_VARIABLES + given + 3 + REDIRECT_VARIABLES, sizeof(char *));

    /* Without the variables that Slurm sets for it, a process may not use the Slingshot network. */
    for (int i = 0, count = OWN_VARIABLES; i < spec->environment.count; i++) {
        char *setting = spec->environment.items[i];
        if (inherits ? !is_outer_identity(setting) : starts_with(setting, "SLINGSHOT_"))
            self->environment[count++] = setting;
    }
    apply(self, &spec->variables.settings);
    apply(self, &program->variables.settings);
    if (self->directory)
        *entry_for(self, "PWD=") = self->made[0] = format("PWD=%s", self->directory);
    if (spec->parent)
        *entry_for(self, DN_PARENT_VARIABLE "=") = self->made[1] =
            format(DN_PARENT_VARIABLE "=%s", spec->parent);
}

/* The search goes on past a file that cannot be run, and remembers it. */
typedef struct {
    const char *name;
    char *found;
    int reason;
} file_search;

static void look_in(file_search *self, const char *directory)
{
    if (self->found)
        return;
    char *candidate = path_under(directory, self->name);
    struct stat file;
    if (stat(candidate, &file) == 0) {
        if (S_ISREG(file.st_mode) && access(candidate, X_OK) == 0) {
            self->found = candidate;
            return;
        }
        self->reason = S_ISDIR(file.st_mode) ? EISDIR : EACCES;
    }
    free(candidate);
}

static void look_along(file_search *self, const char *path, const char *base)
{
    char *copy = format("%s", path ? path : "");
    for (char *rest = copy, *entry; !self->found && (entry = strsep(&rest, ":"));) {
        char *directory = path_under(base, entry);
        if (*entry)
            look_in(self, directory);
        free(directory);
    }
    free(copy);
}

static bool find_file(command *self, const program *program, const char *here, const char *base,
                      start_failure *failure)
{
    file_search search = {.name = self->words[0], .reason = ENOENT};
    const char *path = *entry_for(self, "PATH=");

    if (!strchr(search.name, '/')) {
        look_along(&search, program->path, base);
        look_along(&search, path ? path + strlen("PATH=") : getenv("PATH"), base);
    }
    if (self->directory)
        look_in(&search, self->directory);
    look_in(&search, base);
    look_along(&search, program->path, base);
    look_in(&search, here);
    self->file = search.found;
    return search.found || refuse(failure, search.reason == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
                                  "cannot run %s: %s", search.name, strerror(search.reason));
}

static bool find_directory(command *self, const char *base, const char *name, start_failure *failure)
{
    char *wanted = path_under(base, name), *inside = format("%s/.", wanted);
    self->directory = realpath(inside, NULL);
    if (!self->directory)
        refuse(failure, STATUS_CANNOT_RUN, "cannot run in %s: %s", wanted, strerror(errno));
    free(inside);
    free(wanted);
    return self->directory;
}

bool command_prepare(command *self, const job_spec *spec, const program *program, start_failure *failure)
{
    *self = (command){.words = program->words.items};
    if (!check_settings(&spec->variables.settings, failure) ||
        !check_settings(&program->variables.settings, failure))
        return false;
    if (program->directory && !find_directory(self, spec->directory, program->directory, failure))
        return false;
    if (!program->directory && spec->directory && !find_directory(self, NULL, spec->directory, failure))
        return false;
    make_environment(self, spec, program);

    char *here = getcwd(NULL, 0), *base = path_under(here, spec->directory ? spec->directory : ".");
    bool found = find_file(self, program, spec->parent || !here ? base : here, base, failure);
    free(base);
    free(here);
    return found;
}

void command_free(command *self)
{
    free(self->file);
    free(self->directory);
    free(self->environment);
    free(self->made[0]);
    free(self->made[1]);
    free(self->made[2]);
    free(self->made_words);
    for (int i = 0; i < REDIRECT_VARIABLES; i++)
        free(self->redirection[i]);
}

char *installation_prefix(void)
{
    char *prefix = realpath("/proc/self/exe", NULL);
    for (int level = 0; prefix && level < 2 && strchr(prefix, '/'); level++)
        *strrchr(prefix, '/') = '\0';
    return prefix;
}
