/* datatype/buffer.c: the memory that a buffer covers. */
#include "datatype/buffer.h"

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
