/* Cartesian topologies. Ranks are in row-major order. */
#include <stdint.h>

#include "base/error.h"
#include "coll/coll.h"
#include "comm/topology.h"

/* The distance in ranks between neighbours along a dimension. */
static int stride_of(const dn_topology *topology, int dimension)
{
    int stride = 1;
    for (int i = dimension + 1; i < topology->grid.dimensions; i++)
        stride *= topology->grid.sizes[i];
    return stride;
}

/* Brings a coordinate into the grid, or gives -1 if it lies past an edge. */
static int wrap(const dn_topology *topology, int dimension, int64_t coordinate)
{
    int size = topology->grid.sizes[dimension];
    if (topology->grid.periodic[dimension])
        return (int)((coordinate % size + size) % size);
    return coordinate >= 0 && coordinate < size ? (int)coordinate : -1;
}

static int step_from(const dn_topology *topology, int rank, int dimension, int64_t steps)
{
    int stride = stride_of(topology, dimension);
    int here = rank / stride % topology->grid.sizes[dimension];
    int there = wrap(topology, dimension, here + steps);
    return there < 0 ? MPI_PROC_NULL : rank + (there - here) * stride;
}

/* Gives `comm` the grid of those dimensions that `keep` marks, or of all without it. */
static void attach_grid(dn_comm *comm, int given, const int *sizes, const int *periodic, const int *keep)
{
    dn_topology *topology = dn_topology_new(MPI_CART, 4 * (size_t)given);
    topology->grid.sizes = topology->storage;
    topology->grid.periodic = topology->grid.sizes + given;
    int dimensions = 0;
    for (int i = 0; i < given; i++) {
        if (keep && !keep[i])
            continue;
        topology->grid.sizes[dimensions] = sizes[i];
        topology->grid.periodic[dimensions++] = periodic[i] != 0;
    }
    topology->grid.dimensions = dimensions;

    int *neighbors = topology->grid.periodic + given;
    for (int i = 0; i < dimensions; i++) {
        neighbors[2 * i] = step_from(topology, comm->rank, i, -1);
        neighbors[2 * i + 1] = step_from(topology, comm->rank, i, 1);
    }
    topology->sources = topology->destinations = (dn_neighbors){.count = 2 * dimensions, .ranks = neighbors};
    comm->topology = topology;
}

static int count_nodes(const dn_comm *comm, int dimensions, const int *sizes, int *nodes)
{
    if (dimensions < 0)
        return dn_error(MPI_ERR_DIMS, "ndims is %d, but must not be negative", dimensions);
    *nodes = 1;
    for (int i = 0; i < dimensions; i++) {
        if (sizes[i] < 1)
            return dn_error(MPI_ERR_DIMS, "dims[%d] is %d, but must be positive", i, sizes[i]);
        if (sizes[i] > comm->size / *nodes)
            return dn_error(MPI_ERR_ARG, "with dims[%d] = %d, the grid has more nodes than the %d ranks", i,
                            sizes[i], comm->size);
        *nodes *= sizes[i];
    }
    return MPI_SUCCESS;
}

