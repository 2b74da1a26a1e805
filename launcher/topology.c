/* topology.c: learns how the processors are arranged. */
#include "topology.h"

#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static processor *found;
static int found_count;

bool cpus_have(const dn_cpus *cpus, int cpu)
{
    return CPU_ISSET_S(cpu, sizeof *cpus, cpus->set);
}

void cpus_add(dn_cpus *cpus, processors range)
{
    for (const processor *each = range.first; each < range.end; each++)
        CPU_SET_S(each->part[LEVEL_THREAD], sizeof *cpus, cpus->set);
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
        if (cpus_have(cpus, cpu))
            numbers[count++] = cpu;
    return describe_numbers(numbers, count);
}

static void add_processor(processor added)
{
    found = grow(found, found_count, sizeof *found);
    found[found_count++] = added;
}

/* False if the kernel has no such list. */
static bool read_sharers(int cpu, const char *name, dn_cpus *sharers)
{
    char path[96], list[4096];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/%s", cpu, name);
    return dn_node_read(path, list, sizeof list) && cpus_parse(list, sharers);
}

static int first_of(const dn_cpus *cpus)
{
    int cpu = 0;
    while (cpu < DN_MAX_CPUS && !cpus_have(cpus, cpu))
        cpu++;
    return cpu;
}

/* Two processors can be dealt out in only one way. */
static bool needs_hwloc(const dn_cpus *usable)
{
    char nodes[64];
    dn_cpus sharers;

    if (getenv("HWLOC_SYNTHETIC") || getenv("HWLOC_XMLFILE"))
        return true;
    if (CPU_COUNT_S(sizeof *usable, usable->set) <= 2)
        return false;
    if (dn_node_read("/sys/devices/system/node/has_cpu", nodes, sizeof nodes) && strpbrk(nodes, ",-"))
        return true;
    if (!read_sharers(first_of(usable), "cache/index3/shared_cpu_list", &sharers))
        return false;
    CPU_AND_S(sizeof sharers, sharers.set, sharers.set, usable->set);
    return !CPU_EQUAL_S(sizeof sharers, sharers.set, usable->set);
}

/* See probe/topology.c. */
static void ask_hwloc(void)
{
    char *launcher = own_path(), line[128];
    char *probe =
        format("%.*s/../libexec/dunlin-topology", (int)(strrchr(launcher, '/') - launcher), launcher);
    posix_spawn_file_actions_t actions;
    int ends[2];
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) != 0)
        quit(STATUS_FAILED, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    bool runs = posix_spawn(&child, probe, &actions, NULL, (char *[]){probe, NULL}, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *lines = needed(fdopen(ends[0], "r"));
    while (fgets(line, sizeof line, lines)) {
        processor next;
        char *rest = line;
        for (int i = 0; i < LEVELS; i++)
            next.part[i] = strtol(rest, &rest, 10);
        add_processor(next);
    }
    fclose(lines);
    if (runs)
        waitpid(child, NULL, 0);
    free(probe);
    free(launcher);
}

static bool cores_have_threads(void)
{
    char active[4];
    return dn_node_read("/sys/devices/system/cpu/smt/active", active, sizeof active) && active[0] == '1';
}

static void ask_kernel(dn_cpus left)
{
    bool threaded = cores_have_threads();

    for (int core = 0, count = CPU_COUNT_S(sizeof left, left.set); found_count < count; core++) {
        if (!cpus_have(&left, core))
            continue;
        dn_cpus threads = {0};
        if (threaded)
            read_sharers(core, "topology/thread_siblings_list", &threads);
        CPU_SET_S(core, sizeof threads, threads.set);
        CPU_AND_S(sizeof threads, threads.set, threads.set, left.set);
        CPU_XOR_S(sizeof left, left.set, left.set, threads.set);
        for (int cpu = core, end = found_count + CPU_COUNT_S(sizeof threads, threads.set); found_count < end;
             cpu++)
            if (cpus_have(&threads, cpu))
                add_processor((processor){{[LEVEL_CORE] = core, [LEVEL_THREAD] = cpu}});
    }
}

processors topology(void)
{
    if (found_count == 0) {
        dn_cpus usable;
        dn_node_cpus(0, &usable);
        if (needs_hwloc(&usable))
            ask_hwloc();
        if (found_count == 0)
            ask_kernel(usable);
    }
    return (processors){found, found ? found + found_count : NULL};
}

bool topology_restrict(const dn_cpus *cpus)
{
    found_count = 0;
    return sched_setaffinity(0, sizeof *cpus, cpus->set) == 0;
}

static const processor *skip_parts(processors range, level level, int count)
{
    const processor *next = range.first;
    for (; next < range.end && count > 0; count--)
        for (int part = next->part[level]; next < range.end && next->part[level] == part;)
            next++;
    return next;
}

int count_parts(processors range, level level)
{
    int count = 0;
    for (; range.first < range.end; count++)
        range.first = skip_parts(range, level, 1);
    return count;
}

processors take_parts(processors range, level level, int index, int count)
{
    range.first = skip_parts(range, level, index);
    range.end = skip_parts(range, level, count);
    return range;
}
