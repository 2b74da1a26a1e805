/* options/parser.c: finds options in their tables, and reads their values. */
#include "options/parser.h"

#include <stdlib.h>
#include <string.h>

char *next_word(parser *self)
{
    if (!*self->rest)
        quit(STATUS_USAGE, "%s needs a value", self->option);
    return *self->rest++;
}

int whole_number(const parser *self, const char *text, int least, int most)
{
    int number;
    if (!read_number(text, least, most, &number))
        quit(STATUS_USAGE, "%s needs a number from %d to %d, not \"%s\"", self->option, least, most, text);
    return number;
}

static const option_row *find_option(const parser *self, const char *name, size_t length)
{
    for (const option_row *const *table = self->tables; *table; table++)
        for (const option_row *each = *table; each->names; each++)
            if (is_among(name, length, each->names))
                return each;
    return NULL;
}

void read_option(parser *self)
{
    char *word = *self->rest++;
    char *name = word + (word[1] == '-' ? 2 : 1), *attached = strchr(name, '=');
    const option_row *found = find_option(self, name, strcspn(name, "="));

    self->option = word;
    if (!found || (attached && !found->value))
        quit(STATUS_USAGE, "unknown option %s (see mpiexec --help)", word);
    char *value = attached ? attached + 1 : found->value ? next_word(self) : NULL;
    strings_add(&self->options_seen, found->names);
    if (found->apply)
        found->apply(self, value);
}

void apply_default(parser *self, const char *name, const char *value)
{
    const option_row *found = find_option(self, name, strlen(name));

    if (strings_have(&self->options_seen, found->names) || (!found->value && is_false(value)))
        return;
    strings_add(&self->options_seen, found->names);
    char *copy = found->value ? format("%s", value) : NULL;
    found->apply(self, copy);
    free(copy);
}
