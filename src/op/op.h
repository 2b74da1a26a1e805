/* op/op.h: reduction operations, predefined and the user's.
 *
 * An operation never changes after it is made, so any thread may apply it. */
#pragma once

#include "base/callback.h"
#include "datatype/buffer.h"

typedef enum {
    DN_OP_SUM,
    DN_OP_PROD,
    DN_OP_MIN,
    DN_OP_MAX,
    DN_OP_BAND,
    DN_OP_BOR,
    DN_OP_BXOR,
    DN_OP_LAND,
    DN_OP_LOR,
    DN_OP_LXOR,
    DN_OP_MINLOC,
    DN_OP_MAXLOC,
    DN_OP_REPLACE,
    DN_OP_NO_OP,
    DN_OP_USER
} dn_op_code;

typedef struct dn_op {
    dn_object object;
    dn_op_code code;
    bool predefined;
    bool commutative;
    const char *name;
    dn_callback function; /* the user's */
} dn_op;

/* The predefined operations, by code. A code means the same in every process. */
extern dn_op dn_predefined_ops[DN_OP_USER];

dn_op *dn_op_create(dn_callback function, bool commutative);
int dn_op_free(dn_op *op);
void dn_op_retain(dn_op *op);
void dn_op_release(dn_op *op);

/* For reductions: a user's operation on any type, or a predefined one on the types that the standard lists.
 */
int dn_op_check(const dn_op *op, const dn_type *type);

/* For accumulates: a predefined operation, MPI_REPLACE and MPI_NO_OP too, on a type built of one
 * predefined type. */
int dn_op_check_accumulate(const dn_op *op, const dn_type *type);

/* inout = in op inout, on two host buffers of `count` x `type`. One of the checks must have passed. */
void dn_op_apply(const dn_op *op, const void *in, void *inout, dn_count count, dn_type *type);

/* The same for a predefined operation, when `in` is packed and meets the packed bytes
 * [offset, offset + bytes) of `inout`. Both numbers are multiples of inout->type->basic->size. */
void dn_op_apply_packed(const dn_op *op, const void *in, const dn_buffer *inout, size_t offset, size_t bytes);

/* out = left op right, on PACKED data: a buffer in memory will do only if it is contiguous, which pairs such
 * as MPI_DOUBLE_INT are not. `bytes` is a multiple of type->basic->size. `out` may be either input, and no
 * pointer need be aligned. MPI_REPLACE gives left, and MPI_NO_OP gives right. */
typedef void dn_kernel(void *out, const void *left, const void *right, size_t bytes);

/* NULL for a user's operation, and where the operation does not apply to type->basic. */
dn_kernel *dn_op_kernel(const dn_op *op, const dn_type *type);

/* ---- device.c ---- */

/* The kernel for buffers like this one, on its device. NULL if the host must do the work: for a user's
 * operation, pairs, complex products, numbers of 16 bytes, misaligned numbers, or without a compiler. */
dn_device_kernel *dn_op_device_kernel(const dn_op *op, const dn_buffer *like);

/* Whether a kernel for one buffer can take another of that type. */
bool dn_op_device_takes(const dn_buffer *like, const dn_buffer *other);

/* Queues out = left op right, for as many bytes as `out` has. It may be either input. */
void dn_op_device_launch(dn_device_kernel *kernel, const dn_buffer *out, const void *left, const void *right);

/* ---- The user's call ---- */

int dn_reduce_local(const void *in, const dn_buffer *inout, const dn_op *op);
