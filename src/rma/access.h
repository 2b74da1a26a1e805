/* rma/access.h: puts, gets, accumulates and atomics. */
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
} dn_place;

/* `request` is NULL but in the request-based forms. */
int dn_put(const dn_buffer *origin, const dn_place *place, dn_window *window, dn_request **request);
int dn_get(const dn_buffer *origin, const dn_place *place, dn_window *window, dn_request **request);

/* With a `result`, MPI_Get_accumulate. `origin` is not looked at for MPI_NO_OP. */
int dn_accumulate(const dn_buffer *origin, const dn_buffer *result, const dn_place *place, const dn_op *op,
                  dn_window *window, dn_request **request);

int dn_fetch_and_op(const void *origin, void *result, const dn_place *place, const dn_op *op,
                    dn_window *window);
int dn_compare_and_swap(const void *origin, const void *expected, void *result, const dn_place *place,
                        dn_window *window);
