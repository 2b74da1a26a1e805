/* datatype/buffer.h: typed memory, and moving its bytes.
 *
 * A buffer's packed form is its data in type-map order, without gaps. Offsets and sizes here count packed
 * bytes, and must lie within the buffer. Nothing here keeps state, and gaps are neither read nor written. */
#pragma once

#include "datatype/type.h"
#include "memory/copy.h"
#include "memory/device/device.h"

#include <stddef.h>
#include <stdint.h>

typedef struct dn_buffer {
    void *base;
    dn_count count;
    dn_type *type;
    dn_device *device; /* NULL for the host's memory, which alone the processor may touch */
} dn_buffer;

/* The device that holds any of these items, once the program's earlier work there is done. `type` may be
 * NULL. */
DN_COLD dn_device *dn_buffer_locate(const void *base, dn_count count, const dn_type *type);

/* Every buffer of the program's is made by this. */
DN_INLINE dn_buffer dn_buffer_at(const void *base, dn_count count, dn_type *type)
{
    return (dn_buffer){(void *)base, count, type,
                       dn_may_have_device_memory() ? dn_buffer_locate(base, count, type) : NULL};
}

/* For an operation that starts later than its buffer was made. */
static inline void dn_buffer_await_program(const dn_buffer *buffer)
{
    if (dn_unlikely(buffer->device))
        dn_device_await_program(buffer->device);
}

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
    return dn_buffer_is_contiguous(buffer) && !buffer->device;
}

static inline char *dn_buffer_start(const dn_buffer *buffer)
{
    return dn_displace(buffer->base, buffer->type->true_lower_bound);
}

static inline dn_buffer dn_bytes(const void *start, size_t size)
{
    return (dn_buffer){(void *)start, (dn_count)size, dn_byte_type()};
}

/* `count` items from the item `first` on. */
static inline dn_buffer dn_buffer_slice(const dn_buffer *buffer, dn_count first, dn_count count)
{
    return (dn_buffer){dn_displace(buffer->base, first * buffer->type->extent), count, buffer->type,
                       buffer->device};
}

void dn_pack(const dn_buffer *from, size_t offset, void *to, size_t bytes);
void dn_unpack(const dn_buffer *to, size_t offset, const void *from, size_t bytes);

/* As dn_unpack, with no call for what is short and plain. */
DN_INLINE void dn_buffer_fill(const dn_buffer *to, size_t offset, const void *from, size_t bytes)
{
    if (dn_likely(dn_buffer_is_plain(to)))
        dn_copy_run(dn_displace(dn_buffer_start(to), (dn_count)offset), from, bytes);
    else
        dn_unpack(to, offset, from, bytes);
}

/* Copies from one buffer to another, which must not overlap it. */
void dn_buffer_copy_at(const dn_buffer *to, size_t to_offset, const dn_buffer *from, size_t from_offset,
                       size_t bytes);

static inline void dn_buffer_copy(const dn_buffer *to, const dn_buffer *from, size_t bytes)
{
    dn_buffer_copy_at(to, 0, from, 0, bytes);
}

/* Copies between the same offsets, for a caller that often has so little that the choice among copies would
 * cost more than the copy. A rank's own window may overlap its buffer. The buffers are values, so that they
 * can stay in registers. */
DN_INLINE void dn_buffer_move(dn_buffer to, dn_buffer from, size_t offset, size_t bytes)
{
    if (dn_likely(bytes - 1 < DN_KiB && dn_buffer_is_plain(&to) && dn_buffer_is_plain(&from)))
        memmove(dn_buffer_start(&to) + offset, dn_buffer_start(&from) + offset, bytes);
    else
        dn_buffer_copy_at((dn_buffer[]){to}, offset, (dn_buffer[]){from}, offset, bytes);
}

/* The bytes that `count` items touch lie in [*low, *high) from their base. False if that overflows. */
bool dn_type_span(const dn_type *type, dn_count count, dn_count *low, dn_count *high);

/* How many bytes hold a buffer that is laid out like another, if its base lies `*lead` bytes after their
 * start. */
size_t dn_buffer_room(const dn_buffer *like, dn_count *lead);

/* A copy in the host's memory, with the same layout, for a function of the user's. Of a buffer that is there
 * already, it is the buffer itself. */
dn_buffer dn_shadow_open(const dn_buffer *original);
/* First copies that many packed bytes back. */
void dn_shadow_close(const dn_buffer *shadow, const dn_buffer *original, size_t changed);
