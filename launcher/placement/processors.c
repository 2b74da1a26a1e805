/* placement/processors.c: sorts the usable processors by the parts that they share. */
#include "placement/processors.h"

#include "support/allocate.h"
#include "support/text.h"
#include "topology/pretended.h"

#include <stdlib.h>

static processor *found;
static int found_count;

/* Reads each part once, at its first processor. `places` gives a processor's index in `found`. Where the
 * kernel names no such part, all the rest count as one; but each as a core of its own. */
static void find_parts(dn_part_kind kind, const dn_cpus *usable, const short places[])
{
    dn_cpus done = {0}, members;

    dn_cpus_each (cpu, usable) {
        if (dn_cpus_have(&done, cpu))
            continue;
        int part = dn_part_of(kind, cpu, &members);
        if (part == DN_NO_PART)
            return;
        dn_cpus_each (member, &members)
            if (dn_cpus_have(usable, member)) {
                found[places[member]].part[kind] = part;
                dn_cpus_add(&done, member);
            }
    }
}

static int compare_parts(const void *one, const void *other)
{
    int difference = 0;
    for (dn_part_kind kind = 0; difference == 0 && kind < DN_PART_KINDS; kind++)
        difference = ((const processor *)one)->part[kind] - ((const processor *)other)->part[kind];
    return difference;
}

/* Nothing is bound to an L2 or L1 cache, so those are not read. */
static void find_processors(void)
{
    dn_cpus usable;
    short places[DN_MAX_CPUS];

    if (!dn_pretended_cpus(&usable))
        dn_cpus_of_process(0, &usable);
    found = resize(found, dn_cpus_count(&usable) + 1, sizeof *found);
    dn_cpus_each (cpu, &usable) {
        places[cpu] = (short)found_count;
        found[found_count++] = (processor){{[DN_PART_SOCKET] = DN_NO_PART,
                                            [DN_PART_NUMA] = DN_NO_PART,
                                            [DN_PART_L3] = DN_NO_PART,
                                            [DN_PART_CORE] = cpu,
                                            [DN_PART_THREAD] = cpu}};
    }
    find_parts(DN_PART_SOCKET, &usable, places);
    find_parts(DN_PART_NUMA, &usable, places);
    find_parts(DN_PART_L3, &usable, places);
    find_parts(DN_PART_CORE, &usable, places);
    for (processor *each = found; each < found + found_count; each++)
        each->part[DN_PART_L2] = each->part[DN_PART_L1] = each->part[DN_PART_CORE];
    qsort(found, found_count, sizeof *found, compare_parts);
}

processors usable_processors(void)
{
    if (found_count == 0)
        find_processors();
    return (processors){found, found + found_count};
}

bool restrict_processors(const dn_cpus *cpus)
{
    found_count = 0;
    return dn_cpus_bind(cpus);
}

static const processor *skip_parts(processors range, dn_part_kind kind, int count)
{
    const processor *next = range.first;
    for (; next < range.end && count > 0; count--)
        for (int part = next->part[kind]; next < range.end && next->part[kind] == part;)
            next++;
    return next;
}

int count_parts(processors range, dn_part_kind kind)
{
    int count = 0;
    for (; range.first < range.end; count++)
        range.first = skip_parts(range, kind, 1);
    return count;
}

processors take_parts(processors range, dn_part_kind kind, int index, int count)
{
    range.first = skip_parts(range, kind, index);
    range.end = skip_parts(range, kind, count);
    return range;
}

void add_processors(dn_cpus *cpus, processors range)
{
    for (const processor *each = range.first; each < range.end; each++)
        dn_cpus_add(cpus, each->part[DN_PART_THREAD]);
}

static int common_part(const dn_cpus *cpus, dn_part_kind kind)
{
    processors all = usable_processors();
    const processor *first = NULL;

    for (const processor *each = all.first; each < all.end; each++) {
        if (cpus && !dn_cpus_have(cpus, each->part[DN_PART_THREAD]))
            continue;
        if (!first)
            first = each;
        if (each->part[kind] != first->part[kind])
            return DN_NO_PART;
    }
    return first ? first->part[kind] : DN_NO_PART;
}

dn_locality locality_of(const dn_cpus *cpus)
{
    return (dn_locality){common_part(cpus, DN_PART_SOCKET), common_part(cpus, DN_PART_NUMA),
                         common_part(cpus, DN_PART_L3)};
}

char *describe_cpus(const dn_cpus *cpus)
{
    int numbers[DN_MAX_CPUS], count = 0;

    dn_cpus_each (cpu, cpus)
        numbers[count++] = cpu;
    return describe_numbers(numbers, count);
}
