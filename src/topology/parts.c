/* topology/parts.c: reads from sysfs which processors share a part. */
#include "topology/parts.h"

#include "topology/node.h"
#include "topology/pretended.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#define CPU_FOLDER "/sys/devices/system/cpu/cpu%d"

/* The file in a processor's folder that lists the members of its part. The caches at indices 0 and 1 are both
 * of the first level, for data and for instructions. */
static const char *const member_lists[DN_PART_KINDS] = {
    [DN_PART_NODE] = "../possible",
    [DN_PART_SOCKET] = "topology/core_siblings_list",
    [DN_PART_L3] = "cache/index3/shared_cpu_list",
    [DN_PART_L2] = "cache/index2/shared_cpu_list",
    [DN_PART_L1] = "cache/index0/shared_cpu_list",
    [DN_PART_CORE] = "topology/thread_siblings_list",
};

static bool read_members(int cpu, const char *file, dn_cpus *members)
{
    char path[128], list[4096];

    snprintf(path, sizeof path, CPU_FOLDER "/%s", cpu, file);
    return dn_node_read(path, list, sizeof list) && dn_cpus_parse(list, members);
}

/* A processor's folder has a link "nodeN" to its NUMA domain. */
static bool read_numa_members(int cpu, dn_cpus *members)
{
    char path[64];

    snprintf(path, sizeof path, CPU_FOLDER, cpu);
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = readdir(folder);
    while (entry && strncmp(entry->d_name, "node", strlen("node")) != 0)
        entry = readdir(folder);
    if (entry)
        snprintf(path, sizeof path, "%.16s/cpulist", entry->d_name);
    closedir(folder);
    return entry && read_members(cpu, path, members);
}

static bool find_members(dn_part_kind kind, int cpu, dn_cpus *members)
{
    if (kind == DN_PART_THREAD) {
        *members = (dn_cpus){0};
        dn_cpus_add(members, cpu);
        return true;
    }
    if (dn_pretended_part(kind, cpu, members))
        return true;
    return kind == DN_PART_NUMA ? read_numa_members(cpu, members)
                                : read_members(cpu, member_lists[kind], members);
}

int dn_part_of(dn_part_kind kind, int cpu, dn_cpus *members)
{
    bool is_known = find_members(kind, cpu, members) && dn_cpus_have(members, cpu);
    return is_known ? dn_cpus_next(members, 0) : DN_NO_PART;
}

int dn_part_holding(dn_part_kind kind, const dn_cpus *cpus)
{
    dn_cpus members;
    int first = dn_cpus_next(cpus, 0), part = first < 0 ? DN_NO_PART : dn_part_of(kind, first, &members);

    return part != DN_NO_PART && dn_cpus_include(&members, cpus) ? part : DN_NO_PART;
}
