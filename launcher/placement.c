/* placement.c: deals ranks out to hosts. */
#include "placement.h"

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>

/* The allocation belongs to the outer job, if mpiexec is run by one of its ranks. */
static bool is_nested(void)
{
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    return getenv("PMI_RANK") || getenv("PMIX_NAMESPACE") || (tasks && atoi(tasks) > 1);
}

static int processes_unsaid(const plan *self, const program *each)
{
    const host_list *hosts = each->hosts.count > 0 ? &each->hosts : &self->hosts;

    if (hosts->count == 0)
        return dn_max(self->per_host, 1);
    if (self->per_host || self->program_count == 1 || hosts == &each->hosts)
        return dn_min(host_list_slots(hosts), MAX_RANKS + 1);
    return 1;
}

static void arrange(const plan *self, host_list *hosts)
{
    if (hosts->count > 0 && (self->per_host || self->by_node))
        host_list_merge(hosts, self->per_host);
    for (int i = 0; i < hosts->count; i++) {
        host *each = hosts->entries[i].host;
        each->slots = dn_min(each->slots + hosts->entries[i].slots, MAX_RANKS);
    }
}

bool placement_settle(plan *self, start_failure *failure)
{
    host_list allocation = {0};

    if (!host_list_add_allocation(&allocation, failure))
        return false;
    if (self->hosts.count == 0 && !self->local_only && !is_nested())
        self->hosts = allocation;
    else
        free(allocation.entries);

    if (host_count() == 1) /* a job on this machine alone may always have more ranks than cores */
        this_host()->most = 0;
    arrange(self, &self->hosts);
    for (program *each = self->programs; each < self->programs + self->program_count; each++) {
        arrange(self, &each->hosts);
        if (each->processes == 0)
            each->processes = processes_unsaid(self, each);
    }
    long long slots = host_list_slots(&self->hosts);
    if (options.universe_size == 0 && slots > plan_size(self))
        options.universe_size = dn_min(slots, MAX_RANKS);
    return true;
}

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

/* A rank counts as busy while the next is placed. For good, it counts from when it is started. */
bool placement_choose(plan *self, host *home, start_failure *failure)
{
    int size = plan_size(self), placed = 0;
    dealer common = dealer_of(&self->hosts);
    host *chosen = home;

    self->places = allocate(size, sizeof *self->places);
    for (const program *each = self->programs; each < self->programs + self->program_count; each++) {
        dealer own = dealer_of(&each->hosts), *source = each->hosts.count > 0 ? &own : &common;
        for (int i = 0; chosen && i < each->processes; i++) {
            if (source->hosts->count > 0)
                chosen = deal(source, self->by_node);
            else
                chosen = self->parent ? find_room(chosen) : home;
            if (chosen) {
                chosen->busy++;
                self->places[placed++] = chosen->number;
            }
        }
        free(own.used);
    }
    free(common.used);
    for (int i = 0; i < placed; i++)
        host_numbered(self->places[i])->busy--;
    return placed == size || refuse(failure, STATUS_USAGE,
                                    "the hosts' max_slots leave room for %d of %d processes", placed, size);
}
