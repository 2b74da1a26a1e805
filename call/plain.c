/* call/plain.c: the kernels that combine one parameter of a plain bundle. */
#include "plain.h"

DN_INLINE void copy(const dn_parameter *parameter, const uint8_t *from, size_t stride, char *to, size_t size)
{
    for (int left = parameter->values; left > 0; left--, from += stride, to += size)
        memcpy(to, from, size);
}

static void copy_4(const dn_parameter *parameter, const uint8_t *from, size_t stride, void *to)
{
    copy(parameter, from, stride, to, 4);
}

static void copy_8(const dn_parameter *parameter, const uint8_t *from, size_t stride, void *to)
{
    copy(parameter, from, stride, to, 8);
}

static void copy_any(const dn_parameter *parameter, const uint8_t *from, size_t stride, void *to)
{
    copy(parameter, from, stride, to, parameter->shape.value_size);
}

/* For one number, a call of MPI_Reduce_local would cost as much as a message. */
#define FOLD(name, type, step)                                                                    \
    static void name(const dn_parameter *parameter, const uint8_t *from, size_t stride, void *to) \
    {                                                                                             \
        type folded = *(const type *)parameter->start.data, value;                                \
        for (int left = parameter->values; left > 0; left--, from += stride) {                    \
            memcpy(&value, from, sizeof value);                                                   \
            folded = step;                                                                        \
        }                                                                                         \
        memcpy(to, &folded, sizeof folded);                                                       \
    }

FOLD(sum_int32, uint32_t, folded + value)
FOLD(sum_int64, uint64_t, folded + value)
FOLD(sum_double, double, folded + value)
FOLD(min_int32, int32_t, value < folded ? value : folded)
FOLD(min_int64, int64_t, value < folded ? value : folded)
FOLD(max_int32, int32_t, value > folded ? value : folded)
FOLD(max_int64, int64_t, value > folded ? value : folded)

dn_kernel *dn_plain_kernel(const dn_parameter *parameter)
{
    size_t size = parameter->shape.value_size;
    MPI_Op op = parameter->op;
    MPI_Datatype type = parameter->type;
    if (!parameter->is_dense || parameter->shape.count == DUNLIN_VARYING || parameter->allocate)
        return NULL;
    if (op == MPI_OP_NULL)
        return size == 4 ? copy_4 : size == 8 ? copy_8 : copy_any;
    if (parameter->shape.count != 1)
        return NULL;
    /* MPI leaves open what the minimum of a NaN and a number is, so that stays with MPI. */
    if (type == MPI_DOUBLE)
        return op == MPI_SUM ? sum_double : NULL;
    if (type != MPI_INT && type != MPI_LONG && type != MPI_LONG_LONG && type != MPI_INT32_T &&
        type != MPI_INT64_T)
        return NULL;
    if (op == MPI_SUM)
        return size == 4 ? sum_int32 : sum_int64;
    if (op == MPI_MIN)
        return size == 4 ? min_int32 : min_int64;
    if (op == MPI_MAX)
        return size == 4 ? max_int32 : max_int64;
    return NULL;
}
