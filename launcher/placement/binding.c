/* placement/binding.c: divides the processors among a host's ranks. */
#include "placement/binding.h"

#include "base/compiler.h"
#include "placement/processors.h"

static int size_of(processors range)
{
    return range.end - range.first;
}

/* Goes from sockets down to threads. While ranks outnumber the parts, each part gets ranks in proportion to
 * its size, so none straddles two. Then each rank gets whole parts. Every rank must have a processor. */
static processors share_of(processors range, int rank, int ranks)
{
    dn_part_kind unit = DN_PART_SOCKET;
    int parts;

    for (; (parts = count_parts(range, unit)) < ranks; unit++) {
        processors part = {range.first, range.first};
        int before = 0, through = 0;
        while (through <= rank) {
            part = take_parts((processors){part.end, range.end}, unit, 0, 1);
            before = through;
            through = (ranks * (int)(part.end - range.first) + size_of(range) / 2) / size_of(range);
        }
        range = part;
        rank -= before;
        ranks = through - before;
    }
    int first = rank * parts / ranks;
    return take_parts(range, unit, first, (rank + 1) * parts / ranks - first);
}

/* Some processors, the number of `ranks` that share them, and which of those is being bound. */
typedef struct {
    processors range;
    int rank, ranks;
} shared_range;

static shared_range map_to_part(const part_mapping *self, shared_range host)
{
    int parts = dn_max(count_parts(host.range, self->unit) / self->parts, 1);
    int fewest = host.ranks / parts, fuller_parts = host.ranks % parts,
        in_fuller = fuller_parts * (fewest + 1);
    int part, rank;

    if (self->is_cyclic || (self->unit >= DN_PART_CORE && !self->ranks)) {
        part = host.rank % parts;
        rank = host.rank / parts;
    } else if (self->ranks) {
        part = host.rank / self->ranks % parts;
        rank = host.rank % self->ranks;
    } else if (host.rank < in_fuller) {
        part = host.rank / (fewest + 1);
        rank = host.rank % (fewest + 1);
    } else {
        part = fuller_parts + (host.rank - in_fuller) / fewest;
        rank = (host.rank - in_fuller) % fewest;
    }
    return (shared_range){take_parts(host.range, self->unit, part * self->parts, self->parts), rank,
                          self->ranks && !self->is_cyclic ? self->ranks : fewest + (part < fuller_parts)};
}

/* Adds the binding's number of parts from `first` on, and wraps round at the end of the range. */
static void add_parts(const binding *self, processors range, int first, dn_cpus *cpus)
{
    int parts = count_parts(range, self->unit);

    for (int i = 0; i < self->parts; i++)
        add_processors(cpus, take_parts(range, self->unit, (first + i) % parts, 1));
}

/* A part larger than a core takes several neighbouring ranks. A binding that is larger than the range to
 * which the rank is mapped starts where that does. */
static void bind_to_part(const binding *self, shared_range place, processors all, dn_cpus *cpus)
{
    int parts = count_parts(place.range, self->unit);

    if (self->mapping.parts && (self->unit < self->mapping.unit || parts < self->parts))
        add_parts(self, all, count_parts((processors){all.first, place.range.first + 1}, self->unit) - 1,
                  cpus);
    else if (self->unit < DN_PART_CORE && place.ranks * self->parts > parts)
        add_parts(self, place.range, place.rank * parts / place.ranks, cpus);
    else
        add_parts(self, place.range, place.rank * self->parts, cpus);
}

/* When ranks outnumber processors, the default leaves them to the kernel: only it knows which are busy. */
bool binding_choose(const binding *self, int rank, int ranks, dn_cpus *cpus)
{
    if (self->kind == BIND_NONE || (self->kind == BIND_SHARE && ranks == 1 && !self->mapping.parts))
        return false;
    processors all = usable_processors();
    shared_range place = {all, rank, ranks};

    *cpus = (dn_cpus){0};
    if (size_of(all) == 0 || (self->kind == BIND_SHARE && ranks > size_of(all)))
        return false;
    if (self->mapping.parts)
        place = map_to_part(&self->mapping, place);
    if (self->kind == BIND_TO_PART)
        bind_to_part(self, place, all, cpus);
    else if (place.ranks > size_of(place.range))
        add_processors(cpus, place.range);
    else
        add_processors(cpus, share_of(place.range, place.rank, place.ranks));
    return true;
}
