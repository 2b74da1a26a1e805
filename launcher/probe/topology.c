/* probe/topology.c: the program dunlin-topology, which asks hwloc how this node's processors are arranged.
 *
 * mpiexec is linked statically, so it cannot load hwloc itself. For each processor that it may use, in
 * hwloc's order, this prints a line: the numbers of its package, NUMA node, L3 cache and core, and the
 * kernel's number for it. Without hwloc it prints nothing. */
#include "boot/node.h"

#include <dlfcn.h>
#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>

#define HWLOC(function) ((__typeof__(function) *)dlsym(library, #function))

static void *library;

/* A NUMA node is no ancestor of its processors, so all are found by their sets. 0 if there is none. */
static unsigned find_holder(hwloc_topology_t topology, hwloc_obj_type_t type, unsigned cpu)
{
    int depth = HWLOC(hwloc_get_type_depth)(topology, type);
    __typeof__(hwloc_bitmap_isset) *has = HWLOC(hwloc_bitmap_isset);

    for (hwloc_obj_t each = HWLOC(hwloc_get_obj_by_depth)(topology, depth, 0); each; each = each->next_cousin)
        if (has(each->cpuset, cpu))
            return each->logical_index;
    return type == HWLOC_OBJ_CORE ? cpu : 0;
}

int main(void)
{
    hwloc_topology_t topology;
    dn_cpus usable;

    /* Its plug-ins scan for devices, which can take seconds. */
    setenv("HWLOC_PLUGINS_PATH", "", true);
    library = dlopen("libhwloc.so.15", RTLD_LAZY);
    if (!library || HWLOC(hwloc_topology_init)(&topology) != 0 || HWLOC(hwloc_topology_load)(topology) != 0 ||
        sched_getaffinity(0, sizeof usable, usable.set) != 0)
        return EXIT_FAILURE;

    bool is_real = HWLOC(hwloc_topology_is_thissystem)(topology);
    int depth = HWLOC(hwloc_get_type_depth)(topology, HWLOC_OBJ_PU);
    for (hwloc_obj_t each = HWLOC(hwloc_get_obj_by_depth)(topology, depth, 0); each;
         each = each->next_cousin) {
        unsigned cpu = each->os_index;
        if (!is_real || CPU_ISSET_S(cpu, sizeof usable, usable.set))
            printf("%u %u %u %u %u\n", find_holder(topology, HWLOC_OBJ_PACKAGE, cpu),
                   find_holder(topology, HWLOC_OBJ_NUMANODE, cpu),
                   find_holder(topology, HWLOC_OBJ_L3CACHE, cpu), find_holder(topology, HWLOC_OBJ_CORE, cpu),
                   cpu);
    }
    HWLOC(hwloc_topology_destroy)(topology);
    return EXIT_SUCCESS;
}
