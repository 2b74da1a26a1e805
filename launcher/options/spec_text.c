/* options/spec_text.c: reads and writes specs as text. */
#include "options/spec_text.h"

#include "boot/mapping.h"
#include "options/options.h"
#include "options/spawn_keys.h"
#include "placement/host_choice.h"
#include "support/allocate.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *next, *end;
    bool garbled;
} spec_reader;

static const char *take(spec_reader *reader)
{
    const char *text = reader->next;
    const char *last = memchr(text, '\0', reader->end - text);
    reader->garbled |= !last;
    reader->next = last ? last + 1 : reader->end;
    return last ? text : "";
}

static char *take_optional(spec_reader *reader)
{
    const char *text = take(reader);
    return *text ? format("%s", text) : NULL;
}

static int64_t take_number(spec_reader *reader)
{
    return strtoll(take(reader), NULL, 10);
}

/* A number out of range garbles the text, and reads as `least`. */
static int take_between(spec_reader *reader, int least, int most)
{
    int number = least;
    reader->garbled |= !read_number(take(reader), least, most, &number);
    return number;
}

static void take_list(spec_reader *reader, strings *list)
{
    for (int64_t count = take_number(reader); count > 0 && !reader->garbled; count--)
        strings_add(list, take(reader));
}

static void take_heading(spec_reader *reader, job_spec *self)
{
    self->parent = take_optional(reader);
    self->directory = take_optional(reader);
    take_list(reader, &self->environment);
}

static program *take_program(spec_reader *reader, job_spec *self)
{
    program *added = spec_add_program(self);

    added->processes = take_between(reader, 0, INT_MAX);
    take_list(reader, &added->words);
    reader->garbled |= added->words.count == 0;
    return added;
}

static bool take_spawn(spec_reader *reader, job_spec *self, placement_policy *policy, start_failure *failure)
{
    take_heading(reader, self);
    for (int64_t programs = take_number(reader); programs > 0 && !reader->garbled; programs--) {
        take_program(reader, self);
        for (int64_t texts = take_number(reader); texts > 0 && !reader->garbled; texts -= 2) {
            const char *key = take(reader), *value = take(reader);
            if (!spawn_key_apply(self, policy, key, value, failure))
                return false;
        }
    }
    return (!reader->garbled && self->parent && spec_size(self) > 0) ||
           refuse(failure, STATUS_FAILED, "the launcher could not read what to spawn");
}

bool spec_from_spawn(job_spec *self, const char *text, size_t size, start_failure *failure)
{
    placement_policy policy = {0};

    *self = (job_spec){.input_rank = -1};
    bool is_sound = take_spawn(&(spec_reader){text, text + size, false}, self, &policy, failure) &&
                    host_choice_settle(self, &policy, failure);
    policy_free(&policy);
    return is_sound;
}

static void put(FILE *out, const char *text)
{
    fprintf(out, "%s%c", text ? text : "", 0);
}

static void put_number(FILE *out, int64_t number)
{
    fprintf(out, "%" PRId64 "%c", number, 0);
}

static void put_list(FILE *out, strings first, strings second)
{
    put_number(out, first.count + second.count);
    for (int i = 0; i < first.count; i++)
        put(out, first.items[i]);
    for (int i = 0; i < second.count; i++)
        put(out, second.items[i]);
}

static void put_programs(FILE *out, const job_spec *self)
{
    put(out, self->parent);
    put(out, self->directory);
    put_list(out, self->environment, (strings){0});
    put_number(out, self->program_count);
    for (const program *each = self->programs; each < self->programs + self->program_count; each++) {
        put_number(out, each->processes);
        put_list(out, each->words, (strings){0});
        put(out, each->directory);
        put(out, each->path);
        put_number(out, program_inherits(each, self));
        put_list(out, self->variables.settings, each->variables.settings);
    }
}

static void put_binding(FILE *out, const binding *self)
{
    put_number(out, self->mapping.unit);
    put_number(out, self->mapping.parts);
    put_number(out, self->mapping.ranks);
    put_number(out, self->mapping.is_cyclic);
    put_number(out, self->kind);
    put_number(out, self->unit);
    put_number(out, self->parts);
    put_number(out, self->counts_threads);
    put_number(out, self->reported);
}

char *spec_to_text(const job_spec *self, size_t *size)
{
    char *text, *here = getcwd(NULL, 0),
                *mapping = needed(dn_mapping_describe(spec_size(self), self->host_numbers));
    FILE *out = needed(open_memstream(&text, size));
    mode_t mask = umask(0);

    umask(mask);
    put_programs(out, self);
    put(out, mapping);
    put_number(out, self->facts.job);
    put_number(out, self->facts.secret[0]);
    put_number(out, self->facts.secret[1]);
    put_number(out, self->input_rank);
    put_binding(out, &self->binding);
    put_list(out, self->rank_slots, (strings){0});
    put(out, self->cpus);
    put_number(out, options.universe_size);
    put_number(out, mask);
    put(out, here);
    free(here);
    free(mapping);
    return needed(fclose(out) == 0 ? text : NULL);
}

static void take_programs(spec_reader *reader, job_spec *self)
{
    take_heading(reader, self);
    for (int64_t programs = take_number(reader); programs > 0 && !reader->garbled; programs--) {
        program *added = take_program(reader, self);
        added->directory = take_optional(reader);
        added->path = take_optional(reader);
        added->variables.inheritance = take_number(reader) ? INHERIT_ALL : INHERIT_NOTHING;
        take_list(reader, &added->variables.settings);
    }
}

static void take_binding(spec_reader *reader, binding *self)
{
    self->mapping.unit = take_between(reader, 0, DN_PART_KINDS - 1);
    self->mapping.parts = take_between(reader, 0, DN_MAX_CPUS);
    self->mapping.ranks = take_between(reader, 0, MAX_RANKS);
    self->mapping.is_cyclic = take_number(reader);
    self->kind = take_number(reader);
    self->unit = take_between(reader, 0, DN_PART_KINDS);
    self->parts = take_number(reader);
    self->counts_threads = take_number(reader);
    self->reported = take_number(reader);
}

/* If the directory is missing on this host, only the programs that need it fail. */
static void enter(job_spec *self, const char *directory)
{
    if (!*directory || chdir(directory) == 0 || (self->directory && *self->directory == '/'))
        return;
    char *whole = self->directory ? format("%s/%s", directory, self->directory) : format("%s", directory);
    free(self->directory);
    self->directory = whole;
}

bool spec_from_text(job_spec *self, const char *text, size_t size)
{
    spec_reader reader = {text, text + size, false};

    *self = (job_spec){0};
    take_programs(&reader, self);
    if (reader.garbled || spec_size(self) == 0)
        return false;
    self->facts.size = spec_size(self);
    self->host_numbers = allocate(self->facts.size, sizeof *self->host_numbers);
    reader.garbled |= !dn_mapping_read(take(&reader), self->facts.size, self->host_numbers);
    self->facts.job = take_number(&reader);
    self->facts.secret[0] = take_number(&reader);
    self->facts.secret[1] = take_number(&reader);
    self->input_rank = take_number(&reader);
    take_binding(&reader, &self->binding);
    take_list(&reader, &self->rank_slots);
    reader.garbled |= self->rank_slots.count > 0 && self->rank_slots.count < self->facts.size;
    self->cpus = take_optional(&reader);
    options.universe_size = take_number(&reader);
    umask(take_number(&reader));
    enter(self, take(&reader));
    return !reader.garbled;
}
