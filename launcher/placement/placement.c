/* placement/placement.c: deals ranks out to hosts. */
#include "placement/placement.h"

#include "placement/processors.h"
#include "support/allocate.h"

#include <stdlib.h>
#include <string.h>

/* Goes through a list's slots, and starts again when they run out. */
typedef struct {
    const host_list *hosts;
    int *used; /* of each entry's slots */
    long long left;
    int next;
} dealer;

static dealer dealer_of(const host_list *hosts)
{
    return (dealer){.hosts = hosts, .used = allocate(hosts->count + 1, sizeof(int))};
}

/* A host that has reached its max_slots is passed over. NULL if all have. */
static host *deal(dealer *self, bool by_node)
{
    const host_list *hosts = self->hosts;

    for (int fresh_starts = 0; fresh_starts < 2; self->next = (self->next + 1) % hosts->count) {
        if (self->left == 0) {
            memset(self->used, 0, hosts->count * sizeof(int));
            self->left = host_list_slots(hosts);
            self->next = 0;
            fresh_starts++;
        }
        const struct host_entry *entry = &hosts->entries[self->next];
        int *used = &self->used[self->next], room = entry->slots - *used;
        bool full = entry->host->most > 0 && entry->host->busy >= entry->host->most;
        int taken = full ? room : dn_min(room, 1);
        *used += taken;
        self->left -= taken;
        if (full || taken == 0)
            continue;
        self->next = (self->next + by_node) % hosts->count;
        return entry->host;
    }
    return NULL;
}

static int free_slots(const host *self)
{
    return self->slots - self->busy;
}

/* Neighbours stay together for as long as there is room. */
static host *find_room(host *previous)
{
    host *best = previous;

    for (int number = 0; free_slots(previous) <= 0 && number < host_count(); number++) {
        host *each = host_numbered(number);
        if (each->slots > 0 && free_slots(each) > free_slots(best))
            best = each;
    }
    return best->most > 0 && best->busy >= best->most ? NULL : best;
}

/* Keeps how many ranks each host has, and numbers them anew: `in_a_row` on each host in turn. */
static void renumber(int host_numbers[], int count, int in_a_row)
{
    int *left = allocate(host_count(), sizeof *left), *turns = allocate(host_count(), sizeof *turns),
        hosts = 0;

    for (int i = 0; i < count; i++)
        if (left[host_numbers[i]]++ == 0)
            turns[hosts++] = host_numbers[i];
    while (hosts > 0) {
        int unfinished = 0;
        for (int turn = 0; turn < hosts; turn++) {
            int place = turns[turn];
            for (int i = 0; i < in_a_row && left[place] > 0; i++, left[place]--)
                *host_numbers++ = place;
            if (left[place] > 0)
                turns[unfinished++] = place;
        }
        hosts = unfinished;
    }
    free(left);
    free(turns);
}

/* If it is not listed with slots, this node has one for each core. */
static bool check_slots(const job_spec *self, const host *place, start_failure *failure)
{
    dn_part_kind unit = self->binding.counts_threads ? DN_PART_THREAD : DN_PART_CORE;
    int slots = place->slots > 0       ? place->slots
                : place == this_host() ? count_parts(usable_processors(), unit)
                                       : place->busy;

    return place->busy <= slots ||
           refuse(failure, STATUS_USAGE,
                  "%s would have %d ranks on %d slots, and is not to be oversubscribed", place->name,
                  place->busy, slots);
}

/* Each rank that is placed counts in its host's `busy`, so that the next sees how full the host is. That is
 * undone at the end, since starting the rank counts it again. */
bool placement_choose(job_spec *self, host *home, start_failure *failure)
{
    int size = spec_size(self), placed = 0;
    dealer common = dealer_of(&self->hosts);
    host *chosen = home;

    self->host_numbers = allocate(size, sizeof *self->host_numbers);
    for (const program *each = self->programs; each < self->programs + self->program_count; each++) {
        dealer own = dealer_of(&each->hosts), *source = each->hosts.count > 0 ? &own : &common;
        for (int i = 0; chosen && i < each->processes; i++) {
            if (source->hosts->count > 0)
                chosen = deal(source, self->by_node);
            else
                chosen = self->parent ? find_room(chosen) : home;
            if (chosen) {
                chosen->busy++;
                self->host_numbers[placed++] = chosen->number;
            }
        }
        free(own.used);
        if (chosen && self->ranks_in_a_row)
            renumber(self->host_numbers + placed - each->processes, each->processes, self->ranks_in_a_row);
    }
    free(common.used);

    bool fits =
        placed == size ||
        refuse(failure, STATUS_USAGE, "the hosts' max_slots leave room for %d of %d processes", placed, size);
    for (int i = 0; i < placed; i++) {
        host *place = host_numbered(self->host_numbers[i]);
        fits = fits && (!self->keeps_to_slots || check_slots(self, place, failure));
        place->busy--;
    }
    return fits;
}
