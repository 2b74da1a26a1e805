/* topology/cards.c: reads from sysfs where a network card sits, and whether its link is up. */
#include "topology/cards.h"

#include "topology/node.h"
#include "topology/parts.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#define RDMA_FOLDER "/sys/class/infiniband/"

static bool read_neighbors(const dn_card *card, dn_cpus *neighbors)
{
    char path[128], list[4096];

    if (*card->slot)
        snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpulist", card->slot);
    else
        snprintf(path, sizeof path, RDMA_FOLDER "%s/device/local_cpulist", card->name);
    return dn_node_read(path, list, sizeof list) && dn_cpus_parse(list, neighbors) &&
           dn_cpus_count(neighbors) > 0;
}

static bool overlap(const dn_cpus *some, const dn_cpus *others)
{
    dn_cpus_each (cpu, some)
        if (dn_cpus_have(others, cpu))
            return true;
    return false;
}

dn_card_distance dn_card_distance_from(const dn_card *card, const dn_cpus *cpus)
{
    dn_cpus neighbors, socket;

    if (!read_neighbors(card, &neighbors))
        return DN_FAR_OR_UNKNOWN;
    if (overlap(&neighbors, cpus))
        return DN_IN_NUMA_DOMAIN;
    bool has_socket = dn_part_of(DN_PART_SOCKET, dn_cpus_next(&neighbors, 0), &socket) != DN_NO_PART;
    return has_socket && overlap(&socket, cpus) ? DN_IN_SOCKET : DN_FAR_OR_UNKNOWN;
}

bool dn_card_find_active(dn_card *card)
{
    glob_t ports;
    char state[32];

    *card = (dn_card){0};
    if (glob(RDMA_FOLDER "*/ports/*/state", 0, NULL, &ports) != 0)
        return false;
    for (char **path = ports.gl_pathv; *path && !*card->name; path++)
        if (dn_node_read(*path, state, sizeof state) && strstr(state, ": ACTIVE"))
            sscanf(*path, RDMA_FOLDER "%63[^/]", card->name);
    globfree(&ports);
    return *card->name;
}
