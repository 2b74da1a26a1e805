/* datatype/arrays.c: subarrays and distributed arrays, as plainer constructors, one dimension at a time. */
#include "base/error.h"
#include "datatype/build.h"
#include "private_constants.h"

#include <inttypes.h>

/* Of the `size` indices of a dimension: `blocks` stretches of `length` that start at `first` and lie `period`
 * apart, and then a shorter one of `rest`. */
typedef struct {
    dn_count size, first, length, period, blocks, rest;
} selection;

typedef int select_function(const dn_recipe *recipe, dn_count dimension, selection *selection);

static int build_bounded(int combiner, dn_count number_count, const dn_count *numbers, dn_count type_count,
                         dn_type *const *types, dn_count extent, dn_type **result)
{
    dn_type *blank;
    dn_try(dn_type_allocate_from(combiner, number_count, numbers, type_count, types, &blank));
    dn_type_fix_bounds(blank, 0, extent);
    return dn_type_build(blank, result);
}

static bool is_one_block(const selection *chosen)
{
    return chosen->blocks == 1 && chosen->rest == 0;
}

/* Makes one dimension of an array of `item`. */
static int build_dimension(const selection *chosen, dn_type *item, dn_count extent, dn_type **result)
{
    if (is_one_block(chosen))
        return build_bounded(MPI_COMBINER_INDEXED_BLOCK, 3, (dn_count[]){1, chosen->length, chosen->first}, 1,
                             &item, extent, result);

    dn_type *parts[] = {NULL, item};
    dn_count vector[] = {chosen->blocks, chosen->length, chosen->period};
    dn_try(dn_type_build_from(MPI_COMBINER_VECTOR, 3, vector, 1, &item, &parts[0]));

    dn_count rest_at = chosen->rest ? chosen->first + chosen->blocks * chosen->period : 0;
    dn_count fields[] = {2, 1, chosen->rest, chosen->first * item->extent, rest_at * item->extent};
    int error = build_bounded(MPI_COMBINER_STRUCT, 5, fields, 2, parts, extent, result);
    dn_type_release(parts[0]);
    return error;
}

/* Wraps a further dimension round the array's blocks. The outermost needs no type of its own if it is one
 * block. */
static int add_dimension(dn_type *array, const selection *chosen, bool is_outermost)
{
    static const dn_count one = 1;
    dn_blocks *blocks = &array->blocks;
    dn_type *item = blocks->type;
    dn_count extent;
    if (__builtin_mul_overflow(chosen->size, item->extent, &extent))
        return dn_error(MPI_ERR_VALUE_TOO_LARGE, "the array's extent does not fit in 64 bits");
    dn_type_fix_bounds(array, 0, extent);
    if (is_outermost && is_one_block(chosen)) {
        *blocks =
            (dn_blocks){1, chosen->length, chosen->first * item->extent, .displacements = &one, .type = item};
        return MPI_SUCCESS;
    }
    dn_try(build_dimension(chosen, item, extent, &blocks->type));
    dn_type_release(item);
    return MPI_SUCCESS;
}

static int expand(dn_type *array, dn_count dimensions, select_function *select)
{
    const dn_recipe *recipe = &array->recipe;
    dn_count order = recipe->numbers[recipe->number_count - 1];
    if (dimensions < 1)
        return dn_error(MPI_ERR_DIMS, "ndims is %" PRId64 ", but must be positive", dimensions);
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return dn_error(MPI_ERR_ARG, "order is %" PRId64 ", not MPI_ORDER_C or MPI_ORDER_FORTRAN", order);

    for (dn_count i = 0; i < dimensions; i++) {
        selection chosen;
        dn_try(select(recipe, order == MPI_ORDER_C ? dimensions - 1 - i : i, &chosen));
        dn_try(add_dimension(array, &chosen, i == dimensions - 1));
    }
    return MPI_SUCCESS;
}

/* The numbers: ndims, sizes, subsizes, starts, order. An empty part is allowed, as real programs pass them.
 */
static int select_subarray(const dn_recipe *recipe, dn_count dimension, selection *chosen)
{
    dn_count dimensions = recipe->numbers[0];
    const dn_count *column = recipe->numbers + 1 + dimension;
    dn_count size = column[0], subsize = column[dimensions], start = column[2 * dimensions];
    if (size < 1 || subsize < 0 || start < 0 || subsize > size || start > size - subsize)
        return dn_error(MPI_ERR_ARG,
                        "in dimension %" PRId64 ", a subsize of %" PRId64 " from the start %" PRId64
                        " does not lie within the size %" PRId64,
                        dimension, subsize, start, size);
    *chosen = (selection){.size = size, .first = start, .length = subsize, .blocks = 1};
    return MPI_SUCCESS;
}

