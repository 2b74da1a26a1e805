/* topology/pretended.c: lays out a made-up node from its description. */
#include "topology/pretended.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* Each core has its own L2 and L1 caches, so the number of cores is that of the L2 caches. */
static const char *const words[DN_PART_KINDS] = {[DN_PART_SOCKET] = "socket:",
                                                 [DN_PART_NUMA] = "numa:",
                                                 [DN_PART_L3] = "l3:",
                                                 [DN_PART_L2] = "core:",
                                                 [DN_PART_THREAD] = "thread:"};

typedef struct {
    const char *description;
    const char *counts[DN_PART_KINDS], *next_count[DN_PART_KINDS]; /* within the description, or NULL */
    dn_part_kind kind; /* what is asked for: the `members` of the part of this `kind` that has `cpu` */
    int cpu;
    dn_cpus *members;
} pretended_node;

static _Noreturn void refuse(const pretended_node *self)
{
    dn_fatal(DN_PRETENDED_VARIABLE
             " is \"%s\", but must be such as \"socket:2 numa:1 l3:3,1 core:4 thread:2\", "
             "with at most %d processors",
             self->description, DN_MAX_CPUS);
}

static void find_counts(pretended_node *self)
{
    const char *rest = self->description;

    for (dn_part_kind kind = 0; kind < DN_PART_KINDS; kind++)
        if (words[kind] && strncmp(rest, words[kind], strlen(words[kind])) == 0) {
            rest = self->counts[kind] = self->next_count[kind] = rest + strlen(words[kind]);
            rest += strspn(rest, "0123456789,");
            rest += strspn(rest, " ");
        }
    if (*rest)
        refuse(self);
}

static long take_count(pretended_node *self, dn_part_kind kind)
{
    char *end;

    if (!self->counts[kind])
        return 1;
    long count = strtol(self->next_count[kind], &end, 10);
    if (count < 1)
        refuse(self);
    self->next_count[kind] = *end == ',' ? end + 1 : self->counts[kind];
    return count;
}

/* Lays out one part from processor `first` on, and gives the processor that follows it. */
static int lay_out(pretended_node *self, dn_part_kind kind, int first)
{
    int end = first;

    if (kind != DN_PART_THREAD)
        for (long left = take_count(self, kind + 1); left > 0; left--)
            end = lay_out(self, kind + 1, end);
    else if (++end > DN_MAX_CPUS)
        refuse(self);
    if (kind == self->kind && first <= self->cpu && self->cpu < end)
        for (int cpu = first; cpu < end; cpu++)
            dn_cpus_add(self->members, cpu);
    return end;
}

bool dn_pretended_part(dn_part_kind kind, int cpu, dn_cpus *members)
{
    pretended_node node = {getenv(DN_PRETENDED_VARIABLE), .kind = kind, .cpu = cpu, .members = members};

    if (!node.description || !*node.description)
        return false;
    *members = (dn_cpus){0};
    find_counts(&node);
    lay_out(&node, DN_PART_NODE, 0);
    return true;
}
