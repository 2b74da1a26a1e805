/* plan.c: plans, and reading one from an order to spawn. */
#include "plan.h"

#include "boot/ticket.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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
    }
    strings_free(&self->variables.settings);
    free(self->programs);
    free(self->directory);
    free(self->parent);
}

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

bool plan_from_order(plan *self, int descriptor)
{
    *self = (plan){.input_rank = -1, .variables.restricted = true};
    off_t size = lseek(descriptor, 0, SEEK_END);
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (text == MAP_FAILED)
        return false;

    reader order = {text, text + size, false};
    self->parent = take_optional(&order);
    self->directory = take_optional(&order);
    for (int programs = atoi(take(&order)); programs > 0 && !order.garbled; programs--) {
        program *added = plan_add_program(self);
        added->processes = atoi(take(&order));
        added->directory = take_optional(&order);
        added->path = take_optional(&order);
        const char *errhandler = take(&order);
        if (*errhandler)
            variables_set(&added->variables, DN_ERRHANDLER_VARIABLE, errhandler);
        for (int words = atoi(take(&order)); words > 0 && !order.garbled; words--)
            strings_add(&added->words, take(&order));
        order.garbled |= added->processes < 0 || added->words.count == 0;
    }
    while (order.next < order.end)
        strings_add(&self->variables.settings, take(&order));
    munmap(text, size);
    return !order.garbled && plan_size(self) > 0;
}
