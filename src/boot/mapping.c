/* boot/mapping.c: PMI's notation for where ranks run. */
#include "boot/node_map.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
