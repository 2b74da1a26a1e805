/* datatype/elements.h: counting the predefined elements in packed data. */
#pragma once

#include "datatype/type.h"

/* The items, or the elements, in the first `bytes` of any count of a type.
 * MPI_UNDEFINED if the bytes end inside one. */
dn_count dn_type_count_in(const dn_type *type, dn_count bytes);
dn_count dn_type_elements_in(const dn_type *type, dn_count bytes);

int dn_status_set_elements(MPI_Status *status, const dn_type *type, dn_count elements);

/* Gets `count` consecutive elements of one predefined type, never a pair. False ends the walk. */
typedef bool dn_element_visitor(dn_type *element, dn_count count, void *state);

/* Walks the type signature of `count` items. False if the visitor ended the walk. */
bool dn_type_each_element(const dn_type *type, dn_count count, dn_element_visitor *visit, void *state);
