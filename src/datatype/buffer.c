/* datatype/buffer.c: the memory that a buffer covers. */
#include "datatype/buffer.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdlib.h>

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

int dn_buffer_allocate(const dn_buffer *like, dn_buffer *scratch, void **memory)
{
    const dn_type *type = like->type;
    dn_count low, high;
    *memory = NULL;
    if (dn_type_span(type, like->count, &low, &high)) {
        /* The base is as aligned as malloc's memory. A user's operation that assigns whole structs touches
         * the last one's padding too. */
        low &= -(dn_count)alignof(max_align_t);
        size_t padding = type->extent > type->true_extent ? (size_t)(type->extent - type->true_extent) : 0;
        *memory = malloc((size_t)high - (size_t)low + padding + 1);
    }
    if (!*memory)
        return dn_error(MPI_ERR_NO_MEM,
                        "no memory for a copy of %" PRId64 " items with an extent of %" PRId64, like->count,
                        type->extent);
    *scratch = (dn_buffer){dn_displace(*memory, -low), like->count, like->type};
    return MPI_SUCCESS;
}
