/* rma/access.h: puts, gets and accumulates. */
#pragma once

#include "op/op.h"
#include "p2p/request.h"
#include "rma/window.h"

/* The target's side of an access, as the user gave it. */
typedef struct {
    int rank;
    MPI_Aint displacement;
    dn_count count;
    dn_type *type;
} dn_target_place;

/* `request` is NULL but in the request-based forms. */
int dn_put(const dn_buffer *origin, const dn_target_place *place, dn_window *window, dn_request **request);
int dn_get(const dn_buffer *origin, const dn_target_place *place, dn_window *window, dn_request **request);

/* With a `result`, MPI_Get_accumulate. `origin` is not looked at for MPI_NO_OP. */
int dn_accumulate(const dn_buffer *origin, const dn_buffer *result, const dn_target_place *place,
                  const dn_op *op, dn_window *window, dn_request **request);

/* ---- For rma/ itself. ---- */

/* An access in full. Without an `op`, it is a put from `origin` or a get into `result`. */
typedef struct {
    const dn_buffer *origin, *result;
    const dn_op *op;
    dn_target *target;
    dn_reach reach; /* the target's, when the range was checked */
    const dn_target_place *place;
    size_t bytes;        /* that move */
    dn_request *request; /* to complete when the buffers are free, or NULL */
} dn_rma_access;

/* For a mapped target. */
DN_INLINE dn_buffer dn_access_memory(const dn_rma_access *access)
{
    return dn_target_memory(access->target, access->place->displacement, access->place->count,
                            access->place->type);
}

/* The size of an accumulate's piece that starts at `first`: whole elements, up to `most` bytes. */
static inline size_t dn_access_piece(const dn_rma_access *access, size_t first, size_t most)
{
    size_t left = access->bytes - first;
    return left <= most ? left : most - most % (size_t)access->place->type->basic->size;
}

/* Checks the epoch, the sizes and the range of an access whose buffers are set, and fills in the rest. */
int dn_access_check(dn_window *window, const dn_target_place *place, dn_rma_access *access);
