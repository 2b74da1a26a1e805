/* datatype/build.c: reduces every recipe to blocks, and measures them. */
#include "datatype/build.h"

#include "base/error.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

int dn_recipe_allocate(int combiner, dn_count number_count, dn_count type_count, dn_recipe *recipe)
{
    *recipe = (dn_recipe){.combiner = combiner, .number_count = number_count, .type_count = type_count};
    recipe->numbers = reallocarray(NULL, (size_t)number_count + 1, sizeof(dn_count));
    recipe->types = reallocarray(NULL, (size_t)type_count + 1, sizeof(dn_type *));
    if (recipe->numbers && recipe->types)
        return MPI_SUCCESS;
    dn_recipe_discard(recipe);
    return dn_error(MPI_ERR_NO_MEM, "no memory for a datatype with %" PRId64 " arguments", number_count);
}

void dn_recipe_discard(dn_recipe *recipe)
{
    free(recipe->numbers);
    free(recipe->types);
}

/* The least and the greatest of some addresses. */
typedef struct {
    bool any;
    dn_count low, high;
} range;

typedef struct {
    dn_type *type;
    range data, padded, lower_marks, upper_marks;
    bool mixed, overflow;
} survey;

static dn_count add(survey *survey, dn_count a, dn_count b)
{
    dn_count sum;
    survey->overflow |= __builtin_add_overflow(a, b, &sum);
    return sum;
}

static dn_count subtract(survey *survey, dn_count a, dn_count b)
{
    dn_count difference;
    survey->overflow |= __builtin_sub_overflow(a, b, &difference);
    return difference;
}

static dn_count multiply(survey *survey, dn_count a, dn_count b)
{
    dn_count product;
    survey->overflow |= __builtin_mul_overflow(a, b, &product);
    return product;
}

/* Widens a range by an interval that stands at each of `origins`. */
static void widen(survey *survey, range *all, range origins, dn_count start, dn_count length)
{
    dn_count low = add(survey, origins.low, start);
    dn_count high = add(survey, add(survey, origins.high, start), length);
    if (!all->any || low < all->low)
        all->low = low;
    if (!all->any || high > all->high)
        all->high = high;
    all->any = true;
}

/* Takes in block i's bounds, and the contents of `times` such blocks. */
static void survey_block(survey *survey, dn_count i, dn_count times)
{
    dn_type *type = survey->type;
    const dn_blocks *blocks = &type->blocks;
    multiply(survey, blocks->displacements ? blocks->displacements[i] : i, blocks->unit);
    if (survey->overflow)
        return;

    dn_block block = dn_block_at(blocks, i);
    const dn_type *part = block.type;
    if (block.length == 0)
        return;

    dn_count first = block.displacement;
    dn_count last = add(survey, first, multiply(survey, block.length - 1, part->extent));
    range origins = {true, first < last ? first : last, first < last ? last : first};
    if (part->fixed_lower)
        widen(survey, &survey->lower_marks, origins, part->lower_bound, part->extent);
    if (part->fixed_upper)
        widen(survey, &survey->upper_marks, origins, part->lower_bound, part->extent);
    if (part->size == 0)
        return;
    widen(survey, &survey->data, origins, part->true_lower_bound, part->true_extent);
    if (type->recipe.counts_padding)
        widen(survey, &survey->padded, origins, part->lower_bound, part->extent);

    survey->mixed |= type->size > 0 && type->basic != part->basic;
    type->basic = survey->mixed ? NULL : part->basic;
    if (part->alignment > type->alignment)
        type->alignment = part->alignment;

    dn_count copies = multiply(survey, block.length, times);
    type->size = add(survey, type->size, multiply(survey, copies, part->size));
    type->elements = add(survey, type->elements, multiply(survey, copies, part->elements));
    type->external_size = add(survey, type->external_size, multiply(survey, copies, part->external_size));
}

static void set_bounds(survey *survey)
{
    dn_type *type = survey->type;
    type->true_lower_bound = survey->data.low;
    type->true_extent = subtract(survey, survey->data.high, survey->data.low);
    if (!type->fixed_lower && !type->fixed_upper) {
        type->fixed_lower = survey->lower_marks.any;
        type->fixed_upper = survey->upper_marks.any;
        type->lower_bound = type->fixed_lower ? survey->lower_marks.low : survey->data.low;
        dn_count end = (type->fixed_upper    ? survey->upper_marks
                        : survey->padded.any ? survey->padded
                                             : survey->data)
                           .high;
        dn_count span = subtract(survey, end, type->lower_bound);
        dn_count excess = type->fixed_upper ? 0 : span % type->alignment;
        type->extent = add(survey, span, excess > 0 ? type->alignment - excess : 0);
    }
    add(survey, type->lower_bound, type->extent);
}

