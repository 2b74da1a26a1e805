#include "coll/placement.h"

#include "base/hash.h"
#include "base/memory.h"

static uint64_t machine_id(const dn_comm *comm, int rank)
{
    return dn_peer_node(dn_comm_peer(comm, rank));
}

static bool is_on_one_node(const dn_comm *comm)
{
    for (int rank = 1; rank < comm->size; rank++)
        if (machine_id(comm, rank) != machine_id(comm, 0))
            return false;
    return true;
}

/* Gives the number of nodes. */
static int number_nodes(const dn_comm *comm, int *node_of, int *leaders)
{
    size_t room = 2 * (size_t)comm->size;
    int *seen = dn_new(int, room); /* a hash table of the nodes' numbers, plus 1 */
    int nodes = 0;
    for (int rank = 0; rank < comm->size; rank++) {
        uint64_t id = machine_id(comm, rank);
        size_t place = dn_hash(id) % room;
        while (seen[place] && machine_id(comm, leaders[seen[place] - 1]) != id)
            place = (place + 1) % room;
        if (!seen[place]) {
            leaders[nodes++] = rank;
            seen[place] = nodes;
        }
        node_of[rank] = seen[place] - 1;
    }
    free(seen);
    return nodes;
}

/* A counting sort. `starts` is zeroed. */
static void sort_by_node(int size, int nodes, const int *node_of, int *starts, int *by_node)
{
    for (int rank = 0; rank < size; rank++)
        starts[node_of[rank]]++;
    for (int node = 1; node <= nodes; node++)
        starts[node] += starts[node - 1];
    for (int rank = size - 1; rank >= 0; rank--)
        by_node[--starts[node_of[rank]]] = rank;
}

static dn_team *local_team(const dn_comm *comm, dn_circle local)
{
    dn_peer **peers = dn_new(dn_peer *, local.size);
    for (int i = 0; i < local.size; i++)
        peers[i] = dn_comm_peer(comm, local.ranks[i]);
    dn_team *team = dn_team_new(peers, local.size, local.rank);
    free(peers);
    return team;
}

dn_placement *dn_placement_new(const dn_comm *comm)
{
    if (is_on_one_node(comm))
        return NULL;
    int size = comm->size;
    dn_placement *placement = dn_allocate_zeroed(1, sizeof *placement + (4 * (size_t)size + 1) * sizeof(int));
    int *node_of = placement->tables, *by_node = node_of + size, *leaders = by_node + size,
        *starts = leaders + size;
    int nodes = number_nodes(comm, node_of, leaders), own = node_of[comm->rank];
    sort_by_node(size, nodes, node_of, starts, by_node);

    dn_circle local = {.size = starts[own + 1] - starts[own], .ranks = by_node + starts[own]};
    while (local.ranks[local.rank] != comm->rank)
        local.rank++;
    *placement = (dn_placement){.local = local,
                                .leaders = {nodes, own, leaders},
                                .keeps_order = true,
                                .node_of = node_of,
                                .by_node = by_node,
                                .starts = starts};
    for (int rank = 0; rank < size; rank++)
        placement->keeps_order &= by_node[rank] == rank;
    dn_stream_init(&placement->stream, local_team(comm, local), dn_hash(comm->context));
    return placement;
}

void dn_placement_free(dn_placement *placement)
{
    if (placement)
        dn_team_release(placement->stream.team);
    free(placement);
}
