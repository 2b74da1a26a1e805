/* call/combine.c: gather, reduce, scan and distributed arrays, at the receiver. */
#include "combine.h"

/* MPI_Reduce_local leaves its result in its right operand, so the steps alternate between two places. */
static void fold(const dn_header *headers, const dn_parameter *parameter, void *result)
{
    if (parameter->values == 0)
        dn_unpack(parameter, dn_bytes_cursor(&parameter->packed_start), result);
    const void *left = parameter->start.data;
    for (int sender = 0; sender < parameter->values; sender++) {
        void *right = (parameter->values - sender) % 2 ? result : parameter->partial.data;
        dn_unpack(parameter, headers[sender].piece, right);
        MPI_Reduce_local_c(left, right, parameter->count, parameter->type, parameter->op);
        left = right;
    }
}

static void concatenate(const dn_header *headers, const dn_parameter *parameter, char *to, MPI_Count *counts)
{
    for (int sender = 0; sender < parameter->values; sender++) {
        size_t count = headers[sender].piece.size / parameter->shape.element_size;
        dn_unpack(parameter, headers[sender].piece, to);
        to += count * parameter->extent;
        if (counts)
            counts[sender] = (MPI_Count)count;
    }
}

static bool make_room(const dn_header *headers, const dn_parameter *parameter, dunlin_received *received)
{
    if (parameter->count != DUNLIN_VARYING)
        return dn_received_expect_fixed(received, parameter);
    size_t size = 0;
    for (int sender = 0; sender < parameter->values; sender++)
        size += headers[sender].piece.size;
    MPI_Count count = (MPI_Count)(size / parameter->shape.element_size);
    if (parameter->shape.is_array)
        return dn_received_expect(received, parameter, count, 1, 0);
    return dn_received_expect(received, parameter, count, parameter->values, parameter->values);
}

static bool deliver(const dn_header *headers, const dn_parameter *parameter, dn_array_block block,
                    dunlin_received *received)
{
    received->first = block.first;
    received->total = block.total;
    if (!make_room(headers, parameter, received))
        return false;
    bool has_counts = parameter->count == DUNLIN_VARYING && !parameter->shape.is_array;
    if (parameter->op == MPI_OP_NULL)
        concatenate(headers, parameter, received->data, has_counts ? received->counts : NULL);
    else
        fold(headers, parameter, received->data);
    return true;
}

dunlin_failure *dn_combine(dn_header *headers, const dn_address *address, const dn_parameters *parameters,
                           dunlin_received *received)
{
    for (int i = 0; i < parameters->count; i++) {
        const dn_parameter *parameter = &parameters->items[i];
        dn_array_block block = {0};
        dunlin_failure *failure = dn_bundle_take_value(headers, address, &parameter->shape, &block);
        if (failure)
            return failure;
        if (received && !deliver(headers, parameter, block, &received[i]))
            return dn_failure(DUNLIN_WRONG_LENGTH, "%s %d has %lld elements, but there is room for %lld",
                              parameters->noun, i, (long long)received[i].count,
                              (long long)received[i].capacity);
    }
    return dn_bundle_check_end(headers, address->senders);
}
