/* Distributed graph topologies, in which each process knows only its own edges. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "coll/coll.h"
#include "comm/topology.h"

static bool is_array(const int *weights)
{
    return weights && weights != MPI_UNWEIGHTED && weights != MPI_WEIGHTS_EMPTY;
}

static int check_edges(const dn_comm *comm, dn_edge_list list, const char *name)
{
    bool weighted = list.weights != MPI_UNWEIGHTED;
    if (list.count > 0 && (!list.ranks || (weighted && !is_array(list.weights))))
        return dn_error(MPI_ERR_ARG, "there are %d %s, but no array of their ranks or weights", list.count,
                        name);
    for (int i = 0; i < list.count; i++) {
        if ((list.ranks[i] < 0 && list.ranks[i] != MPI_PROC_NULL) || list.ranks[i] >= comm->size)
            return dn_error(MPI_ERR_RANK, "%s[%d] is %d, but the communicator has %d ranks", name, i,
                            list.ranks[i], comm->size);
        if (weighted && list.weights[i] < 0)
            return dn_error(MPI_ERR_ARG, "the weight of %s[%d] is %d, but must not be negative", name, i,
                            list.weights[i]);
    }
    return MPI_SUCCESS;
}

/* A communicator whose lists of neighbours are empty, with room for so many. */
static dn_comm *new_graph(dn_comm *comm, int sources, int destinations, bool weighted, const dn_info *info)
{
    dn_topology *topology = dn_topology_new(MPI_DIST_GRAPH, 2 * ((size_t)sources + (size_t)destinations));
    topology->weighted = weighted;
    topology->sources.ranks = topology->storage;
    topology->sources.weights = topology->sources.ranks + sources;
    topology->destinations.ranks = topology->sources.weights + sources;
    topology->destinations.weights = topology->destinations.ranks + destinations;

    dn_comm *graph = dn_topology_comm(comm, comm->size);
    graph->topology = topology;
    dn_comm_set_info(graph, info);
    return graph;
}

static void add_neighbor(dn_neighbors *list, int rank, int weight)
{
    list->ranks[list->count] = rank;
    list->weights[list->count++] = weight;
}

static int weight_of(dn_edge_list list, int edge)
{
    return list.weights == MPI_UNWEIGHTED ? 1 : list.weights[edge];
}

int dn_dist_graph_create_adjacent(dn_comm *comm, dn_edge_list sources, dn_edge_list destinations,
                                  const dn_info *info, dn_comm **result)
{
    dn_try(check_edges(comm, sources, "sources"));
    dn_try(check_edges(comm, destinations, "destinations"));
    dn_try(dn_barrier(comm, DN_BLOCKING));
    bool weighted = sources.weights != MPI_UNWEIGHTED && destinations.weights != MPI_UNWEIGHTED;
    *result = new_graph(comm, sources.count, destinations.count, weighted, info);
    for (int i = 0; i < sources.count; i++)
        add_neighbor(&(*result)->topology->sources, sources.ranks[i], weight_of(sources, i));
    for (int i = 0; i < destinations.count; i++)
        add_neighbor(&(*result)->topology->destinations, destinations.ranks[i], weight_of(destinations, i));
    return MPI_SUCCESS;
}

/* What one end of an edge is told about it. */
typedef struct {
    int neighbor, weight, incoming;
} edge_end;

/* Edge ends, grouped by the rank that they go to or come from. Sizes and starts are in bytes. */
typedef struct {
    dn_count *sizes, *starts;
    edge_end *ends;
    dn_count count;
} mailbag;

static mailbag mailbag_new(int ranks)
{
    dn_count *numbers = dn_new(dn_count, 2 * ranks);
    return (mailbag){.sizes = numbers, .starts = numbers + ranks};
}

/* Makes room for the sizes that have been counted. */
static dn_parts mailbag_open(mailbag *bag, int ranks)
{
    dn_count bytes = 0;
    for (int rank = 0; rank < ranks; rank++) {
        bag->starts[rank] = bytes;
        bytes += bag->sizes[rank];
    }
    bag->ends = dn_allocate((size_t)bytes);
    bag->count = bytes / (dn_count)sizeof(edge_end);
    return (dn_parts){.base = bag->ends,
                      .counts = dn_integers_of(bag->sizes),
                      .displacements = dn_integers_of(bag->starts),
                      .type = dn_byte_type()};
}

