/* datatype/unnamed.c: the Fortran kinds and the value-index pairs that have no name. */
#include "datatype/unnamed.h"

#include "base/error.h"
#include "base/handle.h"
#include "base/memory.h"
#include "datatype/build.h"

#include <float.h>
#include <pthread.h>
#include <stdlib.h>

/* What was asked for: numbers for a Fortran kind, types for a pair. */
typedef struct {
    int combiner;
    dn_count numbers[2];
    dn_type *types[2];
} request;

typedef struct entry {
    dn_pair_type pair; /* a Fortran kind uses only its type */
    request request;
    struct entry *next;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *entries;

static int add_entry(const request *wanted, dn_family family, dn_format format)
{
    entry *added = dn_new(entry, 1);
    dn_type *type = &added->pair.type;
    dn_recipe *recipe = &type->recipe;
    added->request = *wanted;
    recipe->combiner = wanted->combiner;
    if (family == DN_FAMILY_PAIR) {
        recipe->type_count = 2;
        recipe->types = added->request.types;
        int error = dn_type_define_pair(&added->pair, wanted->types[0], wanted->types[1]);
        if (error) {
            free(added);
            return error;
        }
    } else {
        /* An integer's recipe has no precision. */
        recipe->number_count = family == DN_FAMILY_INTEGER ? 1 : 2;
        recipe->numbers = added->request.numbers + (2 - recipe->number_count);
        dn_type_define_scalar(type, family, format);
    }
    dn_object_init(&type->object);
    dn_handle_publish(&type->object, DN_KIND_TYPE);
    added->next = entries;
    entries = added;
    return MPI_SUCCESS;
}

static bool same_request(const request *a, const request *b)
{
    return a->combiner == b->combiner && a->numbers[0] == b->numbers[0] && a->numbers[1] == b->numbers[1] &&
           a->types[0] == b->types[0] && a->types[1] == b->types[1];
}

static int find_or_add(const request *wanted, dn_family family, dn_format format, dn_type **type)
{
    pthread_mutex_lock(&lock);
    entry *found = entries;
    while (found && !same_request(&found->request, wanted))
        found = found->next;
    int error = found ? MPI_SUCCESS : add_entry(wanted, family, format);
    if (!error)
        *type = &(found ? found : entries)->pair.type;
    pthread_mutex_unlock(&lock);
    return error;
}

/* The kinds, as SELECTED_INT_KIND and SELECTED_REAL_KIND try them. */
static const struct {
    bool integer;
    int precision, range;
    dn_format format;
} kinds[] = {
    {true, 0, 2, DN_INT8},       {true, 0, 4, DN_INT16},
    {true, 0, 9, DN_INT32},      {true, 0, 18, DN_INT64},
    {true, 0, 38, DN_INT128},    {false, 6, 37, DN_FLOAT},
    {false, 15, 307, DN_DOUBLE}, {false, LDBL_DIG, -LDBL_MIN_10_EXP, DN_LONG_DOUBLE},
    {false, 33, 4931, DN_QUAD},
};

int dn_type_f90(int combiner, int precision, int range, dn_type **type)
{
    bool integer = combiner == MPI_COMBINER_F90_INTEGER;
    dn_family family = integer                             ? DN_FAMILY_INTEGER
                       : combiner == MPI_COMBINER_F90_REAL ? DN_FAMILY_REAL
                                                           : DN_FAMILY_COMPLEX;
    if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED)
        return dn_error(MPI_ERR_ARG, "neither a precision nor a range is given");

    request wanted = {.combiner = combiner, .numbers = {precision, range}};
    for (size_t i = 0; i < dn_length_of(kinds); i++)
        if (kinds[i].integer == integer && precision <= kinds[i].precision && range <= kinds[i].range)
            return find_or_add(&wanted, family, kinds[i].format, type);
    if (integer)
        return dn_error(MPI_ERR_ARG, "no Fortran integer has the range %d", range);
    return dn_error(MPI_ERR_ARG, "no Fortran real has the precision %d and the range %d", precision, range);
}

int dn_type_value_index(dn_type *value, dn_type *index, dn_type **pair)
{
    *pair = dn_named_pair(value, index);
    bool ordered = value->family == DN_FAMILY_INTEGER || value->family == DN_FAMILY_REAL;
    bool in_c = value->format != DN_HALF && value->format != DN_BFLOAT && value->format != DN_INT128 &&
                value->format != DN_QUAD;
    bool indexes = index->family == DN_FAMILY_INTEGER && (index->size == 4 || index->size == 8);
    if (*pair || !ordered || !in_c || !indexes)
        return MPI_SUCCESS;
    request wanted = {.combiner = MPI_COMBINER_VALUE_INDEX, .types = {value, index}};
    return find_or_add(&wanted, DN_FAMILY_PAIR, value->format, pair);
}

int dn_type_match_size(int type_class, int size, dn_type **type)
{
    static const struct {
        int type_class;
        MPI_Datatype handles[5];
    } classes[] = {
        {MPI_TYPECLASS_INTEGER, {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16}},
        {MPI_TYPECLASS_REAL, {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16}},
        {MPI_TYPECLASS_COMPLEX, {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32}},
    };
    for (size_t i = 0; i < dn_length_of(classes); i++)
        for (int j = 0; classes[i].type_class == type_class && j < 5 && classes[i].handles[j]; j++)
            if (dn_type_predefined(classes[i].handles[j])->size == size) {
                *type = dn_type_predefined(classes[i].handles[j]);
                return MPI_SUCCESS;
            }
    return dn_error(MPI_ERR_ARG, "no type of the typeclass %d has %d bytes", type_class, size);
}
