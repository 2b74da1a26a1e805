/* topology/cpus.c: sets of processors, and affinity masks. */
#include "topology/cpus.h"

#include "base/compiler.h"

#include <sched.h>
#include <stdlib.h>

int dn_cpus_next(const dn_cpus *cpus, int cpu)
{
    for (; cpu < DN_MAX_CPUS; cpu += DN_CPUS_PER_WORD - cpu % DN_CPUS_PER_WORD) {
        unsigned long rest = cpus->words[cpu / DN_CPUS_PER_WORD] >> cpu % DN_CPUS_PER_WORD;
        if (rest)
            return cpu + __builtin_ctzl(rest);
    }
    return -1;
}

int dn_cpus_count(const dn_cpus *cpus)
{
    return CPU_COUNT_S(sizeof *cpus, (const cpu_set_t *)cpus);
}

bool dn_cpus_include(const dn_cpus *whole, const dn_cpus *subset)
{
    for (size_t i = 0; i < dn_length_of(whole->words); i++)
        if (subset->words[i] & ~whole->words[i])
            return false;
    return true;
}

bool dn_cpus_parse(const char *list, dn_cpus *cpus)
{
    char *end;

    *cpus = (dn_cpus){0};
    do {
        long first = strtol(list, &end, 10);
        long last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (end == list || first < 0 || last < first || last >= DN_MAX_CPUS)
            return false;
        for (long cpu = first; cpu <= last; cpu++)
            dn_cpus_add(cpus, (int)cpu);
        list = end + 1;
    } while (*end == ',');
    return *end == '\0' || *end == '\n';
}

void dn_cpus_of_process(pid_t process, dn_cpus *cpus)
{
    if (sched_getaffinity(process, sizeof *cpus, (cpu_set_t *)cpus) != 0)
        *cpus = (dn_cpus){0};
}

bool dn_cpus_bind_thread(pid_t thread, const dn_cpus *cpus)
{
    return sched_setaffinity(thread, sizeof *cpus, (const cpu_set_t *)cpus) == 0;
}

bool dn_cpus_bind(const dn_cpus *cpus)
{
    return dn_cpus_bind_thread(0, cpus);
}
