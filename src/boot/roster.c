/* boot/roster.c: making and mapping rosters, and PMI's notation for where ranks run. */
#include "boot/roster.h"

#include "base/compiler.h"
#include "boot/machine.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

typedef struct {
    char *rest;
    int size, placed, *hosts;
} mapping_reader;

enum { MOST_HOSTS = 1 << 24, MOST_BRACKETS = 16 };

static bool skip(mapping_reader *self, char sign)
{
    return *self->rest == sign && self->rest++;
}

static long read_after(mapping_reader *self, char sign)
{
    return skip(self, sign) ? strtol(self->rest, &self->rest, 10) : -1;
}

static bool read_block(mapping_reader *self)
{
    long first, count = 1, each = 1;

    if (isdigit((unsigned char)*self->rest)) {
        first = strtol(self->rest, &self->rest, 10);
    } else {
        first = read_after(self, '(');
        count = read_after(self, ',');
        each = read_after(self, ',');
        if (!skip(self, ')'))
            return false;
    }
    if (first < 0 || count < 1 || each < 1 || count > MOST_HOSTS - first)
        return false;
    for (long i = 0; i / each < count && self->placed < self->size; i++)
        self->hosts[self->placed++] = first + i / each;
    return true;
}

/* Makes the places from `start` on appear `times` times in all. */
static void repeat(mapping_reader *self, int start, long times)
{
    int period = self->placed - start;
    for (; self->placed < self->size && (self->placed - start) / period < times; self->placed++)
        self->hosts[self->placed] = self->hosts[self->placed - period];
}

static bool read_list(mapping_reader *self, int depth)
{
    do {
        int start = self->placed;
        if (skip(self, '[') ? depth == MOST_BRACKETS || !read_list(self, depth + 1) || !skip(self, ']')
                            : !read_block(self))
            return false;
        repeat(self, start, read_after(self, 'x'));
    } while (skip(self, ','));
    return true;
}

bool dn_mapping_read(const char *mapping, int size, int hosts[])
{
    static const char opening[] = "(vector,";

    if (strncmp(mapping, opening, strlen(opening)) != 0)
        return false;
    mapping_reader reader = {.rest = (char *)mapping + strlen(opening), .size = size, .hosts = hosts};
    if (!read_list(&reader, 0) || !skip(&reader, ')'))
        return false;
    repeat(&reader, 0, size);
    return true;
}

static int run_length(int size, const int hosts[], int first)
{
    int end = first;
    while (end < size && hosts[end] == hosts[first])
        end++;
    return end - first;
}

char *dn_mapping_describe(int size, const int hosts[])
{
    char *text;
    size_t length;
    FILE *mapping = open_memstream(&text, &length);

    if (!mapping)
        return NULL;
    fputs("(vector", mapping);
    for (int rank = 0; rank < size;) {
        int first = hosts[rank], each = run_length(size, hosts, rank), count = 0;
        for (; run_length(size, hosts, rank) == each && hosts[rank] == first + count; rank += each)
            count++;
        fprintf(mapping, ",(%d,%d,%d)", first, count, each);
    }
    fputc(')', mapping);
    return fclose(mapping) == 0 ? text : NULL;
}
