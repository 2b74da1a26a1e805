/* ranks/affinity.c: applies a binding or a rank file to the ranks of this host. */
#include "ranks/affinity.h"

#include "output/sink.h"
#include "placement/processors.h"
#include "placement/rankfile.h"
#include "support/allocate.h"
#include "topology/node.h"
#include "topology/pretended.h"

#include <stdlib.h>

static bool is_pretended;

static bool find_slots(const job_spec *spec, const rank *self, dn_cpus *cpus)
{
    dn_part_kind unit = spec->binding.counts_threads ? DN_PART_THREAD : DN_PART_CORE;
    return rankfile_find_slots(spec->rank_slots.items[self->number], unit, cpus);
}

/* False if the rank is left to the kernel. */
static bool find_binding(const job_spec *spec, const rank *self, int local_rank, dn_cpus *cpus)
{
    return spec->rank_slots.count > 0
               ? find_slots(spec, self, cpus)
               : binding_choose(&spec->binding, local_rank, self->job->local_size, cpus);
}

/* They go into the node map before any rank starts, so no rank waits to learn another's. */
static void find_localities(job *self, const job_spec *spec)
{
    dn_cpus cpus;
    int local_rank = 0;

    self->localities = allocate(self->local_size, sizeof *self->localities);
    each_rank (each, self)
        if (!rank_is_remote(each)) {
            bool is_bound = find_binding(spec, each, local_rank, &cpus);
            self->localities[local_rank++] = locality_of(is_bound ? &cpus : NULL);
        }
}

bool affinity_prepare(job *self, const job_spec *spec, start_failure *failure)
{
    dn_cpus usable;
    const char *pretended = spec_variable(spec, DN_PRETENDED_VARIABLE);

    /* An agent has the variable only in the spec. */
    if (pretended)
        setenv(DN_PRETENDED_VARIABLE, pretended, false);
    is_pretended = dn_pretended_cpus(&usable);
    if (spec->cpus && (!dn_cpus_parse(spec->cpus, &usable) || !restrict_processors(&usable)))
        return refuse(failure, STATUS_USAGE, "--cpu-set %s names none of this machine's processors",
                      spec->cpus);
    for (const rank *each = self->ranks; spec->rank_slots.count > 0 && each < self->ranks + self->count;
         each++)
        if (!rank_is_remote(each) && !find_slots(spec, each, &usable))
            return refuse(
                failure, STATUS_USAGE,
                "the rank file gives rank %d slot=%s, but the host has %d sockets and %d cores to use",
                each->number, spec->rank_slots.items[each->number],
                count_parts(usable_processors(), DN_PART_SOCKET),
                count_parts(usable_processors(), DN_PART_CORE));
    dn_cpus_of_process(0, &usable);
    self->facts.cores = dn_node_cores(&usable);
    if (self->local_size > 1)
        find_localities(self, spec);
    return true;
}

const dn_cpus *affinity_of(const job_spec *spec, const rank *self, int local_rank, dn_cpus *room)
{
    return find_binding(spec, self, local_rank, room) && !is_pretended ? room : NULL;
}

void affinity_report(const job_spec *spec, const rank *self, int local_rank)
{
    dn_cpus cpus;
    bool is_bound = find_binding(spec, self, local_rank, &cpus);

    if (!is_bound)
        dn_cpus_of_process(0, &cpus);
    char *list = describe_cpus(&cpus);
    say("rank %d %s processors %s", self->number, is_bound ? "is bound to" : "may run on", list);
    free(list);
}
