/* placement/rankfile.c: reads rank files, and finds the processors that they name. */
#include "placement/rankfile.h"

#include "placement/processors.h"
#include "support/allocate.h"
#include "support/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int rank;
    host *host;
    char *slots;
} rank_line;

typedef struct {
    host_list known; /* to which "+nK" refers */
    rank_line *lines;
    int count;
} rank_file;

/* Numbers that a list names, or all those below `count` for "*". False if one is not below that. */
static bool read_indices(const char *list, int count, dn_cpus *indices)
{
    char all[32];

    snprintf(all, sizeof all, "0-%d", count - 1);
    if (!dn_cpus_parse(strcmp(list, "*") == 0 ? all : list, indices))
        return false;
    for (int index = count; index < DN_MAX_CPUS; index++)
        if (dn_cpus_have(indices, index))
            return false;
    return true;
}

static bool add_units(processors range, const char *list, dn_part_kind unit, dn_cpus *cpus)
{
    int count = count_parts(range, unit);
    dn_cpus indices;

    if (!read_indices(list, count, &indices))
        return false;
    for (int index = 0; index < count; index++)
        if (dn_cpus_have(&indices, index))
            add_processors(cpus, take_parts(range, unit, index, 1));
    return true;
}

/* Without `cpus`, only the form is checked. */
static bool add_group(char *units, dn_part_kind unit, dn_cpus *cpus)
{
    const char *sockets = strchr(units, ':') ? strsep(&units, ":") : NULL;
    dn_cpus indices;

    if (sockets && (*sockets == 'S' || *sockets == 's'))
        sockets++;
    if (!cpus)
        return (!sockets || read_indices(sockets, DN_MAX_CPUS, &indices)) &&
               read_indices(units, DN_MAX_CPUS, &indices);
    if (!sockets)
        return add_units(usable_processors(), units, unit, cpus);

    int count = count_parts(usable_processors(), DN_PART_SOCKET);
    bool exists = read_indices(sockets, count, &indices);
    for (int index = 0; exists && index < count; index++)
        if (dn_cpus_have(&indices, index))
            exists = add_units(take_parts(usable_processors(), DN_PART_SOCKET, index, 1), units, unit, cpus);
    return exists;
}

static bool add_groups(const char *slots, dn_part_kind unit, dn_cpus *cpus)
{
    char *copy = format("%s", slots), *rest = copy;
    bool is_sound = true;

    while (is_sound && rest)
        is_sound = add_group(strsep(&rest, ";"), unit, cpus);
    free(copy);
    return is_sound;
}

bool rankfile_find_slots(const char *slots, dn_part_kind unit, dn_cpus *cpus)
{
    *cpus = (dn_cpus){0};
    return add_groups(slots, unit, cpus);
}

static bool find_host(const rank_file *self, const char *name, host **found, start_failure *failure)
{
    int index;

    if (*name != '+')
        return host_find(name, found, failure);
    if (strncasecmp(name, "+n", 2) != 0 || !read_number(name + 2, 0, self->known.count - 1, &index))
        return refuse(failure, STATUS_USAGE, "\"%s\" is none of the job's hosts, +n0 to +n%d", name,
                      self->known.count - 1);
    *found = self->known.entries[index].host;
    return true;
}

static bool add_fields(rank_file *self, strings fields, start_failure *failure)
{
    char **field = fields.items;
    rank_line added;

    if (fields.count != 5 || strcasecmp(field[0], "rank") != 0 || !is_one_of(field[3], "slot slots") ||
        !read_number(field[1], 0, MAX_RANKS - 1, &added.rank) || !add_groups(field[4], DN_PART_CORE, NULL))
        return refuse(
            failure, STATUS_USAGE,
            "a line is such as \"rank 0=HOST slot=0,2-3\", or with a socket \"rank 0=HOST slot=1:0-2\"");
    if (!find_host(self, field[2], &added.host, failure))
        return false;
    added.slots = format("%s", field[4]);
    self->lines = grow(self->lines, self->count, sizeof added);
    self->lines[self->count++] = added;
    return true;
}

/* Signs may have spaces round them. */
static bool add_line(void *subject, char **words, start_failure *failure)
{
    strings fields = {0};

    for (; *words; words++) {
        for (char *sign = *words; (sign = strchr(sign, '='));)
            *sign = ' ';
        strings_split(&fields, *words);
    }
    bool is_sound = add_fields(subject, fields, failure);
    strings_free(&fields);
    return is_sound;
}

static int compare_ranks(const void *one, const void *other)
{
    return ((const rank_line *)one)->rank - ((const rank_line *)other)->rank;
}

static bool place_ranks(rank_file *self, job_spec *result, const char *path, start_failure *failure)
{
    if (self->count == 0)
        return refuse(failure, STATUS_USAGE, "%s places no rank", path);
    qsort(self->lines, self->count, sizeof(rank_line), compare_ranks);
    for (int rank = 0; rank < self->count; rank++) {
        const rank_line *next = &self->lines[rank];
        if (next->rank != rank)
            return refuse(failure, STATUS_USAGE, "%s has %s line for rank %d", path,
                          next->rank < rank ? "more than one" : "no", next->rank < rank ? next->rank : rank);
        host_list_append(&result->hosts, (struct host_entry){.host = next->host, .slots = 1});
        strings_add(&result->rank_slots, next->slots);
    }
    return true;
}

bool rankfile_read(job_spec *self, const char *path, start_failure *failure)
{
    rank_file file = {.known = self->hosts};

    self->hosts = (host_list){0};
    if (file.known.count == 0)
        host_list_append(&file.known, (struct host_entry){.host = this_host(), .slots = 1});
    host_list_merge(&file.known, 0);
    bool is_sound = read_lines(path, add_line, &file, failure) && place_ranks(&file, self, path, failure);
    for (int i = 0; i < file.count; i++)
        free(file.lines[i].slots);
    free(file.lines);
    free(file.known.entries);
    return is_sound;
}
