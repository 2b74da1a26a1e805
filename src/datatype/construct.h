/* datatype/construct.h: the standard's datatype constructors, and their decoding.
 *
 * `large` says that the call is a _c form, which decoding must report. Counts and block lengths are
 * already known not to be negative. */
#pragma once

#include "base/callback.h"
#include "base/integers.h"
#include "datatype/type.h"

/* What a constructor's form and ABI mean for the type: see dn_recipe. An array and a resized type have fixed
 * bounds, so padding is nothing to them. */
typedef struct {
    bool large, counts_padding;
} dn_dialect;

static inline dn_dialect dn_dialect_of(const dn_abi *abi, bool large)
{
    return (dn_dialect){large, abi->counts_padding};
}

int dn_type_contiguous(dn_dialect dialect, dn_count count, dn_type *old, dn_type **result);

/* `combiner` says which of the constructors of that shape is meant. */
int dn_type_vector(int combiner, dn_dialect dialect, dn_count count, dn_count length, dn_count stride,
                   dn_type *old, dn_type **result);
int dn_type_indexed(int combiner, dn_dialect dialect, dn_count count, dn_integers lengths,
                    dn_integers displacements, dn_type *old, dn_type **result);
int dn_type_indexed_block(int combiner, dn_dialect dialect, dn_count count, dn_count length,
                          dn_integers displacements, dn_type *old, dn_type **result);

int dn_type_struct(dn_dialect dialect, dn_count count, dn_integers lengths, dn_integers displacements,
                   dn_type *const *types, dn_type **result);
int dn_type_subarray(bool large, int dimensions, dn_integers sizes, dn_integers subsizes, dn_integers starts,
                     int order, dn_type *old, dn_type **result);

typedef struct {
    int size, rank, dimensions, order;
    dn_integers sizes;
    const int *distributions, *arguments, *processes;
} dn_darray;

int dn_type_darray(bool large, const dn_darray *array, dn_type *old, dn_type **result);
int dn_type_resized(bool large, dn_count lower_bound, dn_count extent, dn_type *old, dn_type **result);
int dn_type_dup(dn_type *old, dn_type **result);

/* The lengths of MPI_Type_get_contents' four arrays. */
typedef struct {
    dn_count integers, addresses, large_counts, types;
} dn_contents_size;

int dn_type_get_envelope(const dn_type *type, bool large, dn_count *integers, dn_count *addresses,
                         dn_count *large_counts, dn_count *types, int *combiner);

/* Each derived type in `types` gains a reference. */
int dn_type_get_contents(const dn_type *type, bool large, dn_contents_size room, int *integers,
                         MPI_Aint *addresses, dn_count *large_counts, dn_type **types);
