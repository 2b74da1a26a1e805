/* datatype/construct.c: writes each constructor call down as a recipe, and builds it. */
#include "datatype/construct.h"

#include "base/error.h"
#include "base/handle.h"
#include "datatype/build.h"

#include <string.h>

/* Each of these appends to a recipe's numbers, and returns where the next one goes. */
static dn_count *put(dn_count *at, dn_count number)
{
    *at = number;
    return at + 1;
}

static dn_count *put_ints(dn_count *at, dn_count count, const int *numbers)
{
    typedef int four_ints __attribute__((vector_size(4 * sizeof(int)), aligned(sizeof(int)), may_alias));
    typedef dn_count four_counts __attribute__((vector_size(4 * sizeof *at), aligned(sizeof *at), may_alias));
    dn_count i = 0;
    for (; i + 4 <= count; i += 4)
        *(four_counts *)(at + i) = __builtin_convertvector(*(const four_ints *)(numbers + i), four_counts);
    for (; i < count; i++)
        at[i] = numbers[i];
    return at + count;
}

static dn_count *put_integers(dn_count *at, dn_count count, dn_integers numbers)
{
    if (!numbers.wide)
        return put_ints(at, count, numbers.values);
    return count > 0 ? mempcpy(at, numbers.values, (size_t)count * sizeof *at) : at;
}

static int build_on(dn_type *blank, dn_dialect dialect, dn_type *const *types, dn_type **result)
{
    dn_recipe *recipe = &blank->recipe;
    recipe->large = dialect.large;
    recipe->counts_padding = dialect.counts_padding;
    for (dn_count i = 0; i < recipe->type_count; i++)
        recipe->types[i] = types[i];
    return dn_type_build(blank, result);
}

int dn_type_contiguous(dn_dialect dialect, dn_count count, dn_type *old, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate(MPI_COMBINER_CONTIGUOUS, 1, 1, &blank));
    put(blank->recipe.numbers, count);
    return build_on(blank, dialect, &old, result);
}

int dn_type_vector(int combiner, dn_dialect dialect, dn_count count, dn_count length, dn_count stride,
                   dn_type *old, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate(combiner, 3, 1, &blank));
    put(put(put(blank->recipe.numbers, count), length), stride);
    return build_on(blank, dialect, &old, result);
}

static int build_list(int combiner, dn_dialect dialect, dn_count count, dn_integers lengths,
                      dn_integers displacements, dn_type *const *types, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate(combiner, 1 + 2 * count, combiner == MPI_COMBINER_STRUCT ? count : 1, &blank));
    put_integers(put_integers(put(blank->recipe.numbers, count), count, lengths), count, displacements);
    return build_on(blank, dialect, types, result);
}

int dn_type_indexed(int combiner, dn_dialect dialect, dn_count count, dn_integers lengths,
                    dn_integers displacements, dn_type *old, dn_type **result)
{
    return build_list(combiner, dialect, count, lengths, displacements, &old, result);
}

int dn_type_struct(dn_dialect dialect, dn_count count, dn_integers lengths, dn_integers displacements,
                   dn_type *const *types, dn_type **result)
{
    return build_list(MPI_COMBINER_STRUCT, dialect, count, lengths, displacements, types, result);
}

int dn_type_indexed_block(int combiner, dn_dialect dialect, dn_count count, dn_count length,
                          dn_integers displacements, dn_type *old, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate(combiner, 2 + count, 1, &blank));
    put_integers(put(put(blank->recipe.numbers, count), length), count, displacements);
    return build_on(blank, dialect, &old, result);
}

int dn_type_subarray(bool large, int dimensions, dn_integers sizes, dn_integers subsizes, dn_integers starts,
                     int order, dn_type *old, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate(MPI_COMBINER_SUBARRAY, 2 + 3 * (dn_count)dimensions, 1, &blank));
    dn_count *at = put(blank->recipe.numbers, dimensions);
    at = put_integers(at, dimensions, sizes);
    at = put_integers(at, dimensions, subsizes);
    at = put_integers(at, dimensions, starts);
    put(at, order);
    return build_on(blank, (dn_dialect){.large = large}, &old, result);
}

int dn_type_darray(bool large, const dn_darray *array, dn_type *old, dn_type **result)
{
    dn_count dimensions = array->dimensions;
    dn_type *blank;
    dn_try(dn_type_allocate(MPI_COMBINER_DARRAY, 4 + 4 * dimensions, 1, &blank));
    dn_count *at = put(put(put(blank->recipe.numbers, array->size), array->rank), dimensions);
    at = put_integers(at, dimensions, array->sizes);
    at = put_ints(at, dimensions, array->distributions);
    at = put_ints(at, dimensions, array->arguments);
    at = put_ints(at, dimensions, array->processes);
    put(at, array->order);
    return build_on(blank, (dn_dialect){.large = large}, &old, result);
}

int dn_type_resized(bool large, dn_count lower_bound, dn_count extent, dn_type *old, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate(MPI_COMBINER_RESIZED, 2, 1, &blank));
    put(put(blank->recipe.numbers, lower_bound), extent);
    return build_on(blank, (dn_dialect){.large = large}, &old, result);
}

int dn_type_dup(dn_type *old, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate(MPI_COMBINER_DUP, 0, 1, &blank));
    /* With its padding, the copy has the old type's extent, whichever ABI made that. */
    dn_type *copy;
    dn_try(build_on(blank, (dn_dialect){.counts_padding = true}, &old, &copy));
    atomic_init(&copy->committed, dn_type_is_committed(old));
    int error = dn_type_attribute_hooks.copy(old, copy);
    if (error) {
        /* The attributes copied so far are deleted, and their callbacks need a handle. */
        dn_handle_publish(&copy->object, DN_KIND_TYPE);
        dn_type_free(copy);
    } else {
        *result = copy;
    }
    return error;
}
