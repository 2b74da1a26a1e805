/* datatype/buffer.c: the memory that a buffer covers. */
#include "datatype/buffer.h"

#include "base/error.h"
#include "base/memory.h"

bool dn_type_span(const dn_type *type, dn_count count, dn_count *low, dn_count *high)
{
    *low = *high = 0;
    if (count == 0 || type->size == 0)
        return true;
    dn_count last;
    return !__builtin_mul_overflow(count - 1, type->extent, &last) &&
           !__builtin_add_overflow(type->true_lower_bound, last < 0 ? last : 0, low) &&
           !__builtin_add_overflow(type->true_lower_bound + type->true_extent, last > 0 ? last : 0, high);
}

size_t dn_buffer_room(const dn_buffer *like, dn_count *lead)
{
    dn_count low, high;
    if (!dn_type_span(like->type, like->count, &low, &high))
        dn_fatal("%lld items of this datatype span more than 2^63 bytes", (long long)like->count);

    /* A user's function may treat items as C structures: aligned, and with their padding. */
    low -= low & (dn_count)(_Alignof(max_align_t) - 1);
    *lead = -low;
    return (size_t)(high + like->type->alignment - low);
}

dn_buffer dn_shadow_open(const dn_buffer *original)
{
    if (!original->device)
        return *original;
    dn_count lead;
    char *room = dn_allocate(dn_buffer_room(original, &lead));
    dn_buffer shadow = {dn_displace(room, lead), original->count, original->type};
    dn_buffer_copy(&shadow, original, dn_buffer_size(original));
    return shadow;
}

void dn_shadow_close(const dn_buffer *shadow, const dn_buffer *original, size_t changed)
{
    if (!original->device)
        return;
    dn_count lead;
    dn_buffer_room(original, &lead);
    dn_buffer_copy(original, shadow, changed);
    free(dn_displace(shadow->base, -lead));
}