int dn_grid_map(const dn_comm *comm, int dimensions, const int *sizes, int *rank)
{
    int nodes = 0;
    dn_try(count_nodes(comm, dimensions, sizes, &nodes));
    *rank = comm->rank < nodes ? comm->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int dn_grid_create(dn_comm *comm, int dimensions, const int *sizes, const int *periodic, dn_comm **result)
{
    int nodes = 0;
    dn_try(count_nodes(comm, dimensions, sizes, &nodes));
    dn_try(dn_barrier(comm, DN_BLOCKING));
    *result = dn_topology_comm(comm, nodes);
    if (*result)
        attach_grid(*result, dimensions, sizes, periodic, NULL);
    return MPI_SUCCESS;
}

/* The lowest rank of the slice that holds `rank`. */
static int slice_origin(const dn_topology *topology, const int *keep, int rank)
{
    int origin = 0, stride = 1;
    for (int i = topology->grid.dimensions - 1; i >= 0; i--) {
        if (!keep[i])
            origin += rank / stride % topology->grid.sizes[i] * stride;
        stride *= topology->grid.sizes[i];
    }
    return origin;
}

/* A slice is made of runs of evenly spaced ranks: one for each place in the kept dimensions before `*outer`.
 * A run spans the last kept dimension, and those before it up to the first gap. */
static dn_rank_range slice_run(const dn_topology *topology, const int *keep, int *outer)
{
    dn_rank_range run = {.stride = 1, .count = 1};
    for (*outer = topology->grid.dimensions; *outer > 0; --*outer) {
        int size = topology->grid.sizes[*outer - 1];
        if (keep[*outer - 1])
            run.count *= size;
        else if (run.count == 1)
            run.stride *= size;
        else if (size > 1)
            break;
    }
    return run;
}

static dn_group *slice_members(const dn_comm *comm, const int *keep, int origin)
{
    const dn_topology *topology = comm->topology;
    int outer, runs = 1;
    dn_rank_range run = slice_run(topology, keep, &outer);
    for (int i = 0; i < outer; i++)
        runs *= keep[i] ? topology->grid.sizes[i] : 1;

    dn_group_builder members = {.capacity = runs * run.count};
    for (int number = 0; number < runs; number++) {
        run.first = origin;
        for (int i = outer - 1, rest = number, stride = run.stride * run.count; i >= 0; i--) {
            if (keep[i]) {
                run.first += rest % topology->grid.sizes[i] * stride;
                rest /= topology->grid.sizes[i];
            }
            stride *= topology->grid.sizes[i];
        }
        dn_group_add_range(&members, comm->group, run);
    }
    return dn_group_finish(&members, comm->session);
}

int dn_grid_slice(dn_comm *comm, const int *keep, dn_comm **result)
{
    dn_try(dn_topology_check(comm, MPI_CART));
    const dn_topology *topology = comm->topology;
    if (!keep && topology->grid.dimensions > 0)
        return dn_error(MPI_ERR_ARG, "remain_dims is a null pointer");
    dn_try(dn_barrier(comm, DN_BLOCKING));

    int origin = slice_origin(topology, keep, comm->rank);
    dn_context context = dn_context_derive(dn_comm_next_context(comm), (uint64_t)origin);
    *result = dn_comm_new(slice_members(comm, keep, origin), NULL, context, comm);
    attach_grid(*result, topology->grid.dimensions, topology->grid.sizes, topology->grid.periodic, keep);
    return MPI_SUCCESS;
}

int dn_grid_coordinates(const dn_comm *comm, int rank, int room, int *coordinates)
{
    dn_try(dn_topology_check(comm, MPI_CART));
    const dn_topology *topology = comm->topology;
    if (rank < 0 || rank >= comm->size)
        return dn_error(MPI_ERR_RANK, "rank is %d, but the grid has %d nodes", rank, comm->size);
    if (room < topology->grid.dimensions)
        return dn_error(MPI_ERR_ARG, "maxdims is %d, but the grid has %d dimensions", room,
                        topology->grid.dimensions);
    for (int i = topology->grid.dimensions - 1; i >= 0; i--) {
        coordinates[i] = rank % topology->grid.sizes[i];
        rank /= topology->grid.sizes[i];
    }
    return MPI_SUCCESS;
}

int dn_grid_get(const dn_comm *comm, int room, int *sizes, int *periodic, int *coordinates)
{
    dn_try(dn_grid_coordinates(comm, comm->rank, room, coordinates));
    const dn_topology *topology = comm->topology;
    dn_topology_report(sizes, room, topology->grid.sizes, topology->grid.dimensions);
    dn_topology_report(periodic, room, topology->grid.periodic, topology->grid.dimensions);
    return MPI_SUCCESS;
}

int dn_grid_rank(const dn_comm *comm, const int *coordinates, int *rank)
{
    dn_try(dn_topology_check(comm, MPI_CART));
    const dn_topology *topology = comm->topology;
    if (!coordinates && topology->grid.dimensions > 0)
        return dn_error(MPI_ERR_ARG, "coords is a null pointer");

    int result = 0;
    for (int i = 0; i < topology->grid.dimensions; i++) {
        int coordinate = wrap(topology, i, coordinates[i]);
        if (coordinate < 0)
            return dn_error(MPI_ERR_ARG,
                            "coords[%d] is %d, but that dimension has size %d and is not periodic", i,
                            coordinates[i], topology->grid.sizes[i]);
        result = result * topology->grid.sizes[i] + coordinate;
    }
    *rank = result;
    return MPI_SUCCESS;
}

int dn_grid_shift(const dn_comm *comm, int dimension, int steps, int *source, int *destination)
{
    dn_try(dn_topology_check(comm, MPI_CART));
    if (dimension < 0 || dimension >= comm->topology->grid.dimensions)
        return dn_error(MPI_ERR_ARG, "direction is %d, but the grid has %d dimensions", dimension,
                        comm->topology->grid.dimensions);
    *source = step_from(comm->topology, comm->rank, dimension, -(int64_t)steps);
    *destination = step_from(comm->topology, comm->rank, dimension, steps);
    return MPI_SUCCESS;
}