/* Only counts, until the bag is open. */
static void mailbag_add(mailbag *bag, int rank, edge_end end)
{
    if (rank == MPI_PROC_NULL)
        return;
    if (bag->ends)
        bag->ends[(size_t)(bag->starts[rank] + bag->sizes[rank]) / sizeof end] = end;
    bag->sizes[rank] += (dn_count)sizeof end;
}

static void mail_edges(mailbag *bag, int ranks, dn_edge_list sources, const int *degrees,
                       dn_edge_list targets)
{
    for (int rank = 0; rank < ranks; rank++)
        bag->sizes[rank] = 0;
    for (int i = 0, edge = 0; i < sources.count; i++)
        for (int end = edge + degrees[i]; edge < end; edge++) {
            mailbag_add(bag, sources.ranks[i],
                        (edge_end){targets.ranks[edge], weight_of(targets, edge), false});
            mailbag_add(bag, targets.ranks[edge],
                        (edge_end){sources.ranks[i], weight_of(targets, edge), true});
        }
}

static int exchange_edges(dn_comm *comm, dn_edge_list sources, const int *degrees, dn_edge_list targets,
                          mailbag *out, mailbag *in)
{
    mail_edges(out, comm->size, sources, degrees, targets);
    dn_parts send = mailbag_open(out, comm->size);
    mail_edges(out, comm->size, sources, degrees, targets);

    dn_buffer sent = dn_bytes(out->sizes, sizeof(dn_count)), received = dn_bytes(in->sizes, sizeof(dn_count));
    dn_try(dn_alltoall(&sent, &received, comm, DN_BLOCKING));
    dn_parts receive = mailbag_open(in, comm->size);
    return dn_alltoallv(&send, &receive, comm, DN_BLOCKING);
}

static dn_comm *graph_of_ends(dn_comm *comm, const mailbag *bag, bool weighted, const dn_info *info)
{
    int incoming = 0;
    for (dn_count i = 0; i < bag->count; i++)
        incoming += bag->ends[i].incoming;
    dn_comm *graph = new_graph(comm, incoming, (int)(bag->count - incoming), weighted, info);
    for (const edge_end *end = bag->ends; end < bag->ends + bag->count; end++)
        add_neighbor(end->incoming ? &graph->topology->sources : &graph->topology->destinations,
                     end->neighbor, end->weight);
    return graph;
}

int dn_dist_graph_create(dn_comm *comm, int count, const int *sources, const int *degrees,
                         const int *destinations, const int *weights, const dn_info *info, dn_comm **result)
{
    dn_edge_list origins = {count, sources, MPI_UNWEIGHTED}, targets = {0, destinations, weights};
    for (int i = 0; i < count; i++) {
        if (degrees[i] < 0 || degrees[i] > INT_MAX - targets.count)
            return dn_error(MPI_ERR_ARG, "degrees[%d] is %d, after %d edges", i, degrees[i], targets.count);
        targets.count += degrees[i];
    }
    dn_try(check_edges(comm, origins, "sources"));
    dn_try(check_edges(comm, targets, "destinations"));

    mailbag out = mailbag_new(comm->size), in = mailbag_new(comm->size);
    int code = exchange_edges(comm, origins, degrees, targets, &out, &in);
    if (code == MPI_SUCCESS)
        *result = graph_of_ends(comm, &in, weights != MPI_UNWEIGHTED, info);
    free(out.sizes);
    free(out.ends);
    free(in.sizes);
    free(in.ends);
    return code;
}

int dn_dist_graph_neighbors(const dn_comm *comm, dn_neighbors sources, dn_neighbors destinations)
{
    dn_try(dn_topology_check(comm, MPI_DIST_GRAPH));
    const dn_neighbors *known[] = {&comm->topology->sources, &comm->topology->destinations};
    const dn_neighbors *wanted[] = {&sources, &destinations};
    for (int side = 0; side < 2; side++) {
        dn_topology_report(wanted[side]->ranks, wanted[side]->count, known[side]->ranks, known[side]->count);
        if (comm->topology->weighted && is_array(wanted[side]->weights))
            dn_topology_report(wanted[side]->weights, wanted[side]->count, known[side]->weights,
                               known[side]->count);
    }
    return MPI_SUCCESS;
}
