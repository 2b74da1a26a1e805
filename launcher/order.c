/* order.c: plans as text: an order to spawn, and the copy for agents. */
#include "channel.h"
#include "placement.h"
#include "spawn_keys.h"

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
} reader;

static const char *take(reader *order)
{
    const char *text = order->next;
    const char *last = memchr(text, '\0', order->end - text);
    order->garbled |= !last;
    order->next = last ? last + 1 : order->end;
    return last ? text : "";
}

static char *take_optional(reader *order)
{
    const char *text = take(order);
    return *text ? format("%s", text) : NULL;
}

static int64_t take_number(reader *order)
{
    return strtoll(take(order), NULL, 10);
}

/* A number out of range garbles the text, and reads as `least`. */
static int take_between(reader *order, int least, int most)
{
    int number = least;
    order->garbled |= !read_number(take(order), least, most, &number);
    return number;
}

static void take_list(reader *order, strings *list)
{
    for (int64_t count = take_number(order); count > 0 && !order->garbled; count--)
        strings_add(list, take(order));
}

static void take_heading(reader *order, plan *self)
{
    self->parent = take_optional(order);
    self->directory = take_optional(order);
    take_list(order, &self->environment);
}

static program *take_program(reader *order, plan *self)
{
    program *added = plan_add_program(self);

    added->processes = take_between(order, 0, INT_MAX);
    take_list(order, &added->words);
    order->garbled |= added->words.count == 0;
    return added;
}

static bool take_order(reader *order, plan *self, layout_request *layout, start_failure *failure)
{
    take_heading(order, self);
    for (int64_t programs = take_number(order); programs > 0 && !order->garbled; programs--) {
        take_program(order, self);
        for (int64_t texts = take_number(order); texts > 0 && !order->garbled; texts -= 2) {
            const char *key = take(order), *value = take(order);
            if (!spawn_key_apply(self, layout, key, value, failure))
                return false;
        }
    }
    return (!order->garbled && self->parent && plan_size(self) > 0) ||
           refuse(failure, STATUS_FAILED, "the launcher could not read the order");
}

bool plan_from_order(plan *self, const char *text, size_t size, start_failure *failure)
{
    layout_request layout = {0};

    *self = (plan){.input_rank = -1};
    bool is_sound = take_order(&(reader){text, text + size, false}, self, &layout, failure) &&
                    placement_settle(self, &layout, failure);
    layout_free(&layout);
    return is_sound;
}

static void put(FILE *order, const char *text)
{
    fprintf(order, "%s%c", text ? text : "", 0);
}

static void put_number(FILE *order, int64_t number)
{
    fprintf(order, "%" PRId64 "%c", number, 0);
}

static void put_list(FILE *order, strings first, strings second)
{
    put_number(order, first.count + second.count);
    for (int i = 0; i < first.count; i++)
        put(order, first.items[i]);
    for (int i = 0; i < second.count; i++)
        put(order, second.items[i]);
}

static void put_programs(FILE *order, const plan *self)
{
    put(order, self->parent);
    put(order, self->directory);
    put_list(order, self->environment, (strings){0});
    put_number(order, self->program_count);
    for (const program *each = self->programs; each < self->programs + self->program_count; each++) {
        put_number(order, each->processes);
        put_list(order, each->words, (strings){0});
        put(order, each->directory);
        put(order, each->path);
        put_number(order, program_inherits(each, self));
        put_list(order, self->variables.settings, each->variables.settings);
    }
}

static void put_binding(FILE *order, const binding *self)
{
    put_number(order, self->mapping.level);
    put_number(order, self->mapping.parts);
    put_number(order, self->mapping.ranks);
    put_number(order, self->mapping.is_cyclic);
    put_number(order, self->kind);
    put_number(order, self->level);
    put_number(order, self->parts);
    put_number(order, self->counts_threads);
    put_number(order, self->reported);
}

char *plan_write(const plan *self, size_t *size)
{
    char *text, *here = getcwd(NULL, 0),
                *mapping = needed(dn_mapping_describe(plan_size(self), self->places));
    FILE *order = needed(open_memstream(&text, size));
    mode_t mask = umask(0);

    umask(mask);
    put_programs(order, self);
    put(order, mapping);
    put_number(order, self->facts.job);
    put_number(order, self->facts.secret[0]);
    put_number(order, self->facts.secret[1]);
    put_number(order, self->input_rank);
    put_binding(order, &self->binding);
    put_list(order, self->slots, (strings){0});
    put(order, self->cpus);
    put_number(order, options.universe_size);
    put_number(order, channels_patience());
    put_number(order, mask);
    put(order, here);
    free(here);
    free(mapping);
    return needed(fclose(order) == 0 ? text : NULL);
}

static void take_programs(reader *order, plan *self)
{
    take_heading(order, self);
    for (int64_t programs = take_number(order); programs > 0 && !order->garbled; programs--) {
        program *added = take_program(order, self);
        added->directory = take_optional(order);
        added->path = take_optional(order);
        added->variables.inheritance = take_number(order) ? INHERIT_ALL : INHERIT_NOTHING;
        take_list(order, &added->variables.settings);
    }
}

static void take_binding(reader *order, binding *self)
{
    self->mapping.level = take_between(order, 0, DN_PART_KINDS - 1);
    self->mapping.parts = take_between(order, 0, DN_MAX_CPUS);
    self->mapping.ranks = take_between(order, 0, MAX_RANKS);
    self->mapping.is_cyclic = take_number(order);
    self->kind = take_number(order);
    self->level = take_between(order, 0, DN_PART_KINDS);
    self->parts = take_number(order);
    self->counts_threads = take_number(order);
    self->reported = take_number(order);
}

/* If the directory is missing on this host, only the programs that need it fail. */
static void enter(plan *self, const char *directory)
{
    if (!*directory || chdir(directory) == 0 || (self->directory && *self->directory == '/'))
        return;
    char *whole = self->directory ? format("%s/%s", directory, self->directory) : format("%s", directory);
    free(self->directory);
    self->directory = whole;
}

bool plan_read(plan *self, const char *text, size_t size)
{
    reader order = {text, text + size, false};

    *self = (plan){0};
    take_programs(&order, self);
    if (order.garbled || plan_size(self) == 0)
        return false;
    self->facts.size = plan_size(self);
    self->places = allocate(self->facts.size, sizeof *self->places);
    order.garbled |= !dn_mapping_read(take(&order), self->facts.size, self->places);
    self->facts.job = take_number(&order);
    self->facts.secret[0] = take_number(&order);
    self->facts.secret[1] = take_number(&order);
    self->input_rank = take_number(&order);
    take_binding(&order, &self->binding);
    take_list(&order, &self->slots);
    order.garbled |= self->slots.count > 0 && self->slots.count < self->facts.size;
    self->cpus = take_optional(&order);
    options.universe_size = take_number(&order);
    channels_set_patience(take_between(&order, 1, INT_MAX));
    umask(take_number(&order));
    enter(self, take(&order));
    return !order.garbled;
}
