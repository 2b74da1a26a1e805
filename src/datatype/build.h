/* datatype/build.h: from a recipe to a type. Only datatype/ uses it. */
#pragma once

#include "datatype/type.h"

/* Makes room for a recipe's numbers and types, which the caller fills in. */
int dn_recipe_allocate(int combiner, dn_count number_count, dn_count type_count, dn_recipe *recipe);
void dn_recipe_discard(dn_recipe *recipe);

/* Checks a recipe and builds its type, which retains the recipe's types. It takes over the recipe's memory,
 * even when it fails. */
int dn_type_build(dn_recipe *recipe, dn_type **result);

/* The same from arrays that it copies. */
int dn_type_build_from(int combiner, dn_count number_count, const dn_count *numbers, dn_count type_count,
                       dn_type *const *types, dn_type **result);

/* Works out a type's sizes, bounds and layout from its blocks. If one is fixed already, both stay. */
int dn_type_measure(dn_type *type);

/* For dn_type_measure, once the sizes and bounds are known to fit. */
dn_ordering dn_ordering_of_blocks(const dn_blocks *blocks);
dn_signature dn_signature_of_blocks(const dn_type *type);

/* A type of plainer constructors that has the type map of a subarray's or a darray's recipe. */
int dn_subarray_expand(const dn_recipe *recipe, dn_type **result);
int dn_darray_expand(const dn_recipe *recipe, dn_type **result);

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
