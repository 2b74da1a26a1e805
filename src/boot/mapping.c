/* boot/mapping.c: PMI's notation for where ranks run. */
#include "boot/mapping.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *rest;
    int size, placed; /* it stops placing ranks at `size` */
    int *hosts;       /* of each rank; or NULL */
    int last_host;
    int wanted_host, first_there; /* `first_there` is -1 until a rank is placed on that host */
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

static void place(mapping_reader *self, int host)
{
    if (self->hosts)
        self->hosts[self->placed] = host;
    if (host == self->wanted_host && self->first_there < 0)
        self->first_there = self->placed;
    self->last_host = host;
    self->placed++;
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
        place(self, (int)(first + i / each));
    return true;
}

static bool read_list(mapping_reader *self, int depth);

static bool read_item(mapping_reader *self, int depth)
{
    if (!skip(self, '['))
        return read_block(self);
    return depth < MOST_BRACKETS && read_list(self, depth + 1) && skip(self, ']');
}

/* What is repeated is read again, so that the ranks placed so far need not be kept. */
static bool read_list(mapping_reader *self, int depth)
{
    do {
        char *item = self->rest;
        if (!read_item(self, depth))
            return false;
        long times = read_after(self, 'x');
        char *end = self->rest;
        for (; times > 1 && self->placed < self->size; times--) {
            self->rest = item;
            read_item(self, depth);
        }
        self->rest = end;
    } while (skip(self, ','));
    return true;
}

static bool read_mapping(mapping_reader *self, const char *mapping)
{
    static const char opening[] = "(vector,";

    if (strncmp(mapping, opening, strlen(opening)) != 0)
        return false;
    do {
        self->rest = (char *)mapping + strlen(opening);
        if (!read_list(self, 0) || !skip(self, ')'))
            return false;
    } while (self->placed < self->size);
    return true;
}

bool dn_mapping_read(const char *mapping, int size, int hosts[])
{
    return read_mapping(&(mapping_reader){.size = size, .hosts = hosts}, mapping);
}

int dn_mapping_find_leader(const char *mapping, int rank)
{
    mapping_reader own = {.size = rank + 1};

    if (!read_mapping(&own, mapping))
        return -1;
    mapping_reader lowest = {.size = rank + 1, .wanted_host = own.last_host, .first_there = -1};
    read_mapping(&lowest, mapping);
    return lowest.first_there;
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
