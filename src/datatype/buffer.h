/* datatype/buffer.h: typed memory, and moving its bytes.
 *
 * A buffer's packed form is its data in type-map order, without gaps. Offsets and sizes here count packed
 * bytes, and must lie within the buffer. Nothing here keeps state, and gaps are neither read nor written. */
#pragma once

#include "datatype/type.h"
#include "memory/kind.h"

#include <stddef.h>
#include <stdint.h>

typedef struct dn_buffer {
    void *base;
    dn_count count;
    dn_type *type;
    dn_memory_kind memory;
} dn_buffer;

/* base + displacement, also when base is MPI_BOTTOM, on which C allows no arithmetic. */
static inline char *dn_displace(const void *base, dn_count displacement)
{
    return (char *)((uintptr_t)base + (uintptr_t)displacement);
}

static inline size_t dn_buffer_size(const dn_buffer *buffer)
{
    return (size_t)buffer->count * (size_t)buffer->type->size;
}

/* Whether the packed form lies in memory as it is, at dn_buffer_start. That does not say who may touch it. */
static inline bool dn_buffer_is_contiguous(const dn_buffer *buffer)
{
    return buffer->type->contiguous;
}

/* Whether the processor may use the packed form in place. Other buffers are reached through dn_pack,
 * dn_unpack and dn_buffer_copy. */
static inline bool dn_buffer_is_plain(const dn_buffer *buffer)
{
    return dn_buffer_is_contiguous(buffer) && buffer->memory == DN_HOST_MEMORY;
}

static inline char *dn_buffer_start(const dn_buffer *buffer)
{
    return dn_displace(buffer->base, buffer->type->true_lower_bound);
}

static inline dn_buffer dn_bytes(const void *start, size_t size)
{
    return (dn_buffer){(void *)start, (dn_count)size, dn_byte_type(), DN_HOST_MEMORY};
}

/* `count` items from the item `first` on. */
static inline dn_buffer dn_buffer_slice(const dn_buffer *buffer, dn_count first, dn_count count)
{
    return (dn_buffer){dn_displace(buffer->base, first * buffer->type->extent), count, buffer->type,
                       buffer->memory};
}

void dn_pack(const dn_buffer *from, size_t offset, void *to, size_t bytes);
void dn_unpack(const dn_buffer *to, size_t offset, const void *from, size_t bytes);

/* Copies from one buffer to another, which must not overlap it. */
void dn_buffer_copy_at(const dn_buffer *to, size_t to_offset, const dn_buffer *from, size_t from_offset,
                       size_t bytes);

static inline void dn_buffer_copy(const dn_buffer *to, const dn_buffer *from, size_t bytes)
{
    dn_buffer_copy_at(to, 0, from, 0, bytes);
}

/* The bytes that `count` items touch lie in [*low, *high) from their base. False if that overflows. */
bool dn_type_span(const dn_type *type, dn_count count, dn_count *low, dn_count *high);
