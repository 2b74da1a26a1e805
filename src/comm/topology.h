/* Making and querying virtual topologies. Ranks are never reordered. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "object/comm.h"

/* MPI_CART, MPI_GRAPH, MPI_DIST_GRAPH or MPI_UNDEFINED. */
static inline int dn_topology_kind(const dn_comm *comm)
{
    return comm->topology ? comm->topology->kind : MPI_UNDEFINED;
}

int dn_topology_check(const dn_comm *comm, int kind);

/* A zeroed record with room for `integers` in its storage. */
dn_topology *dn_topology_new(int kind, size_t integers);

/* Appends `count` integers to a record's storage at `*next`, and says where they are. */
int *dn_topology_store(int **next, const int *values, int count);

/* Copies as many of `count` integers as the user has room for. */
void dn_topology_report(int *destination, int room, const int *values, int count);

/* A communicator of the first `size` ranks of `comm`, and NULL on the others. It does not communicate. */
dn_comm *dn_topology_comm(dn_comm *comm, int size);

/* Fills the zeros of `sizes`, largest first, with the least difference between largest and smallest;
 * among equals, with the greatest small factors. */
int dn_dims_create(int nodes, int dimensions, int *sizes);

int dn_grid_map(const dn_comm *comm, int dimensions, const int *sizes, int *rank);
int dn_grid_create(dn_comm *comm, int dimensions, const int *sizes, const int *periodic, dn_comm **result);
int dn_grid_slice(dn_comm *comm, const int *keep, dn_comm **result);
int dn_grid_get(const dn_comm *comm, int room, int *sizes, int *periodic, int *coordinates);
int dn_grid_rank(const dn_comm *comm, const int *coordinates, int *rank);
int dn_grid_coordinates(const dn_comm *comm, int rank, int room, int *coordinates);
int dn_grid_shift(const dn_comm *comm, int dimension, int steps, int *source, int *destination);

int dn_graph_map(const dn_comm *comm, int nodes, const int *index, const int *edges, int *rank);
int dn_graph_create(dn_comm *comm, int nodes, const int *index, const int *edges, dn_comm **result);
int dn_graph_sizes(const dn_comm *comm, int *nodes, int *edges);
int dn_graph_get(const dn_comm *comm, int index_room, int edge_room, int *index, int *edges);
int dn_graph_degree(const dn_comm *comm, int rank, int *degree);
int dn_graph_neighbors(const dn_comm *comm, int rank, int room, int *neighbors);

/* A list of neighbours as the user passes it: `weights` may be MPI_UNWEIGHTED or MPI_WEIGHTS_EMPTY. */
typedef struct {
    int count;
    const int *ranks, *weights;
} dn_edge_list;

int dn_dist_graph_create_adjacent(dn_comm *comm, dn_edge_list sources, dn_edge_list destinations,
                                  const dn_info *info, dn_comm **result);
int dn_dist_graph_create(dn_comm *comm, int count, const int *sources, const int *degrees,
                         const int *destinations, const int *weights, const dn_info *info, dn_comm **result);

/* The counts say how much room the user's arrays have. */
int dn_dist_graph_neighbors(const dn_comm *comm, dn_neighbors sources, dn_neighbors destinations);