int dn_subarray_expand(dn_type *array)
{
    return expand(array, array->recipe.numbers[0], select_subarray);
}

/* A darray's numbers: size, rank, ndims, these four arrays, order. */
enum { GSIZES, DISTRIBS, DARGS, PSIZES };

static dn_count darray_entry(const dn_recipe *recipe, int array, dn_count dimension)
{
    return recipe->numbers[3 + array * recipe->numbers[2] + dimension];
}

/* The process grid is in row-major order, whatever the array's order. */
static dn_count grid_coordinate(const dn_recipe *recipe, dn_count dimension)
{
    dn_count rank = recipe->numbers[1];
    for (dn_count later = recipe->numbers[2] - 1; later > dimension; later--)
        rank /= darray_entry(recipe, PSIZES, later);
    return rank % darray_entry(recipe, PSIZES, dimension);
}

/* Every distribution deals out blocks of some length in turn. */
static int dealt_length(const dn_recipe *recipe, dn_count dimension, dn_count *length)
{
    dn_count size = darray_entry(recipe, GSIZES, dimension);
    dn_count distribution = darray_entry(recipe, DISTRIBS, dimension);
    dn_count argument = darray_entry(recipe, DARGS, dimension);
    dn_count share = (size - 1) / darray_entry(recipe, PSIZES, dimension) + 1;
    if (distribution == MPI_DISTRIBUTE_NONE) {
        *length = size;
        return MPI_SUCCESS;
    }
    if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC)
        return dn_error(MPI_ERR_ARG,
                        "array_of_distribs[%" PRId64 "] is %" PRId64 ", which is no distribution", dimension,
                        distribution);

    dn_count least = distribution == MPI_DISTRIBUTE_BLOCK ? share : 1;
    *length = argument == MPI_DISTRIBUTE_DFLT_DARG ? least
              : argument == MPI_DISTRIBUTE_DARG_19 ? 19
                                                   : argument;
    if (*length < least)
        return dn_error(MPI_ERR_ARG,
                        "array_of_dargs[%" PRId64 "] is %" PRId64 ", but must be at least %" PRId64,
                        dimension, argument, least);
    return MPI_SUCCESS;
}

static int select_darray(const dn_recipe *recipe, dn_count dimension, selection *chosen)
{
    dn_count size = darray_entry(recipe, GSIZES, dimension), length;
    if (size < 1)
        return dn_error(MPI_ERR_ARG, "array_of_gsizes[%" PRId64 "] is %" PRId64 ", but must be positive",
                        dimension, size);
    dn_try(dealt_length(recipe, dimension, &length));

    dn_count processes = darray_entry(recipe, PSIZES, dimension), me = grid_coordinate(recipe, dimension);
    dn_count whole = size / length; /* blocks in all, before a short last one */
    *chosen = (selection){.size = size, .length = length};
    if (me <= whole) {
        chosen->first = me * length;
        chosen->period = processes <= whole ? processes * length : 0;
        chosen->blocks = whole / processes + (me < whole % processes);
        chosen->rest = me == whole % processes ? size % length : 0;
    }
    return MPI_SUCCESS;
}

int dn_darray_expand(dn_type *array)
{
    const dn_recipe *recipe = &array->recipe;
    dn_count size = recipe->numbers[0], rank = recipe->numbers[1], dimensions = recipe->numbers[2];
    if (rank < 0 || rank >= size)
        return dn_error(MPI_ERR_ARG, "rank is %" PRId64 ", but size is %" PRId64, rank, size);

    dn_count grid = 1;
    for (dn_count i = 0; i < dimensions && grid <= size; i++) {
        dn_count processes = darray_entry(recipe, PSIZES, i);
        if (processes < 1)
            return dn_error(MPI_ERR_ARG, "array_of_psizes[%" PRId64 "] is %" PRId64 ", but must be positive",
                            i, processes);
        if (__builtin_mul_overflow(grid, processes, &grid))
            grid = 0;
    }
    if (dimensions > 0 && grid != size)
        return dn_error(MPI_ERR_ARG, "the product of array_of_psizes is not the size, %" PRId64, size);
    return expand(array, dimensions, select_darray);
}
