/* datatype/elements.h: counting the predefined elements in packed data. */
#pragma once

#include "datatype/type.h"

/* The items, or the elements, in the first `bytes` of any count of a type.
 * MPI_UNDEFINED if the bytes end inside one. */
dn_count dn_type_count_in(const dn_type *type, dn_count bytes);
dn_count dn_type_elements_in(const dn_type *type, dn_count bytes);

int dn_status_set_elements(MPI_Status *status, const dn_type *type, dn_count elements);

/* A walk over a type signature, which may stop and go on at any element.
 *
 *     dn_elements walk = dn_elements_start(type, count);
 *     while (dn_elements_next(&walk))
 *         dn_elements_pass(&walk, some of walk.count);
 *     dn_elements_end(&walk); */
typedef struct {
    dn_type *element; /* a predefined type, never a pair */
    dn_count count;   /* so many of it come next */
    dn_count passed, bytes_passed;
    struct dn_element_level *levels;
    int open_levels;
} dn_elements;

/* The type must last until the end. */
dn_elements dn_elements_start(const dn_type *type, dn_count count);
void dn_elements_end(dn_elements *walk);

/* Makes `count` positive. False if no element is left. */
bool dn_elements_next(dn_elements *walk);

static inline void dn_elements_pass(dn_elements *walk, dn_count count)
{
    walk->count -= count;
    walk->passed += count;
    walk->bytes_passed += count * walk->element->size;
}
