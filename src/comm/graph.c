/* Graph topologies, in which every process knows the whole graph. */
#include "base/error.h"
#include "coll/coll.h"
#include "comm/topology.h"

/* Where the edges of `node` start; they end where those of the next node start. */
static int first_edge(const int *index, int node)
{
    return node == 0 ? 0 : index[node - 1];
}

static dn_neighbors neighbors_of(const dn_topology *topology, int node)
{
    int first = first_edge(topology->graph.index, node);
    return (dn_neighbors){.count = topology->graph.index[node] - first,
                          .ranks = topology->graph.edges + first};
}

static int check_graph(const dn_comm *comm, int nodes, const int *index, const int *edges)
{
    if (nodes > comm->size)
        return dn_error(MPI_ERR_ARG, "nnodes is %d, but the communicator has %d ranks", nodes, comm->size);
    for (int node = 0; node < nodes; node++)
        if (index[node] < first_edge(index, node))
            return dn_error(MPI_ERR_ARG, "index[%d] is %d, but the running total had reached %d", node,
                            index[node], first_edge(index, node));

    int edge_count = first_edge(index, nodes);
    if (edge_count > 0 && !edges)
        return dn_error(MPI_ERR_ARG, "edges is a null pointer");
    for (int i = 0; i < edge_count; i++)
        if (edges[i] < 0 || edges[i] >= nodes)
            return dn_error(MPI_ERR_ARG, "edges[%d] is %d, but the graph has %d nodes", i, edges[i], nodes);
    return MPI_SUCCESS;
}

int dn_graph_map(const dn_comm *comm, int nodes, const int *index, const int *edges, int *rank)
{
    dn_try(check_graph(comm, nodes, index, edges));
    *rank = comm->rank < nodes ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int dn_graph_create(dn_comm *comm, int nodes, const int *index, const int *edges, dn_comm **result)
{
    dn_try(check_graph(comm, nodes, index, edges));
    dn_try(dn_barrier(comm, DN_BLOCKING));
    *result = dn_topology_comm(comm, nodes);
    if (!*result)
        return MPI_SUCCESS;

    int edge_count = first_edge(index, nodes);
    dn_topology *topology = dn_topology_new(MPI_GRAPH, (size_t)nodes + (size_t)edge_count);
    int *next = topology->storage;
    topology->graph.nodes = nodes;
    topology->graph.index = dn_topology_store(&next, index, nodes);
    topology->graph.edges = dn_topology_store(&next, edges, edge_count);
    topology->sources = topology->destinations = neighbors_of(topology, comm->rank);
    (*result)->topology = topology;
    return MPI_SUCCESS;
}

int dn_graph_sizes(const dn_comm *comm, int *nodes, int *edges)
{
    dn_try(dn_topology_check(comm, MPI_GRAPH));
    *nodes = comm->topology->graph.nodes;
    *edges = first_edge(comm->topology->graph.index, *nodes);
    return MPI_SUCCESS;
}

int dn_graph_get(const dn_comm *comm, int index_room, int edge_room, int *index, int *edges)
{
    int nodes = 0, edge_count = 0;
    dn_try(dn_graph_sizes(comm, &nodes, &edge_count));
    dn_topology_report(index, index_room, comm->topology->graph.index, nodes);
    dn_topology_report(edges, edge_room, comm->topology->graph.edges, edge_count);
    return MPI_SUCCESS;
}

int dn_graph_degree(const dn_comm *comm, int rank, int *degree)
{
    dn_try(dn_topology_check(comm, MPI_GRAPH));
    if (rank < 0 || rank >= comm->size)
        return dn_error(MPI_ERR_RANK, "rank is %d, but the graph has %d nodes", rank, comm->size);
    *degree = neighbors_of(comm->topology, rank).count;
    return MPI_SUCCESS;
}

int dn_graph_neighbors(const dn_comm *comm, int rank, int room, int *neighbors)
{
    int degree = 0;
    dn_try(dn_graph_degree(comm, rank, &degree));
    dn_topology_report(neighbors, room, neighbors_of(comm->topology, rank).ranks, degree);
    return MPI_SUCCESS;
}
