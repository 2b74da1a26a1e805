/* binding.c: which processors each rank may run on. */
#include "binding.h"

#include <stdio.h>
#include <stdlib.h>

static bool has(const dn_cpus *cpus, int cpu)
{
    return CPU_ISSET_S(cpu, sizeof *cpus, cpus->set);
}

bool cpus_parse(const char *list, dn_cpus *cpus)
{
    char *end;

    CPU_ZERO_S(sizeof *cpus, cpus->set);
    do {
        long first = strtol(list, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (end == list || first < 0 || last < first || last >= DN_MAX_CPUS)
            return false;
        for (long cpu = first; cpu <= last; cpu++)
            CPU_SET_S(cpu, sizeof *cpus, cpus->set);
        list = end + 1;
    } while (*end == ',');
    return *end == '\0' || *end == '\n';
}

char *cpus_describe(const dn_cpus *cpus)
{
    int numbers[DN_MAX_CPUS], count = 0;

    for (int cpu = 0; cpu < DN_MAX_CPUS; cpu++)
        if (has(cpus, cpu))
            numbers[count++] = cpu;
    return describe_numbers(numbers, count);
}

static void find_siblings(int cpu, dn_cpus *siblings)
{
    char path[80], list[256];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    if (dn_machine_read(path, list, sizeof list))
        cpus_parse(list, siblings);
}

static void form_units(binding *self, dn_cpus left, int count, bool whole_cores)
{
    self->cpus = allocate(count, sizeof(int));
    self->starts = allocate(count + 1, sizeof(int));
    for (int first = 0, placed = 0; placed < count; first++) {
        if (!has(&left, first))
            continue;
        dn_cpus unit = {0};
        if (whole_cores)
            find_siblings(first, &unit);
        CPU_SET_S(first, sizeof unit, unit.set);
        CPU_AND_S(sizeof unit, unit.set, unit.set, left.set);
        CPU_XOR_S(sizeof left, left.set, left.set, unit.set);
        for (int cpu = first, end = placed + CPU_COUNT_S(sizeof unit, unit.set); placed < end; cpu++)
            if (has(&unit, cpu))
                self->cpus[placed++] = cpu;
        self->starts[++self->units] = placed;
    }
}

static bool cores_have_threads(void)
{
    char active[4];
    return dn_machine_read("/sys/devices/system/cpu/smt/active", active, sizeof active) && active[0] == '1';
}

/* When ranks outnumber processors, the default leaves them to the kernel: only it knows which are busy. */
void binding_prepare(binding *self, const plan *plan, int ranks)
{
    *self = (binding){.ranks = ranks};
    dn_cpus usable;
    dn_machine_cpus(0, &usable);
    int count = CPU_COUNT_S(sizeof usable, usable.set);
    bool share = plan->binding == BIND_SHARE;

    if (plan->binding == BIND_NONE || count == 0 || (share && (self->ranks == 1 || self->ranks > count)))
        return;
    bool whole_cores = plan->binding == BIND_CORE || (share && self->ranks < count);
    form_units(self, usable, count, whole_cores && cores_have_threads());
    self->units_per_rank = share ? 0 : plan->cores_per_rank;
    if (share && self->units < self->ranks)
        for (self->units = 0; self->units < count; self->units++)
            self->starts[self->units + 1] = self->units + 1;
}

bool binding_of_rank(const binding *self, int rank, dn_cpus *cpus)
{
    if (self->units == 0)
        return false;
    int each = self->units_per_rank;
    int first = each ? rank * each : rank * self->units / self->ranks;
    int end = each ? first + each : (rank + 1) * self->units / self->ranks;

    CPU_ZERO_S(sizeof *cpus, cpus->set);
    for (int unit = first; unit < end; unit++)
        for (int i = self->starts[unit % self->units]; i < self->starts[unit % self->units + 1]; i++)
            CPU_SET_S(self->cpus[i], sizeof *cpus, cpus->set);
    return true;
}

void binding_free(binding *self)
{
    free(self->cpus);
    free(self->starts);
}
