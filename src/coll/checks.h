/* The argument checks that span several arguments of a collective. */
#pragma once

#include "base/error.h"
#include "coll/blocks.h"
#include "object/comm.h"

/* MPI_IN_PLACE needs an intracommunicator, and in a rooted collective the root. A collective without a root
 * passes this rank as `root`. */
static inline int dn_check_in_place(const void *base, int root, const dn_comm *comm)
{
    if (base != MPI_IN_PLACE)
        return MPI_SUCCESS;
    if (dn_comm_is_inter(comm))
        return dn_error(MPI_ERR_BUFFER, "MPI_IN_PLACE cannot be used on an intercommunicator");
    if (root != comm->rank)
        return dn_error(MPI_ERR_BUFFER, "only the root, rank %d, may pass MPI_IN_PLACE", root);
    return MPI_SUCCESS;
}

/* Catches the usual slip only: with different types, buffers may share an address and no byte. */
static inline int dn_check_apart(dn_buffer send, dn_buffer receive)
{
    if (dn_same_place(&send, &receive) && dn_size_of(send) > 0 && dn_size_of(receive) > 0)
        return dn_error(MPI_ERR_BUFFER, "the send and receive buffers are both at %p: use MPI_IN_PLACE",
                        send.base);
    return MPI_SUCCESS;
}
