#include "comm/hardware.h"

#include "boot/node.h"

#include <glob.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PROVIDER "hwloc://"

/* `siblings` matches the file, in a processor's folder, that lists those which share the level with it.
 * Cache indices 0 and 1 are the first level's, for data and instructions. */
static const struct {
    const char *name, *siblings;
} levels[DN_HARDWARE_LEVELS] = {
    {PROVIDER "Machine", "../possible"},
    {PROVIDER "Package", "topology/core_siblings_list"},
    {PROVIDER "NUMANode", "node*/cpulist"},
    {PROVIDER "L3Cache", "cache/index3/shared_cpu_list"},
    {PROVIDER "L2Cache", "cache/index2/shared_cpu_list"},
    {PROVIDER "L1Cache", "cache/index0/shared_cpu_list"},
    {PROVIDER "Core", "topology/thread_siblings_list"},
    {PROVIDER "PU", NULL},
};

const char *dn_hardware_name(int level)
{
    return levels[level].name;
}

int dn_hardware_level(const char *name)
{
    for (int level = 0; level < DN_HARDWARE_LEVELS; level++)
        if (!strcasecmp(name, levels[level].name) || !strcasecmp(name, levels[level].name + strlen(PROVIDER)))
            return level;
    return -1;
}

/* An instance goes by the number of its first processor. */
static int instance_holding(int level, int processor)
{
    if (!levels[level].siblings)
        return processor;
    char text[128];
    snprintf(text, sizeof text, "/sys/devices/system/cpu/cpu%d/%s", processor, levels[level].siblings);
    glob_t paths;
    bool known = glob(text, 0, NULL, &paths) == 0 && dn_node_read(paths.gl_pathv[0], text, sizeof text);
    globfree(&paths);
    return known ? (int)strtol(text, NULL, 10) : MPI_UNDEFINED;
}

int dn_hardware_instance(int level)
{
    dn_cpus usable;
    dn_node_cpus(0, &usable);

    int instance = MPI_UNDEFINED;
    for (int processor = 0; processor < DN_MAX_CPUS; processor++) {
        if (!CPU_ISSET_S(processor, sizeof usable, usable.set))
            continue;
        int holder = instance_holding(level, processor);
        if (holder == MPI_UNDEFINED || (instance != MPI_UNDEFINED && holder != instance))
            return MPI_UNDEFINED;
        instance = holder;
    }
    return instance;
}

dn_info *dn_hardware_info(void)
{
    dn_info *info = dn_info_new();
    for (int level = 0; level < DN_HARDWARE_LEVELS; level++)
        dn_info_put(info, levels[level].name,
                    dn_hardware_instance(level) == MPI_UNDEFINED ? "false" : "true");
    return info;
}
