/* datatype/build.c: reduces every recipe to blocks. */
#include "datatype/build.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int dn_type_allocate(int combiner, dn_count number_count, dn_count type_count, dn_type **blank)
{
    _Static_assert(sizeof(dn_count) == sizeof(dn_type *), "numbers and types are counted together");
    size_t words = sizeof(dn_type) / sizeof(dn_count) + (size_t)number_count + (size_t)type_count;
    dn_type *type = reallocarray(NULL, words, sizeof(dn_count));
    if (!type)
        return dn_error(MPI_ERR_NO_MEM, "no memory for a datatype with %" PRId64 " arguments", number_count);
    explicit_bzero(type,
                   offsetof(dn_type, name) + 1); /* a memset of known size would start a string instruction */
    dn_count *numbers = (dn_count *)(type + 1);
    type->recipe = (dn_recipe){.combiner = combiner,
                               .number_count = number_count,
                               .type_count = type_count,
                               .numbers = numbers,
                               .types = (dn_type **)(numbers + number_count)};
    *blank = type;
    return MPI_SUCCESS;
}

int dn_type_allocate_from(int combiner, dn_count number_count, const dn_count *numbers, dn_count type_count,
                          dn_type *const *types, dn_type **blank)
{
    dn_try(dn_type_allocate(combiner, number_count, type_count, blank));
    for (dn_count i = 0; i < number_count; i++)
        (*blank)->recipe.numbers[i] = numbers[i];
    for (dn_count i = 0; i < type_count; i++)
        (*blank)->recipe.types[i] = types[i];
    return MPI_SUCCESS;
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
    case MPI_COMBINER_SUBARRAY:
        return dn_subarray_expand(type);
    case MPI_COMBINER_DARRAY:
        return dn_darray_expand(type);
    case MPI_COMBINER_RESIZED:
        dn_type_fix_bounds(type, numbers[0], numbers[1]);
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

int dn_type_build(dn_type *blank, dn_type **result)
{
    dn_type *type = blank;
    dn_object_init(&type->object);
    for (dn_count i = 0; i < type->recipe.type_count; i++)
        dn_type_retain(type->recipe.types[i]);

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
    dn_type *blank;
    dn_try(dn_type_allocate_from(combiner, number_count, numbers, type_count, types, &blank));
    return dn_type_build(blank, result);
}
