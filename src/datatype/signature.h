/* datatype/signature.h: the sequence of basic types in some data, summed up so that two can be compared.
 *
 * Types that are stored alike, such as MPI_INT and MPI_INT32_T, count as the same. */
#pragma once

#include "base/compiler.h"

typedef struct dn_type dn_type;

/* Plain bytes, which mean the same in every process. */
typedef struct {
    uint64_t hash, power; /* a polynomial in the elements, and its base raised to their number */
    dn_count bytes;
    uint32_t basic;  /* the handle of the one named type that it is made of, or 0 */
    uint32_t is_raw; /* it holds MPI_BYTE or MPI_PACKED, which may stand for anything */
} dn_signature;

#define DN_EMPTY_SIGNATURE ((dn_signature){.power = 1})

/* Of the first `bytes` of a row of `type`. It is shorter if those end inside an element. */
dn_signature dn_signature_of(const dn_type *type, dn_count bytes);

dn_signature dn_signatures_join(dn_signature a, dn_signature b);

static inline bool dn_signatures_match(dn_signature a, dn_signature b)
{
    return a.bytes == b.bytes && (a.is_raw || b.is_raw || a.hash == b.hash);
}
