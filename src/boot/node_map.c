/* boot/node_map.c: making node maps, and reading where ranks run. */
#include "boot/node_map.h"

#include "base/descriptors.h"
#include "base/memory.h"
#include "topology/node.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int *nodes, *indices; /* of each rank */
} place_tables;

static place_tables tables_of(const dn_node_map *self)
{
    int *first = (int *)(self->localities + self->local_size);
    size_t size = self->facts.size;
    return (place_tables){first, first + size};
}

static size_t bytes_before_addresses(const dn_node_map *self)
{
    size_t entries = self->block ? 0 : (size_t)2 * self->facts.size;
    return offsetof(dn_node_map, localities) + self->local_size * sizeof(dn_locality) + entries * sizeof(int);
}

dn_node_map_net_address *dn_node_map_net_addresses(dn_node_map *self)
{
    return (dn_node_map_net_address *)((char *)self + bytes_before_addresses(self));
}

int dn_node_map_node_of(const dn_node_map *self, int rank)
{
    return self->block ? rank / self->block % self->nodes : tables_of(self).nodes[rank];
}

int dn_node_map_index_of(const dn_node_map *self, int rank)
{
    if (!self->block)
        return tables_of(self).indices[rank];
    return rank / self->block / self->nodes * self->block + rank % self->block;
}

/* Gives each rank's node. They are numbered in the order of their first ranks. */
static int *number_nodes(dn_node_map *self, const int hosts[])
{
    int size = self->facts.size, highest = 0;

    for (int rank = 0; rank < size; rank++)
        highest = dn_max(highest, hosts[rank]);
    int *nodes = dn_new(int, size), *ordinals = dn_new(int, highest + 1);
    self->nodes = 0;
    for (int rank = 0; rank < size; rank++) {
        if (ordinals[hosts[rank]] == 0)
            ordinals[hosts[rank]] = ++self->nodes;
        nodes[rank] = ordinals[hosts[rank]] - 1;
    }
    free(ordinals);
    return nodes;
}

static void find_pattern(dn_node_map *self, const int nodes[], int rank_here)
{
    self->node = nodes[rank_here];
    self->local_size = self->block = 0;
    while (self->block < self->facts.size && nodes[self->block] == 0)
        self->block++;
    for (int rank = 0; rank < self->facts.size; rank++) {
        self->local_size += nodes[rank] == self->node;
        if (self->block && nodes[rank] != dn_node_map_node_of(self, rank))
            self->block = 0;
    }
}

static void fill_tables(dn_node_map *self, const int nodes[])
{
    place_tables tables = tables_of(self);
    int *counts = dn_new(int, self->nodes);

    for (int rank = 0; rank < self->facts.size; rank++) {
        tables.nodes[rank] = nodes[rank];
        tables.indices[rank] = counts[nodes[rank]]++;
    }
    free(counts);
}

static int write_file(const dn_node_map *self)
{
    ssize_t filled = bytes_before_addresses(self);
    size_t size = filled + self->facts.size * sizeof(dn_node_map_net_address);
    if (size > dn_largest_file()) {
        errno = EFBIG;
        return -1;
    }
    int file = memfd_create("dunlin-node-map", MFD_CLOEXEC);

    if (file < 0 || (ftruncate(file, (off_t)size) == 0 && write(file, self, filled) == filled))
        return file;
    close(file);
    return -1;
}

int dn_node_map_make(const dn_job_facts *facts, const int hosts[], int rank, const dn_locality localities[])
{
    dn_node_map head = {*facts, .nodes = 1, .local_size = facts->size, .block = facts->size};
    int *nodes = hosts ? number_nodes(&head, hosts) : NULL;

    if (nodes)
        find_pattern(&head, nodes, rank);
    dn_node_map *self = dn_allocate_zeroed(1, sizeof head + bytes_before_addresses(&head));
    memcpy(self, &head, offsetof(dn_node_map, localities));
    for (int i = 0; i < self->local_size; i++)
        self->localities[i] = localities ? localities[i] : DN_NO_LOCALITY;
    if (nodes && !self->block)
        fill_tables(self, nodes);
    int file = write_file(self);
    free(self);
    free(nodes);
    return file;
}

dn_node_map *dn_node_map_map(int descriptor)
{
    void *self =
        mmap(NULL, lseek(descriptor, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return self == MAP_FAILED ? NULL : self;
}

dn_job_facts dn_job_facts_draw(int size)
{
    return (dn_job_facts){
        .job = dn_node_random(DN_JOB_BITS), .secret = {dn_node_random(64), dn_node_random(64)}, .size = size};
}