int dn_type_measure(dn_type *type)
{
    const dn_blocks *blocks = &type->blocks;
    survey survey = {.type = type};
    type->alignment = 1;
    if (blocks->displacements) {
        for (dn_count i = 0; i < blocks->count; i++)
            survey_block(&survey, i, 1);
    } else if (blocks->count > 0) {
        survey_block(&survey, 0, 1);
        survey_block(&survey, blocks->count - 1, blocks->count - 1);
    }
    set_bounds(&survey);
    if (survey.overflow)
        return dn_error(MPI_ERR_VALUE_TOO_LARGE, "the datatype's size or bounds do not fit in 64 bits");
    type->ordering = dn_ordering_of_blocks(blocks);
    type->signature = dn_signature_of_blocks(type);
    return dn_layout_compile(type);
}

/* The stride of a vector, in bytes. A lone block never moves by it, so then it may be anything. */
static int vector_stride(const dn_count *numbers, dn_count unit, dn_count *stride)
{
    if (__builtin_mul_overflow(numbers[2], unit, stride) && numbers[0] > 1)
        return dn_error(MPI_ERR_VALUE_TOO_LARGE,
                        "a stride of %" PRId64 " times %" PRId64 " bytes does not fit in 64 bits", numbers[2],
                        unit);
    return MPI_SUCCESS;
}

/* Sets the blocks, which hold a reference to `blocks.type`. */
static int describe_blocks(dn_type *type)
{
    const dn_recipe *recipe = &type->recipe;
    const dn_count *numbers = recipe->numbers;
    int combiner = recipe->combiner;
    dn_blocks *blocks = &type->blocks;
    *blocks = (dn_blocks){.count = 1, .length = 1, .unit = 1};

    if (combiner == MPI_COMBINER_SUBARRAY)
        return dn_subarray_expand(recipe, &blocks->type);
    if (combiner == MPI_COMBINER_DARRAY)
        return dn_darray_expand(recipe, &blocks->type);
    if (combiner == MPI_COMBINER_STRUCT) {
        blocks->types = recipe->types;
    } else {
        blocks->type = recipe->types[0];
        dn_type_retain(blocks->type);
        if (combiner == MPI_COMBINER_VECTOR || combiner == MPI_COMBINER_INDEXED ||
            combiner == MPI_COMBINER_INDEXED_BLOCK)
            blocks->unit = blocks->type->extent;
    }

    switch (combiner) {
    case MPI_COMBINER_CONTIGUOUS:
        blocks->length = numbers[0];
        break;
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
        blocks->count = numbers[0];
        blocks->length = numbers[1];
        return vector_stride(numbers, blocks->unit, &blocks->unit);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_STRUCT:
        blocks->count = numbers[0];
        blocks->lengths = numbers + 1;
        blocks->displacements = numbers + 1 + numbers[0];
        break;
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
        blocks->count = numbers[0];
        blocks->length = numbers[1];
        blocks->displacements = numbers + 2;
        break;
    case MPI_COMBINER_RESIZED:
        type->fixed_lower = type->fixed_upper = true;
        type->lower_bound = numbers[0];
        type->extent = numbers[1];
        break;
    }
    return MPI_SUCCESS;
}

static int set_depth(dn_type *type)
{
    int below = type->blocks.type ? type->blocks.type->depth : 0;
    for (dn_count i = 0; i < type->recipe.type_count; i++)
        if (type->recipe.types[i]->depth > below)
            below = type->recipe.types[i]->depth;
    type->depth = below + 1;
    if (type->depth > DN_TYPE_MAX_DEPTH)
        return dn_error(MPI_ERR_TYPE, "datatype constructors are nested more than %d deep",
                        DN_TYPE_MAX_DEPTH);
    return MPI_SUCCESS;
}

static int complete(dn_type *type)
{
    dn_try(describe_blocks(type));
    dn_try(set_depth(type));
    return dn_type_measure(type);
}

int dn_type_build(dn_recipe *recipe, dn_type **result)
{
    dn_type *type = dn_new(dn_type, 1);
    dn_object_init(&type->object);
    type->recipe = *recipe;
    for (dn_count i = 0; i < recipe->type_count; i++)
        dn_type_retain(recipe->types[i]);

    int error = complete(type);
    if (error)
        dn_type_destroy(type);
    else
        *result = type;
    return error;
}

int dn_type_build_from(int combiner, dn_count number_count, const dn_count *numbers, dn_count type_count,
                       dn_type *const *types, dn_type **result)
{
    dn_recipe recipe;
    dn_try(dn_recipe_allocate(combiner, number_count, type_count, &recipe));
    for (dn_count i = 0; i < number_count; i++)
        recipe.numbers[i] = numbers[i];
    for (dn_count i = 0; i < type_count; i++)
        recipe.types[i] = types[i];
    return dn_type_build(&recipe, result);
}
