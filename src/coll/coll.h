/* Collective operations.
 *
 * One function serves the blocking, nonblocking and persistent form of each collective; its last
 * argument says which:
 *
 *     dn_try(dn_allreduce(&mine, &(dn_buffer){&total, 1, type}, op, comm, DN_BLOCKING));
 *     dn_try(dn_barrier(comm, dn_nonblocking(&request)));
 *
 * The arguments mean what they mean in the standard: a buffer whose base is MPI_IN_PLACE is in place,
 * and on an intercommunicator the root may be MPI_ROOT or MPI_PROC_NULL. A buffer that is not
 * significant on this rank is never looked at. A pending operation holds its own references to the
 * communicator, the types and the operation, and its own copy of every array of counts.
 *
 * All ranks call the collectives of one communicator in the same order, from one thread at a time.
 * Different communicators may be used from different threads at once. */
#pragma once

#include <stdbool.h>

#include "base/integers.h"
#include "datatype/buffer.h"

typedef struct dn_comm dn_comm;
typedef struct dn_op dn_op;
typedef struct dn_request dn_request;

/* How a collective is run, and where its request goes if it has one. */
typedef struct {
    dn_request **request;
    bool persistent;
} dn_form;

#define DN_BLOCKING ((dn_form){0})

static inline dn_form dn_nonblocking(dn_request **request)
{
    return (dn_form){.request = request};
}

static inline dn_form dn_persistent(dn_request **request)
{
    return (dn_form){.request = request, .persistent = true};
}

/* A hidden duplicate of `comm`, on which the user's nonblocking collectives run; their requests still belong
 * to `comm`. The standard wants blocking and nonblocking collectives called in one order on all ranks. Other
 * MPIs order the two kinds separately, and some programs rely on that. */
dn_comm *dn_nonblocking_twin(dn_comm *comm);

/* A buffer cut into one block for each rank (or neighbour), as the v and w collectives take it.
 * With `types`, each block has its own type and displacements are in bytes; without, all have `type`
 * and displacements are in its extents. */
typedef struct {
    void *base;
    dn_integers counts, displacements;
    dn_type *type;
    dn_type *const *types;
} dn_parts;

int dn_barrier(dn_comm *comm, dn_form form);
/* For MPI_Barrier. Where ranks share cores, the one that leaves first has its core to itself for a while.
 * That had best be rank 0: it is the usual root, for whose data the others would otherwise wait a whole turn.
 * It costs about one more context switch, which the library's barriers save. */
int dn_barrier_of_program(dn_comm *comm, dn_form form);
int dn_bcast(const dn_buffer *data, int root, dn_comm *comm, dn_form form);

/* Where a dn_buffer stands for a block from or to every rank, its count is that of one block. */
int dn_gather(const dn_buffer *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form);
int dn_gatherv(const dn_buffer *send, const dn_parts *receive, int root, dn_comm *comm, dn_form form);
int dn_scatter(const dn_buffer *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form);
int dn_scatterv(const dn_parts *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form);
int dn_allgather(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form);
int dn_allgatherv(const dn_buffer *send, const dn_parts *receive, dn_comm *comm, dn_form form);
int dn_alltoall(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form);
/* MPI_Alltoallw too. */
int dn_alltoallv(const dn_parts *send, const dn_parts *receive, dn_comm *comm, dn_form form);

/* A reduction's count and type are those of `receive`; `send` is an address, or MPI_IN_PLACE. */
int dn_reduce(const void *send, const dn_buffer *receive, dn_op *op, int root, dn_comm *comm, dn_form form);
int dn_allreduce(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form);
int dn_scan(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form);
int dn_exscan(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form);
int dn_reduce_scatter_block(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm,
                            dn_form form);
int dn_reduce_scatter(const void *send, void *receive, dn_integers counts, dn_type *type, dn_op *op,
                      dn_comm *comm, dn_form form);

int dn_neighbor_allgather(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form);
int dn_neighbor_allgatherv(const dn_buffer *send, const dn_parts *receive, dn_comm *comm, dn_form form);
int dn_neighbor_alltoall(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form);
/* MPI_Neighbor_alltoallw too. */
int dn_neighbor_alltoallv(const dn_parts *send, const dn_parts *receive, dn_comm *comm, dn_form form);
