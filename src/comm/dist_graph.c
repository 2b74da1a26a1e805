/* Distributed graph topologies, in which each process knows only its own edges. */
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/status.h"
#include "coll/coll.h"
#include "comm/create.h"
#include "comm/topology.h"
#include "p2p/ending.h"
#include "p2p/p2p.h"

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

/* ---- Edges that any rank may name. Each is sent to both of its ends, and no other ranks talk. ---- */

/* What the rank at one end of an edge, its owner, is told about it. */
typedef struct {
    int owner, neighbor, weight, is_incoming;
    uint64_t order; /* by the rank that named it and then by its place there, so that every run is alike */
} edge_end;

typedef struct {
    edge_end *items;
    size_t count;
} edge_ends;

static int compare_ends(const void *first, const void *second)
{
    const edge_end *a = first, *b = second;
    return a->owner != b->owner ? a->owner - b->owner : (a->order > b->order) - (a->order < b->order);
}

static void sort_ends(edge_ends *ends)
{
    if (ends->count > 0)
        qsort(ends->items, ends->count, sizeof *ends->items, compare_ends);
}

static edge_ends list_ends(const dn_comm *comm, dn_edge_list sources, const int *degrees,
                           dn_edge_list targets)
{
    edge_ends ends = {dn_new(edge_end, 2 * (size_t)targets.count), 0};
    for (int i = 0, edge = 0; i < sources.count; i++)
        for (int stop = edge + degrees[i]; edge < stop; edge++) {
            int from = sources.ranks[i], to = targets.ranks[edge], weight = weight_of(targets, edge);
            uint64_t order = (uint64_t)comm->rank << 32 | (uint64_t)edge;
            if (from != MPI_PROC_NULL)
                ends.items[ends.count++] = (edge_end){from, to, weight, false, order};
            if (to != MPI_PROC_NULL)
                ends.items[ends.count++] = (edge_end){to, from, weight, true, order};
        }
    sort_ends(&ends);
    return ends;
}

/* The message to one owner. */
typedef struct {
    dn_list_link link;
    dn_request request;
} edge_send;

static dn_list send_ends(const dn_comm *comm, edge_ends ends)
{
    dn_list sends = {0};
    for (size_t first = 0, next = 0; first < ends.count; first = next) {
        int owner = ends.items[first].owner;
        while (next < ends.count && ends.items[next].owner == owner)
            next++;
        edge_send *send = dn_new(edge_send, 1);
        dn_buffer data = dn_bytes(&ends.items[first], (next - first) * sizeof *ends.items);
        dn_send_start(&send->request, &data, dn_comm_peer(comm, owner),
                      (dn_envelope){comm->context, comm->rank, 0});
        dn_list_append(&sends, &send->link);
    }
    return sends;
}

static int await(const dn_request *request, dn_wait_reason (*reason)(const dn_request *))
{
    dn_try(dn_wait_for(reason(request), dn_request_is_complete(request)));
    return dn_request_outcome(request);
}

static int receive_ends(const dn_comm *comm, edge_ends *ends)
{
    MPI_Status status;
    for (dn_message *message;
         (message = dn_message_take((dn_envelope){comm->context, MPI_ANY_SOURCE, 0}, &status));) {
        size_t count = (size_t)dn_status_bytes(&status) / sizeof *ends->items;
        ends->items = dn_reallocate(ends->items, (ends->count + count) * sizeof *ends->items);
        dn_buffer data = dn_bytes(&ends->items[ends->count], count * sizeof *ends->items);
        dn_request receive;
        dn_message_receive_start(&receive, &data, message);
        dn_try(await(&receive, dn_receive_reason));
        ends->count += count;
    }
    sort_ends(ends);
    return MPI_SUCCESS;
}

/* No rank knows who will write to it. But after the barrier, every message is there to be taken. */
static int exchange_ends(dn_comm *comm, edge_ends out, edge_ends *in)
{
    dn_comm *own = dn_comm_private(comm);
    dn_list sends = send_ends(own, out);
    dn_p2p_flush(own);
    int code = dn_barrier(comm, DN_BLOCKING);
    dn_p2p_absorb();
    int receiving = receive_ends(own, in);
    code = code ? code : receiving;
    dn_list_each (link, &sends) {
        edge_send *send = dn_container_of(link, edge_send, link);
        int sending = await(&send->request, dn_send_reason);
        code = code ? code : sending;
        free(send);
    }
    dn_comm_release(own);
    return code;
}

static dn_comm *graph_of_ends(dn_comm *comm, edge_ends ends, bool weighted, const dn_info *info)
{
    int incoming = 0;
    for (size_t i = 0; i < ends.count; i++)
        incoming += ends.items[i].is_incoming;
    dn_comm *graph = new_graph(comm, incoming, (int)ends.count - incoming, weighted, info);
    for (size_t i = 0; i < ends.count; i++) {
        const edge_end *end = &ends.items[i];
        add_neighbor(end->is_incoming ? &graph->topology->sources : &graph->topology->destinations,
                     end->neighbor, end->weight);
    }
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

    edge_ends out = list_ends(comm, origins, degrees, targets), in = {0};
    int code = exchange_ends(comm, out, &in);
    if (code == MPI_SUCCESS)
        *result = graph_of_ends(comm, in, weights != MPI_UNWEIGHTED, info);
    free(out.items);
    free(in.items);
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
