#include "coll/placement.h"

#include "base/map.h"
#include "base/memory.h"
#include "boot/boot.h"

/* ---- questions ---- */

static int position_of(const dn_placement *placement, int rank)
{
    return placement->positions ? placement->positions[rank] : rank;
}

int dn_placement_start(const dn_placement *placement, int node)
{
    if (!placement->run)
        return placement->starts[node];
    int cycle = placement->run * placement->nodes, earlier = node * placement->run;
    return placement->size / cycle * earlier + dn_min(placement->size % cycle, earlier);
}

int dn_placement_node(const dn_placement *placement, int rank)
{
    if (placement->run)
        return rank / placement->run % placement->nodes;
    int position = position_of(placement, rank), low = 0, high = placement->nodes;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(placement->starts[middle] <= position ? &low : &high) = middle;
    }
    return low;
}

int dn_placement_index(const dn_placement *placement, int rank)
{
    int run = placement->run;
    if (run)
        return rank / (run * placement->nodes) * run + rank % run;
    return position_of(placement, rank) - placement->starts[dn_placement_node(placement, rank)];
}

int dn_placement_rank(const dn_placement *placement, int node, int index)
{
    int run = placement->run;
    if (run)
        return (index / run * placement->nodes + node) * run + index % run;
    int position = placement->starts[node] + index;
    return placement->ranks ? placement->ranks[position] : position;
}

dn_node_walk dn_walk_from(const dn_placement *placement, int node)
{
    return (dn_node_walk){.visited = -1,
                          .placement = placement,
                          .node = node,
                          .index = -1,
                          .node_size = dn_placement_size(placement, node)};
}

bool dn_walk_on(dn_node_walk *walk)
{
    if (++walk->index == walk->node_size) {
        walk->node = (walk->node + 1) % walk->placement->nodes;
        walk->node_size = dn_placement_size(walk->placement, walk->node);
        walk->index = 0;
    }
    walk->rank = dn_placement_rank(walk->placement, walk->node, walk->index);
    return ++walk->visited < walk->placement->size;
}

/* ---- finding the layout ---- */

static int boot_node(const dn_group *group, int rank)
{
    return dn_boot_node_of(dn_name_rank(dn_group_name(group, rank)));
}

/* For ranks of this job. It needs no memory, since nodes whose numbers only rise or only fall are all
 * different. */
static bool find_regular_layout(dn_placement *placement, const dn_group *group)
{
    int size = group->size, run = 1, nodes = 1;
    uint64_t first = dn_name_node(dn_group_name(group, 0));
    while (run < size && dn_name_node(dn_group_name(group, run)) == first)
        run++;
    int direction = run < size && boot_node(group, run) < boot_node(group, 0) ? -1 : 1;
    while (nodes * run < size &&
           (boot_node(group, nodes * run) - boot_node(group, (nodes - 1) * run)) * direction > 0)
        nodes++;
    for (int rank = run; rank < size; rank++)
        if (dn_name_node(dn_group_name(group, rank)) !=
            dn_name_node(dn_group_name(group, rank / run % nodes * run)))
            return false;
    placement->run = run;
    placement->nodes = nodes;
    placement->keeps_order = run * nodes >= size;
    return true;
}

/* Gives the number of nodes. */
static int number_nodes(const dn_group *group, bool parts_jobs, int *node_of)
{
    dn_map seen = {0};
    dn_map_entry *nodes = dn_allocate((size_t)group->size * sizeof *nodes);
    int count = 0;
    for (int rank = 0; rank < group->size; rank++) {
        dn_name name = dn_group_name(group, rank);
        uint64_t key = dn_hash_pair(parts_jobs ? dn_name_job(name) : 0, dn_name_node(name));
        dn_map_entry *node = dn_map_find(&seen, key);
        if (!node)
            dn_map_add(&seen, node = &nodes[count++], key);
        node_of[rank] = (int)(node - nodes);
    }
    dn_map_clear(&seen);
    free(nodes);
    return count;
}

/* A counting sort by node. */
static void tabulate(dn_placement *placement, const dn_group *group, bool parts_jobs)
{
    int size = group->size, *table = dn_new(int, size); /* first of nodes, and then of positions */
    placement->nodes = number_nodes(group, parts_jobs, table);
    int *starts = placement->starts = dn_new(int, placement->nodes + 1);
    for (int rank = 0; rank < size; rank++)
        starts[table[rank]]++;
    for (int node = 1; node <= placement->nodes; node++)
        starts[node] += starts[node - 1];
    placement->keeps_order = true;
    for (int rank = size - 1; rank >= 0; rank--) {
        table[rank] = --starts[table[rank]];
        placement->keeps_order &= table[rank] == rank;
    }
    if (placement->keeps_order) {
        free(table);
        return;
    }
    placement->positions = table;
    placement->ranks = dn_new(int, size);
    for (int rank = 0; rank < size; rank++)
        placement->ranks[table[rank]] = rank;
}

void dn_placement_init(dn_placement *placement, const dn_group *group, bool parts_jobs)
{
    *placement = (dn_placement){.size = group->size};
    if (group->other_job_count > 0 || !find_regular_layout(placement, group))
        tabulate(placement, group, parts_jobs);
    if (group->rank != MPI_UNDEFINED) {
        placement->own_node = dn_placement_node(placement, group->rank);
        placement->own_index = dn_placement_index(placement, group->rank);
    }
}

void dn_placement_destroy(dn_placement *placement)
{
    free(placement->starts);
    free(placement->positions);
    free(placement->ranks);
}
