/* datatype/build.h: from a recipe to a type. Only datatype/ uses it. */
#pragma once

#include "datatype/type.h"

/* A blank type with room for its recipe's numbers and types, which the caller fills in. Pass it to
 * dn_type_build, or to free(). */
int dn_type_allocate(int combiner, dn_count number_count, dn_count type_count, dn_type **blank);

/* The same, filled in from arrays that it copies. */
int dn_type_allocate_from(int combiner, dn_count number_count, const dn_count *numbers, dn_count type_count,
                          dn_type *const *types, dn_type **blank);

/* Checks a blank type's recipe and builds the type, which retains the recipe's types. It frees the blank if
 * it fails. */
int dn_type_build(dn_type *blank, dn_type **result);

/* Both of those. */
int dn_type_build_from(int combiner, dn_count number_count, const dn_count *numbers, dn_count type_count,
                       dn_type *const *types, dn_type **result);

/* For a type that has yet to be measured. */
static inline void dn_type_fix_bounds(dn_type *type, dn_count lower_bound, dn_count extent)
{
    type->fixed_lower = type->fixed_upper = true;
    type->lower_bound = lower_bound;
    type->extent = extent;
}

/* Works out a type's sizes, bounds and layout from its blocks. If one is fixed already, both stay. */
int dn_type_measure(dn_type *type);

/* For dn_type_measure, once the sizes and bounds are known to fit. */
dn_signature dn_signature_of_blocks(const dn_type *type);

/* For a predefined type without blocks. It depends on the handle. */
dn_signature dn_signature_of_scalar(const dn_type *type);

/* These give a subarray or a darray, whose blocks are one of its old type so far, its own blocks and bounds.
 */
int dn_subarray_expand(dn_type *array);
int dn_darray_expand(dn_type *array);

/* Completes a predefined type that holds one number, or two when its family is complex. */
void dn_type_define_scalar(dn_type *type, dn_family family, dn_format format);

typedef struct {
    dn_type type;
    dn_type *parts[2];
    dn_count displacements[2];
} dn_pair_type;

/* Completes a predefined pair, laid out as C lays out a struct. */
int dn_type_define_pair(dn_pair_type *pair, dn_type *value, dn_type *index);

/* NULL if no named pair has these parts. */
dn_type *dn_named_pair(const dn_type *value, const dn_type *index);

int dn_format_size(dn_format format);
