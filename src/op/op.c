/* op/op.c: operation objects, and which kernel serves which type. */
#include "op/op.h"

#include "base/error.h"
#include "base/handle.h"
#include "base/memory.h"
#include "op/kernels.h"

#include <stdlib.h>
#include <string.h>

dn_op dn_predefined_ops[DN_OP_USER];

static const dn_kernel_table *vector_kernels;
static const dn_float16_table *float16_kernels;

#define FAMILY(name) (1U << DN_FAMILY_##name)
#define NUMBERS (FAMILY(INTEGER) | FAMILY(REAL))

static const struct {
    MPI_Op handle;
    const char *name;
    unsigned families; /* those that it reduces */
} predefined[DN_OP_USER] = {
    [DN_OP_SUM] = {MPI_SUM, "MPI_SUM", NUMBERS | FAMILY(COMPLEX)},
    [DN_OP_PROD] = {MPI_PROD, "MPI_PROD", NUMBERS | FAMILY(COMPLEX)},
    [DN_OP_MIN] = {MPI_MIN, "MPI_MIN", NUMBERS},
    [DN_OP_MAX] = {MPI_MAX, "MPI_MAX", NUMBERS},
    [DN_OP_BAND] = {MPI_BAND, "MPI_BAND", FAMILY(INTEGER) | FAMILY(BYTE)},
    [DN_OP_BOR] = {MPI_BOR, "MPI_BOR", FAMILY(INTEGER) | FAMILY(BYTE)},
    [DN_OP_BXOR] = {MPI_BXOR, "MPI_BXOR", FAMILY(INTEGER) | FAMILY(BYTE)},
    [DN_OP_LAND] = {MPI_LAND, "MPI_LAND", FAMILY(INTEGER) | FAMILY(LOGICAL)},
    [DN_OP_LOR] = {MPI_LOR, "MPI_LOR", FAMILY(INTEGER) | FAMILY(LOGICAL)},
    [DN_OP_LXOR] = {MPI_LXOR, "MPI_LXOR", FAMILY(INTEGER) | FAMILY(LOGICAL)},
    [DN_OP_MINLOC] = {MPI_MINLOC, "MPI_MINLOC", FAMILY(PAIR)},
    [DN_OP_MAXLOC] = {MPI_MAXLOC, "MPI_MAXLOC", FAMILY(PAIR)},
    [DN_OP_REPLACE] = {MPI_REPLACE, "MPI_REPLACE", 0},
    [DN_OP_NO_OP] = {MPI_NO_OP, "MPI_NO_OP", 0},
};

DN_CONSTRUCTOR static void define_operations(void)
{
    vector_kernels = dn_vector_kernels();
    float16_kernels = dn_float16_kernels();
    for (dn_op_code code = 0; code < DN_OP_USER; code++) {
        dn_op *op = &dn_predefined_ops[code];
        op->code = code;
        op->predefined = true;
        op->commutative = code < DN_OP_REPLACE;
        op->name = predefined[code].name;
        dn_handle_predefine(&op->object, DN_KIND_OP, (uintptr_t)predefined[code].handle);
    }
}

dn_op *dn_op_create(dn_callback function, bool commutative)
{
    dn_op *op = dn_new(dn_op, 1);
    dn_object_init(&op->object);
    op->code = DN_OP_USER;
    op->commutative = commutative;
    op->name = "a user-defined operation";
    op->function = function;
    return op;
}

int dn_op_free(dn_op *op)
{
    if (op->predefined)
        return dn_error(MPI_ERR_OP, "%s is predefined, and cannot be freed", op->name);
    dn_handle_retire(&op->object);
    dn_op_release(op);
    return MPI_SUCCESS;
}

void dn_op_retain(dn_op *op)
{
    if (!op->predefined)
        dn_object_retain(&op->object);
}

void dn_op_release(dn_op *op)
{
    if (!op->predefined && dn_object_release(&op->object)) {
        dn_callback_forget(&op->function);
        free(op);
    }
}

static void keep_left(void *out, const void *left, const void *right, size_t bytes)
{
    (void)right;
    if (out != left && bytes > 0)
        memcpy(out, left, bytes);
}

static void keep_right(void *out, const void *left, const void *right, size_t bytes)
{
    keep_left(out, right, left, bytes);
}

dn_kernel *dn_op_kernel(const dn_op *op, const dn_type *type)
{
    const dn_type *basic = type->basic;
    dn_op_code code = op->code;
    if (code >= DN_OP_REPLACE)
        return code == DN_OP_REPLACE ? keep_left : code == DN_OP_NO_OP ? keep_right : NULL;
    if (!basic || !(predefined[code].families & 1U << basic->family))
        return NULL;
    if (basic->family == DN_FAMILY_PAIR && basic->blocks.types[0]->family == DN_FAMILY_COMPLEX)
        return NULL;
    if (basic->family == DN_FAMILY_PAIR)
        return dn_location_kernel(code, basic->blocks.types[0]->format, basic->blocks.types[1]->format);
    if (basic->family == DN_FAMILY_COMPLEX && code == DN_OP_PROD)
        return basic->format == DN_HALF ? float16_kernels->complex_half_product
                                        : dn_complex_products[basic->format];
    dn_kernel *kernel = (*vector_kernels)[basic->format][code];
    return kernel                       ? kernel
           : basic->format == DN_HALF   ? float16_kernels->half[code]
           : basic->format == DN_BFLOAT ? float16_kernels->bfloat[code]
                                        : dn_wide_kernels[basic->format][code];
}

static int check_kernel(const dn_op *op, const dn_type *type)
{
    if (dn_op_kernel(op, type))
        return MPI_SUCCESS;
    return dn_error(MPI_ERR_OP, "%s is not defined for %s", op->name,
                    type->basic->name[0] ? type->basic->name : "this datatype");
}

int dn_op_check(const dn_op *op, const dn_type *type)
{
    if (!op->predefined)
        return MPI_SUCCESS;
    if (op->code >= DN_OP_REPLACE)
        return dn_error(MPI_ERR_OP, "%s is only for one-sided calls", op->name);
    while (type->recipe.combiner == MPI_COMBINER_DUP)
        type = type->recipe.types[0];
    if (!type->predefined)
        return dn_error(MPI_ERR_OP, "%s is not defined for derived datatypes", op->name);
    return check_kernel(op, type);
}

int dn_op_check_accumulate(const dn_op *op, const dn_type *type)
{
    if (!op->predefined)
        return dn_error(MPI_ERR_OP, "one-sided calls take only predefined operations");
    if (type->size == 0)
        return MPI_SUCCESS;
    if (!type->basic)
        return dn_error(MPI_ERR_TYPE, "the datatype is built of more than one predefined type");
    return check_kernel(op, type);
}
