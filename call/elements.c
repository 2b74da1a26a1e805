/* call/elements.c: memory for what a rank receives, and packing a parameter's elements. */
#include "method.h"

#include <stdalign.h>
#include <stdlib.h>

void *dn_received_memory(dunlin_received *received, size_t size)
{
    if (!received->memory || size > received->memory_size) {
        free(received->memory);
        received->memory = dn_allocate(1, size);
        received->memory_size = size;
    }
    return received->memory;
}

void dn_received_reserve(dunlin_received *received, const dn_parameter *parameter, MPI_Count count,
                         int values)
{
    size_t offset = dn_align((size_t)values * sizeof(MPI_Count), alignof(max_align_t)), size;
    if (__builtin_mul_overflow(count, parameter->extent, &size) ||
        __builtin_add_overflow(size, offset + parameter->slack, &size))
        dn_out_of_memory(SIZE_MAX);
    void *memory = dn_received_memory(received, size);
    received->counts = values > 0 ? memory : NULL;
    received->data = (void *)((uintptr_t)memory + offset - (uintptr_t)parameter->lowest);
}

void dunlin_received_free(dunlin_received *received)
{
    free(received->memory);
    dunlin_part_free(received->part);
    *received = (dunlin_received){0};
}

void dn_pack_derived(const dn_parameter *parameter, const void *data, MPI_Count count, uint8_t *to)
{
    MPI_Pack_c(data, count, parameter->type, to, count * (MPI_Count)parameter->shape.element_size,
               &(MPI_Count){0}, MPI_COMM_SELF);
}

void dn_unpack_derived(const dn_parameter *parameter, dn_cursor packed, void *data)
{
    MPI_Count position = 0, count = (MPI_Count)(packed.size / parameter->shape.element_size);
    if (count > 0)
        MPI_Unpack_c(packed.data, (MPI_Count)packed.size, &position, data, count, parameter->type,
                     MPI_COMM_SELF);
}
