/* plan.c: building and freeing plans. */
#include "plan.h"

#include "base/spelling.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void variables_set(variables *self, const char *name, const char *value)
{
    char *setting = format("%s=%s", name, value);
    strings_add(&self->settings, setting);
    free(setting);
}

program *plan_add_program(plan *self)
{
    self->programs = resize(self->programs, self->program_count + 1, sizeof(program));
    self->programs[self->program_count] = (program){0};
    return &self->programs[self->program_count++];
}

/* Anything past MAX_RANKS counts as one more than that, so the sum cannot overflow. */
int plan_size(const plan *self)
{
    long long size = 0;
    for (int i = 0; i < self->program_count; i++)
        size += self->programs[i].processes;
    return size > MAX_RANKS ? MAX_RANKS + 1 : size;
}

void plan_free(plan *self)
{
    for (int i = 0; i < self->program_count; i++) {
        program *each = &self->programs[i];
        strings_free(&each->words);
        strings_free(&each->variables.settings);
        free(each->directory);
        free(each->path);
        free(each->hosts.entries);
    }
    strings_free(&self->variables.settings);
    free(self->programs);
    free(self->directory);
    free(self->parent);
    strings_free(&self->environment);
    free(self->cpus);
    free(self->hosts.entries);
    free(self->places);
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

void plan_check_spelling(plan *self)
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
