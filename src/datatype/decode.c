/* datatype/decode.c: gives a recipe back as MPI_Type_get_envelope and MPI_Type_get_contents lay it out. */
#include "base/error.h"
#include "datatype/construct.h"

#include <inttypes.h>

/* The stretch of a recipe's numbers that are not plain ints: large counts if a _c form made the type, and
 * addresses otherwise. */
typedef struct {
    dn_count first, count;
} stretch;

static stretch wide_numbers(const dn_recipe *recipe)
{
    dn_count all = recipe->number_count;
    const dn_count *numbers = recipe->numbers;
    if (recipe->large && recipe->combiner == MPI_COMBINER_SUBARRAY)
        return (stretch){1, 3 * numbers[0]};
    if (recipe->large && recipe->combiner == MPI_COMBINER_DARRAY)
        return (stretch){3, numbers[2]};
    if (recipe->large || recipe->combiner == MPI_COMBINER_RESIZED)
        return (stretch){0, all};

    switch (recipe->combiner) {
    case MPI_COMBINER_HVECTOR:
        return (stretch){2, 1};
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
        return (stretch){all - numbers[0], numbers[0]};
    default:
        return (stretch){0, 0};
    }
}

static int size_contents(const dn_recipe *recipe, bool large, dn_contents_size *size)
{
    dn_count wide = wide_numbers(recipe).count;
    *size = (dn_contents_size){.integers = recipe->number_count - wide,
                               .addresses = recipe->large ? 0 : wide,
                               .large_counts = recipe->large ? wide : 0,
                               .types = recipe->type_count};
    if (recipe->large && !large)
        return dn_error(MPI_ERR_TYPE,
                        "a _c constructor made the datatype, so only the _c form can decode it");
    return MPI_SUCCESS;
}

int dn_type_get_envelope(const dn_type *type, bool large, dn_count *integers, dn_count *addresses,
                         dn_count *large_counts, dn_count *types, int *combiner)
{
    dn_contents_size size;
    dn_try(size_contents(&type->recipe, large, &size));
    *integers = size.integers;
    *addresses = size.addresses;
    *large_counts = size.large_counts;
    *types = size.types;
    *combiner = type->recipe.combiner;
    return MPI_SUCCESS;
}

static int check_room(const char *name, dn_count room, dn_count needed)
{
    if (room < needed)
        return dn_error(MPI_ERR_ARG, "%s is %" PRId64 ", but the datatype has %" PRId64, name, room, needed);
    return MPI_SUCCESS;
}

int dn_type_get_contents(const dn_type *type, bool large, dn_contents_size room, int *integers,
                         MPI_Aint *addresses, dn_count *large_counts, dn_type **types)
{
    const dn_recipe *recipe = &type->recipe;
    if (recipe->combiner == MPI_COMBINER_NAMED)
        return dn_error(MPI_ERR_TYPE, "%s is a named datatype, which has no contents", type->name);

    dn_contents_size size;
    dn_try(size_contents(recipe, large, &size));
    dn_try(check_room("max_integers", room.integers, size.integers));
    dn_try(check_room("max_addresses", room.addresses, size.addresses));
    dn_try(check_room("max_large_counts", room.large_counts, size.large_counts));
    dn_try(check_room("max_datatypes", room.types, size.types));

    stretch wide = wide_numbers(recipe);
    for (dn_count i = 0; i < recipe->number_count; i++) {
        if (i < wide.first || i >= wide.first + wide.count)
            *integers++ = (int)recipe->numbers[i];
        else if (recipe->large)
            *large_counts++ = recipe->numbers[i];
        else
            *addresses++ = recipe->numbers[i];
    }
    for (dn_count i = 0; i < recipe->type_count; i++) {
        types[i] = recipe->types[i];
        dn_type_retain(types[i]);
    }
    return MPI_SUCCESS;
}
