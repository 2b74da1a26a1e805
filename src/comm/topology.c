/* What the three kinds of topology share. */
#include "comm/topology.h"

#include "base/error.h"
#include "base/memory.h"

int dn_topology_check(const dn_comm *comm, int kind)
{
    if (dn_topology_kind(comm) == kind)
        return MPI_SUCCESS;
    return dn_error(MPI_ERR_TOPOLOGY, "the communicator has no %s topology",
                    kind == MPI_CART    ? "Cartesian"
                    : kind == MPI_GRAPH ? "graph"
                                        : "distributed graph");
}

dn_topology *dn_topology_new(int kind, size_t integers)
{
    dn_topology *topology = dn_allocate_zeroed(1, sizeof *topology + integers * sizeof(int));
    topology->references = 1;
    topology->kind = kind;
    return topology;
}

int *dn_topology_store(int **next, const int *values, int count)
{
    int *start = *next;
    dn_topology_report(start, count, values, count);
    *next += count;
    return start;
}

void dn_topology_report(int *destination, int room, const int *values, int count)
{
    for (int i = 0; i < count && i < room; i++)
        destination[i] = values[i];
}

dn_comm *dn_topology_comm(dn_comm *comm, int size)
{
    dn_context context = dn_comm_next_context(comm);
    if (comm->rank >= size)
        return NULL;
    if (size == comm->size)
        return dn_comm_new(dn_group_retain(comm->group), NULL, context, comm);
    return dn_comm_new(dn_group_of_range(comm->group, (dn_rank_range){0, 1, size}), NULL, context, comm);
}
