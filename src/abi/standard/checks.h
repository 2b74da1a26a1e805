/* What makes an argument valid. api/generator/kinds.py says which check belongs to which kind. */
#pragma once

#include "coll/coll.h"
#include "object/comm.h"
#include "op/op.h"

static inline bool is_dest(int rank, int peers)
{
    return dn_likely((unsigned)rank < (unsigned)peers) || rank == MPI_PROC_NULL;
}

static inline bool is_source(int rank, int peers)
{
    return is_dest(rank, peers) || rank == MPI_ANY_SOURCE;
}

static inline bool is_root(int root, const dn_comm *comm)
{
    return dn_likely((unsigned)root < (unsigned)comm->peer_count) ||
           (dn_comm_is_inter(comm) && (root == MPI_ROOT || root == MPI_PROC_NULL));
}

static inline bool is_at_root(int root, const dn_comm *comm)
{
    return root == (dn_comm_is_inter(comm) ? MPI_ROOT : comm->rank);
}

static inline bool is_receive_tag(int tag)
{
    return tag >= 0 || tag == MPI_ANY_TAG;
}

static inline bool is_committed(const dn_type *type)
{
    return dn_type_is_committed(type);
}

static inline bool is_no_op(const dn_op *op)
{
    return op->code == DN_OP_NO_OP;
}

/* Without a topology there are no neighbours to check, and the engine reports that it is missing. */
static inline int count_sources(const dn_comm *comm)
{
    return comm->topology ? comm->topology->sources.count : 0;
}

static inline int count_destinations(const dn_comm *comm)
{
    return comm->topology ? comm->topology->destinations.count : 0;
}

/* False for MPI_BOTTOM, which is null, and for MPI_IN_PLACE. */
static inline bool is_plain_address(const void *address)
{
    return dn_likely((uintptr_t)address > (uintptr_t)MPI_IN_PLACE);
}

/* MPI_BOTTOM will do for no data, and for a type that holds absolute addresses. */
static inline bool holds_data(const void *address, dn_count count, const dn_type *type)
{
    return is_plain_address(address) ||
           (address == MPI_BOTTOM && (count == 0 || type->size == 0 || type->true_lower_bound != 0));
}

static inline bool blocks_hold_data(const dn_parts *blocks, int count)
{
    if (blocks->base != MPI_BOTTOM)
        return blocks->base != MPI_IN_PLACE;
    for (int i = 0; i < count; i++) {
        const dn_type *type = blocks->types ? blocks->types[i] : blocks->type;

        if (dn_integer(blocks->displacements, i) == 0 &&
            !holds_data(MPI_BOTTOM, dn_integer(blocks->counts, i), type))
            return false;
    }
    return true;
}

static inline bool is_addressable(const dn_buffer *buffer)
{
    dn_count bytes;

    return !buffer->type || !__builtin_mul_overflow(buffer->count, buffer->type->size, &bytes);
}

/* Programs pass MPI_DATATYPE_NULL for empty blocks: those get a type here, and the others are checked. */
static inline bool settle_types(dn_type **types, dn_integers counts, int count)
{
    for (int i = 0; i < count; i++) {
        if (dn_integer(counts, i) == 0)
            types[i] = dn_byte_type();
        else if (!types[i] || !is_committed(types[i]))
            return false;
    }
    return true;
}
