/* boot/roster.c: making and mapping rosters. */
#include "boot/roster.h"

#include "base/compiler.h"
#include "boot/machine.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

dn_job_facts dn_job_facts_draw(int size)
{
    return (dn_job_facts){.job = dn_machine_random(DN_JOB_BITS),
                          .secret = {dn_machine_random(64), dn_machine_random(64)},
                          .size = size};
}

dn_roster *dn_roster_map(int descriptor)
{
    void *roster =
        mmap(NULL, lseek(descriptor, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return roster == MAP_FAILED ? NULL : roster;
}

/* Numbers the machines in the order of their first ranks. */
static bool write_places(int descriptor, dn_roster *roster, const int hosts[], int here)
{
    size_t size = roster->facts.size;
    int highest = 0;
    for (size_t rank = 0; rank < size; rank++)
        highest = dn_max(highest, hosts[rank]);
    int *ordinals = calloc(highest + 1, sizeof *ordinals);
    dn_place *places = calloc(size, sizeof *places);
    ssize_t length = size * sizeof *places;
    bool written = ordinals && places;

    roster->machines = roster->local_size = 0;
    for (size_t rank = 0; written && rank < size; rank++) {
        int *ordinal = &ordinals[hosts[rank]];
        if (*ordinal == 0)
            *ordinal = ++roster->machines;
        places[rank] = (dn_place){*ordinal - 1, hosts[rank] == hosts[here] ? roster->local_size++ : -1};
    }
    if (written)
        roster->machine = places[here].machine;
    written = written && pwrite(descriptor, places, length, offsetof(dn_roster, places)) == length;
    free(ordinals);
    free(places);
    return written;
}

int dn_roster_make(const dn_job_facts *facts, const int hosts[], int rank)
{
    dn_roster roster = {.facts = *facts, .machines = 1, .local_size = facts->size};
    off_t length = sizeof roster + facts->size * (sizeof(dn_place) + sizeof(dn_roster_card));
    int descriptor = memfd_create("dunlin-roster", MFD_CLOEXEC);

    if (descriptor < 0)
        return -1;
    if (ftruncate(descriptor, length) == 0 && (!hosts || write_places(descriptor, &roster, hosts, rank)) &&
        write(descriptor, &roster, offsetof(dn_roster, places)) > 0)
        return descriptor;
    close(descriptor);
    return -1;
}
