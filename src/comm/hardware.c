#include "comm/hardware.h"

#include "topology/parts.h"

#include <mpi.h>
#include <string.h>
#include <strings.h>

#define PROVIDER "hwloc://"

_Static_assert((int)DN_HARDWARE_LEVELS == DN_PART_KINDS, "a level is a kind of part");
static const char *const names[DN_PART_KINDS] = {
    [DN_PART_NODE] = PROVIDER "Machine",  [DN_PART_SOCKET] = PROVIDER "Package",
    [DN_PART_NUMA] = PROVIDER "NUMANode", [DN_PART_L3] = PROVIDER "L3Cache",
    [DN_PART_L2] = PROVIDER "L2Cache",    [DN_PART_L1] = PROVIDER "L1Cache",
    [DN_PART_CORE] = PROVIDER "Core",     [DN_PART_THREAD] = PROVIDER "PU",
};

const char *dn_hardware_name(int level)
{
    return names[level];
}

int dn_hardware_level(const char *name)
{
    for (int level = 0; level < DN_HARDWARE_LEVELS; level++)
        if (!strcasecmp(name, names[level]) || !strcasecmp(name, names[level] + strlen(PROVIDER)))
            return level;
    return -1;
}

int dn_hardware_instance(int level)
{
    dn_cpus usable;
    dn_cpus_of_process(0, &usable);
    int part = dn_part_holding(level, &usable);
    return part == DN_NO_PART ? MPI_UNDEFINED : part;
}

dn_info *dn_hardware_info(void)
{
    dn_info *info = dn_info_new();
    for (int level = 0; level < DN_HARDWARE_LEVELS; level++)
        dn_info_put(info, names[level], dn_hardware_instance(level) == MPI_UNDEFINED ? "false" : "true");
    return info;
}
