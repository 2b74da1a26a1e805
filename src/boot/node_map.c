/* boot/node_map.c: making and mapping node maps. */
#include "boot/node_map.h"

#include "base/compiler.h"
#include "boot/node.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

dn_job_facts dn_job_facts_draw(int size)
{
    return (dn_job_facts){
        .job = dn_node_random(DN_JOB_BITS), .secret = {dn_node_random(64), dn_node_random(64)}, .size = size};
}

dn_node_map *dn_node_map_map(int descriptor)
{
    void *node_map =
        mmap(NULL, lseek(descriptor, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return node_map == MAP_FAILED ? NULL : node_map;
}

/* Numbers the nodes in the order of their first ranks. */
static bool write_places(int descriptor, dn_node_map *node_map, const int hosts[], int here)
{
    size_t size = node_map->facts.size;
    int highest = 0;
    for (size_t rank = 0; rank < size; rank++)
        highest = dn_max(highest, hosts[rank]);
    int *ordinals = calloc(highest + 1, sizeof *ordinals);
    dn_place *places = calloc(size, sizeof *places);
    ssize_t length = size * sizeof *places;
    bool written = ordinals && places;

    node_map->nodes = node_map->local_size = 0;
    for (size_t rank = 0; written && rank < size; rank++) {
        int *ordinal = &ordinals[hosts[rank]];
        if (*ordinal == 0)
            *ordinal = ++node_map->nodes;
        places[rank] = (dn_place){*ordinal - 1, hosts[rank] == hosts[here] ? node_map->local_size++ : -1};
    }
    if (written)
        node_map->node = places[here].node;
    written = written && pwrite(descriptor, places, length, offsetof(dn_node_map, places)) == length;
    free(ordinals);
    free(places);
    return written;
}

int dn_node_map_make(const dn_job_facts *facts, const int hosts[], int rank)
{
    dn_node_map node_map = {.facts = *facts, .nodes = 1, .local_size = facts->size};
    off_t length = sizeof node_map + facts->size * (sizeof(dn_place) + sizeof(dn_node_map_net_address));
    int descriptor = memfd_create("dunlin-roster", MFD_CLOEXEC);

    if (descriptor < 0)
        return -1;
    if (ftruncate(descriptor, length) == 0 && (!hosts || write_places(descriptor, &node_map, hosts, rank)) &&
        write(descriptor, &node_map, offsetof(dn_node_map, places)) > 0)
        return descriptor;
    close(descriptor);
    return -1;
}
