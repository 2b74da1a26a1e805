/* placement/job_spec.c: building and freeing specs. */
#include "placement/job_spec.h"

#include "base/spelling.h"
#include "boot/ticket.h"
#include "support/allocate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

void variables_set(variables *self, const char *name, const char *value)
{
    char *setting = format("%s=%s", name, value);
    strings_add(&self->settings, setting);
    free(setting);
}

bool is_outer_identity(const char *setting)
{
    static const char *const starts[] = {
        "PMI_",
        "PMIX_RANK=",
        "OMPI_COMM_WORLD_",
        "PALS_RANKID=",
        "SLURM_STEP_NUM_TASKS=",
        "MPI_LOCALRANKID=",
        "MPI_LOCALNRANKS=",
        DN_TICKET_VARIABLE "=",
        DN_PARENT_VARIABLE "=",
    };
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(setting, starts[i]))
            return true;
    return false;
}

void variables_export(variables *self, const char *entry)
{
    if (strchr(entry, '=')) {
        strings_add(&self->settings, entry);
    } else if (getenv(entry)) {
        char *setting = format("%s=%s", entry, getenv(entry));
        if (!is_outer_identity(setting))
            strings_add(&self->settings, setting);
        free(setting);
    }
}

static const char *find_value(const strings *settings, const char *name)
{
    for (int i = settings->count - 1; i >= 0; i--)
        if (starts_with(settings->items[i], name) && settings->items[i][strlen(name)] == '=')
            return settings->items[i] + strlen(name) + 1;
    return NULL;
}

const char *spec_variable(const job_spec *self, const char *name)
{
    const char *own = find_value(&self->programs[0].variables.settings, name);
    const char *common = find_value(&self->variables.settings, name);
    return own ? own : common ? common : find_value(&self->environment, name);
}

bool program_inherits(const program *self, const job_spec *spec)
{
    const variables *deciding =
        self->variables.inheritance != INHERIT_UNSAID ? &self->variables : &spec->variables;
    return deciding->inheritance != INHERIT_NOTHING;
}

/* The list has triplets such as "2:10:2,7", as in Fortran. */
bool program_check_soft(const program *self, start_failure *failure)
{
    long count = self->processes;

    for (char *rest = self->soft; rest; rest = *rest == ',' ? rest + 1 : NULL) {
        long first = strtol(rest, &rest, 10), last = *rest == ':' ? strtol(rest + 1, &rest, 10) : first;
        long step = *rest == ':' ? strtol(rest + 1, &rest, 10) : 1;
        bool is_between = step > 0 ? first <= count && count <= last : last <= count && count <= first;
        if (step != 0 && is_between && (count - (__int128)first) % step == 0)
            return true;
    }
    return !self->soft || refuse(failure, STATUS_USAGE,
                                 "soft is \"%s\", which leaves out %ld; Dunlin starts all processes or none",
                                 self->soft, count);
}

bool check_architecture(const char *name, start_failure *failure)
{
    struct utsname system;

    uname(&system);
    return strcasecmp(name, system.machine) == 0 ||
           refuse(failure, STATUS_USAGE, "arch is \"%s\", but all hosts must be %s, as this one is", name,
                  system.machine);
}

program *spec_add_program(job_spec *self)
{
    self->programs = resize(self->programs, self->program_count + 1, sizeof(program));
    self->programs[self->program_count] = (program){0};
    return &self->programs[self->program_count++];
}

/* Anything past MAX_RANKS counts as one more than that, so the sum cannot overflow. */
int spec_size(const job_spec *self)
{
    long long size = 0;
    for (int i = 0; i < self->program_count; i++)
        size += self->programs[i].processes;
    return size > MAX_RANKS ? MAX_RANKS + 1 : size;
}

void spec_free(job_spec *self)
{
    for (int i = 0; i < self->program_count; i++) {
        program *each = &self->programs[i];
        strings_free(&each->words);
        strings_free(&each->variables.settings);
        free(each->directory);
        free(each->path);
        free(each->soft);
        free(each->hosts.entries);
    }
    strings_free(&self->variables.settings);
    free(self->programs);
    free(self->directory);
    free(self->parent);
    strings_free(&self->environment);
    free(self->cpus);
    strings_free(&self->rank_slots);
    free(self->hosts.entries);
    free(self->host_numbers);
}

static void check_spelling(const strings *entries, char **warned)
{
    for (int i = 0; i < entries->count; i++) {
        const char *entry = entries->items[i];
        if (!dn_spelling_check(entry, *warned))
            continue;
        char *longer = format("%s%.*s ", *warned, (int)strcspn(entry, "="), entry);
        free(*warned);
        *warned = longer;
    }
}

void spec_check_spelling(job_spec *self)
{
    char *warned = format("%s", dn_spelling_warned());

    check_spelling(&self->environment, &warned);
    check_spelling(&self->variables.settings, &warned);
    for (int i = 0; i < self->program_count; i++)
        check_spelling(&self->programs[i].variables.settings, &warned);
    if (*warned)
        variables_set(&self->variables, DN_WARNED_VARIABLE, warned);
    free(warned);
}
