#include "calls/arguments.h"

#include <string.h>

#include "base/memory.h"

struct fortran_block {
    struct fortran_block *next;
    char data[];
};

void *fortran_reserve(fortran_scratch *scratch, size_t bytes)
{
    bytes = dn_round_up(bytes, sizeof(void *));
    if (bytes <= sizeof scratch->stack - scratch->used) {
        scratch->used += bytes;
        return scratch->stack + scratch->used - bytes;
    }
    struct fortran_block *block = dn_allocate(sizeof *block + bytes);
    block->next = scratch->blocks;
    scratch->blocks = block;
    return block->data;
}

void fortran_scratch_release(fortran_scratch *scratch)
{
    while (scratch->blocks) {
        struct fortran_block *block = scratch->blocks;
        scratch->blocks = block->next;
        free(block);
    }
}

DN_CONSTRUCTOR static void show_sentinels_to_c(void)
{
    void *const *newer = fortran_this_dialect.sentinels[0];
    void *const *older = fortran_this_dialect.sentinels[fortran_this_dialect.older_spelling];

    MPI_F_STATUS_IGNORE = older[FORTRAN_STATUS_IGNORE];
    MPI_F_STATUSES_IGNORE = older[FORTRAN_STATUSES_IGNORE];
    MPI_F08_STATUS_IGNORE = newer[FORTRAN_STATUS_IGNORE];
    MPI_F08_STATUSES_IGNORE = newer[FORTRAN_STATUSES_IGNORE];
}

void *fortran_buffer(const void *buffer)
{
    if (fortran_is(buffer, FORTRAN_IN_PLACE))
        return MPI_IN_PLACE;
    if (fortran_is(buffer, FORTRAN_BOTTOM))
        return MPI_BOTTOM;
    return fortran_is(buffer, FORTRAN_BUFFER_AUTOMATIC) ? MPI_BUFFER_AUTOMATIC : (void *)buffer;
}

/* Programs mix up the two sentinels, which C's ABIs do not tell apart either. */
MPI_Status *fortran_status(const MPI_Fint *status)
{
    if (fortran_is(status, FORTRAN_STATUS_IGNORE) || fortran_is(status, FORTRAN_STATUSES_IGNORE))
        return MPI_STATUS_IGNORE;
    return (MPI_Status *)status;
}

MPI_Status *fortran_waitall_statuses(int count, MPI_Fint *statuses)
{
    MPI_Status *result = fortran_status(statuses);

    if (fortran_this_dialect.waitall_fills_statuses && result != MPI_STATUSES_IGNORE && count > 0)
        memset(statuses, 0, (size_t)count * sizeof(MPI_Status));
    return result;
}

int *fortran_weights(const MPI_Fint *weights)
{
    if (fortran_is(weights, FORTRAN_UNWEIGHTED))
        return MPI_UNWEIGHTED;
    return fortran_is(weights, FORTRAN_WEIGHTS_EMPTY) ? MPI_WEIGHTS_EMPTY : (int *)weights;
}

void fortran_return_buffer(void *buffer, void *pointer)
{
    void *automatic = fortran_this_dialect.sentinels[0][FORTRAN_BUFFER_AUTOMATIC];

    *(void **)pointer = buffer == MPI_BUFFER_AUTOMATIC ? automatic : buffer;
}

void fortran_count_from_one(int count, MPI_Fint *indices)
{
    for (int i = 0; i < count; i++)
        if (indices[i] != MPI_UNDEFINED)
            indices[i]++;
}

MPI_Request *fortran_requests(fortran_scratch *scratch, MPI_Count count, const MPI_Fint *handles)
{
    MPI_Request *requests = fortran_reserve(scratch, (size_t)dn_max(count, 0) * sizeof *requests);
    const MPI_Fint null = PMPI_Request_c2f(MPI_REQUEST_NULL); /* the one predefined request */

    for (MPI_Count i = 0; i < count; i++)
        requests[i] = handles[i] == null ? MPI_REQUEST_NULL : FORTRAN_AS_C(MPI_Request, handles[i]);
    return requests;
}

MPI_Datatype *fortran_types(fortran_scratch *scratch, MPI_Count count, const MPI_Fint *handles)
{
    MPI_Datatype *types = fortran_reserve(scratch, (size_t)dn_max(count, 0) * sizeof *types);

    for (MPI_Count i = 0; i < count; i++)
        types[i] = handles ? PMPI_Type_f2c(handles[i]) : MPI_DATATYPE_NULL;
    return types;
}

void fortran_return_requests(MPI_Count count, const MPI_Request *requests, MPI_Fint *handles)
{
    const MPI_Fint null = PMPI_Request_c2f(MPI_REQUEST_NULL);

    for (MPI_Count i = 0; i < count; i++)
        handles[i] = requests[i] == MPI_REQUEST_NULL ? null : FORTRAN_FROM_C(requests[i]);
}

void fortran_return_types(MPI_Count count, const MPI_Datatype *types, MPI_Fint *handles)
{
    for (MPI_Count i = 0; i < count && types[i] != MPI_DATATYPE_NULL; i++)
        handles[i] = PMPI_Type_c2f(types[i]);
}

int fortran_peers(MPI_Fint comm)
{
    MPI_Comm c_comm = PMPI_Comm_f2c(comm);
    int is_inter = false, size = 0;

    if (c_comm != MPI_COMM_NULL && PMPI_Comm_test_inter(c_comm, &is_inter) == MPI_SUCCESS)
        (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(c_comm, &size);
    return size;
}

typedef struct {
    int in, out;
} degrees;

static degrees degrees_of(MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, count = 0, rank = 0, is_weighted = false;
    degrees result = {0, 0};

    if (comm != MPI_COMM_NULL)
        PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &count);
        result = (degrees){2 * count, 2 * count};
    } else if (topology == MPI_GRAPH) {
        PMPI_Comm_rank(comm, &rank);
        PMPI_Graph_neighbors_count(comm, rank, &count);
        result = (degrees){count, count};
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &result.in, &result.out, &is_weighted);
    }
    return result;
}

int fortran_indegree(MPI_Fint comm)
{
    return degrees_of(PMPI_Comm_f2c(comm)).in;
}

int fortran_outdegree(MPI_Fint comm)
{
    return degrees_of(PMPI_Comm_f2c(comm)).out;
}
