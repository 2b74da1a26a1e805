/* order.c: plans as text: an order to spawn, and the copy for agents. */
#include "channel.h"
#include "plan.h"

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

static bool take_order(reader *order, plan *self, start_failure *failure)
{
    self->parent = take_optional(order);
    self->directory = take_optional(order);
    take_list(order, &self->environment);
    for (int64_t programs = take_number(order); programs > 0 && !order->garbled; programs--) {
        program *added = plan_add_program(self);
        added->processes = take_between(order, 0, INT_MAX);
        const char *hosts = take(order);
        if (*hosts && !host_list_add(&added->hosts, hosts, failure))
            return false;
        added->directory = take_optional(order);
        added->path = take_optional(order);
        added->variables.restricted = take_number(order);
        take_list(order, &added->variables.settings);
        take_list(order, &added->words);
        order->garbled |= added->words.count == 0;
    }
    return (!order->garbled && plan_size(self) > 0) ||
           refuse(failure, STATUS_FAILED, "the launcher could not read the order");
}

bool plan_from_order(plan *self, const char *text, size_t size, start_failure *failure)
{
    *self = (plan){.input_rank = -1};
    return take_order(&(reader){text, text + size, false}, self, failure);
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

static void put_order(FILE *order, const plan *self)
{
    put(order, self->parent);
    put(order, self->directory);
    put_list(order, self->environment, (strings){0});
    put_number(order, self->program_count);
    for (const program *each = self->programs; each < self->programs + self->program_count; each++) {
        put_number(order, each->processes);
        put(order, NULL);
        put(order, each->directory);
        put(order, each->path);
        put_number(order, self->variables.restricted || each->variables.restricted);
        put_list(order, self->variables.settings, each->variables.settings);
        put_list(order, each->words, (strings){0});
    }
}

char *plan_write(const plan *self, size_t *size)
{
    char *text, *here = getcwd(NULL, 0),
                *mapping = needed(dn_mapping_describe(plan_size(self), self->places));
    FILE *order = needed(open_memstream(&text, size));
    mode_t mask = umask(0);

    umask(mask);
    put_order(order, self);
    put(order, mapping);
    put_number(order, self->facts.job);
    put_number(order, self->facts.secret[0]);
    put_number(order, self->facts.secret[1]);
    put_number(order, self->input_rank);
    put_number(order, self->binding.kind);
    put_number(order, self->binding.level);
    put_number(order, self->binding.parts);
    put_number(order, self->binding.spread);
    put_number(order, self->binding.reported);
    put(order, self->cpus);
    put_number(order, options.universe_size);
    put_number(order, channels_patience());
    put_number(order, mask);
    put(order, here);
    free(here);
    free(mapping);
    return needed(fclose(order) == 0 ? text : NULL);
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
    start_failure failure;

    *self = (plan){0};
    if (!take_order(&order, self, &failure))
        return false;
    self->facts.size = plan_size(self);
    self->places = allocate(self->facts.size, sizeof *self->places);
    order.garbled |= !dn_mapping_read(take(&order), self->facts.size, self->places);
    self->facts.job = take_number(&order);
    self->facts.secret[0] = take_number(&order);
    self->facts.secret[1] = take_number(&order);
    self->input_rank = take_number(&order);
    self->binding.kind = take_number(&order);
    self->binding.level = take_between(&order, 0, LEVELS);
    self->binding.parts = take_number(&order);
    self->binding.spread = take_number(&order);
    self->binding.reported = take_number(&order);
    self->cpus = take_optional(&order);
    options.universe_size = take_number(&order);
    channels_set_patience(take_between(&order, 1, INT_MAX));
    umask(take_number(&order));
    enter(self, take(&order));
    return !order.garbled;
}
