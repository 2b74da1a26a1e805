/* binding.c: divides the processors among a host's ranks. */
#include "binding.h"

static int size_of(processors range)
{
    return range.end - range.first;
}

/* Goes down the levels. While ranks outnumber the parts, each part gets ranks in proportion to its size, so
 * none straddles two. Then each rank gets whole parts. There must be a processor for every rank. */
static processors share_of(processors range, int rank, int ranks)
{
    level level = LEVEL_PACKAGE;
    int parts;

    for (; (parts = count_parts(range, level)) < ranks; level++) {
        processors part = {range.first, range.first};
        int before = 0, through = 0;
        while (through <= rank) {
            part = take_parts((processors){part.end, range.end}, level, 0, 1);
            before = through;
            through = (ranks * (int)(part.end - range.first) + size_of(range) / 2) / size_of(range);
        }
        range = part;
        rank -= before;
        ranks = through - before;
    }
    int first = rank * parts / ranks;
    return take_parts(range, level, first, (rank + 1) * parts / ranks - first);
}

static void add_processors(processors range, dn_cpus *cpus)
{
    for (const processor *each = range.first; each < range.end; each++)
        CPU_SET_S(each->part[LEVEL_THREAD], sizeof *cpus, cpus->set);
}

/* Cores wrap round when they run out. A larger part takes several neighbouring ranks. */
static void add_parts(const binding *self, processors range, int rank, int ranks, dn_cpus *cpus)
{
    int parts = count_parts(range, self->level);
    bool shared = self->level < LEVEL_CORE && ranks * self->parts > parts;

    for (int i = 0, first = shared ? rank * parts / ranks : rank * self->parts; i < self->parts; i++)
        add_processors(take_parts(range, self->level, (first + i) % parts, 1), cpus);
}

/* When ranks outnumber processors, the default leaves them to the kernel: only it knows which are busy. */
bool binding_choose(const binding *self, int rank, int ranks, dn_cpus *cpus)
{
    if (self->kind == BIND_NONE || (self->kind == BIND_SHARE && ranks == 1))
        return false;
    processors all = topology();
    bool crowded = ranks > size_of(all);

    CPU_ZERO_S(sizeof *cpus, cpus->set);
    if (size_of(all) == 0 || (self->kind == BIND_SHARE && crowded))
        return false;
    if (self->kind == BIND_SHARE)
        add_processors(share_of(all, rank, ranks), cpus);
    else if (self->spread && !crowded && self->level >= LEVEL_CORE)
        add_parts(self, share_of(all, rank, ranks), 0, 1, cpus);
    else
        add_parts(self, all, rank, ranks, cpus);
    return true;
}
