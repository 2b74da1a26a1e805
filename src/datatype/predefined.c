/* datatype/predefined.c: the named types. Fortran's have gfortran's sizes. */
#include "base/error.h"
#include "base/handle.h"
#include "datatype/build.h"
#include "private_constants.h"

#include <limits.h>

_Static_assert(sizeof(long) == 8 && sizeof(MPI_Aint) == 8 && sizeof(wchar_t) == 4, "the tables are for LP64");

typedef struct {
    MPI_Datatype handle;
    const char *name;
    dn_family family;
    dn_format format;
    int external_size; /* 0: as in memory */
} scalar;

#define SCALAR(handle, family, format)                      \
    {                                                       \
        handle, #handle, DN_FAMILY_##family, DN_##format, 0 \
    }
#define NARROWED(handle, family, format, size)                 \
    {                                                          \
        handle, #handle, DN_FAMILY_##family, DN_##format, size \
    }

static const scalar scalars[] = {
    SCALAR(MPI_BYTE, BYTE, UINT8),
    SCALAR(MPI_PACKED, NONE, UINT8),
    NARROWED(MPI_WCHAR, NONE, UINT32, 2),
    SCALAR(MPI_CHARACTER, NONE, UINT8),
    /* The standard allows no arithmetic on MPI_CHAR, but programs do it. */
    {MPI_CHAR, "MPI_CHAR", DN_FAMILY_INTEGER, CHAR_MIN < 0 ? DN_INT8 : DN_UINT8, 0},

    SCALAR(MPI_SIGNED_CHAR, INTEGER, INT8),
    SCALAR(MPI_SHORT, INTEGER, INT16),
    SCALAR(MPI_INT, INTEGER, INT32),
    NARROWED(MPI_LONG, INTEGER, INT64, 4),
    SCALAR(MPI_LONG_LONG_INT, INTEGER, INT64),
    SCALAR(MPI_UNSIGNED_CHAR, INTEGER, UINT8),
    SCALAR(MPI_UNSIGNED_SHORT, INTEGER, UINT16),
    SCALAR(MPI_UNSIGNED, INTEGER, UINT32),
    NARROWED(MPI_UNSIGNED_LONG, INTEGER, UINT64, 4),
    SCALAR(MPI_UNSIGNED_LONG_LONG, INTEGER, UINT64),
    SCALAR(MPI_INT8_T, INTEGER, INT8),
    SCALAR(MPI_INT16_T, INTEGER, INT16),
    SCALAR(MPI_INT32_T, INTEGER, INT32),
    SCALAR(MPI_INT64_T, INTEGER, INT64),
    SCALAR(MPI_UINT8_T, INTEGER, UINT8),
    SCALAR(MPI_UINT16_T, INTEGER, UINT16),
    SCALAR(MPI_UINT32_T, INTEGER, UINT32),
    SCALAR(MPI_UINT64_T, INTEGER, UINT64),
    SCALAR(MPI_AINT, INTEGER, INT64),
    SCALAR(MPI_COUNT, INTEGER, INT64),
    SCALAR(MPI_OFFSET, INTEGER, INT64),
    SCALAR(MPI_INTEGER, INTEGER, INT32),
    SCALAR(MPI_INTEGER1, INTEGER, INT8),
    SCALAR(MPI_INTEGER2, INTEGER, INT16),
    SCALAR(MPI_INTEGER4, INTEGER, INT32),
    SCALAR(MPI_INTEGER8, INTEGER, INT64),
    SCALAR(MPI_INTEGER16, INTEGER, INT128),

    SCALAR(MPI_FLOAT, REAL, FLOAT),
    SCALAR(MPI_DOUBLE, REAL, DOUBLE),
    SCALAR(MPI_LONG_DOUBLE, REAL, LONG_DOUBLE),
    SCALAR(MPI_REAL, REAL, FLOAT),
    SCALAR(MPI_DOUBLE_PRECISION, REAL, DOUBLE),
    SCALAR(MPI_REAL2, REAL, HALF),
    SCALAR(MPI_REAL4, REAL, FLOAT),
    SCALAR(MPI_REAL8, REAL, DOUBLE),
    SCALAR(MPI_REAL16, REAL, QUAD),
    SCALAR(MPIX_BFLOAT16, REAL, BFLOAT),

    SCALAR(MPI_C_COMPLEX, COMPLEX, FLOAT),
    SCALAR(MPI_C_DOUBLE_COMPLEX, COMPLEX, DOUBLE),
    SCALAR(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, LONG_DOUBLE),
    SCALAR(MPI_CXX_FLOAT_COMPLEX, COMPLEX, FLOAT),
    SCALAR(MPI_CXX_DOUBLE_COMPLEX, COMPLEX, DOUBLE),
    SCALAR(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, LONG_DOUBLE),
    SCALAR(MPI_COMPLEX, COMPLEX, FLOAT),
    SCALAR(MPI_DOUBLE_COMPLEX, COMPLEX, DOUBLE),
    SCALAR(MPI_COMPLEX4, COMPLEX, HALF),
    SCALAR(MPI_COMPLEX8, COMPLEX, FLOAT),
    SCALAR(MPI_COMPLEX16, COMPLEX, DOUBLE),
    SCALAR(MPI_COMPLEX32, COMPLEX, QUAD),

    SCALAR(MPI_C_BOOL, LOGICAL, INT8),
    SCALAR(MPI_CXX_BOOL, LOGICAL, INT8),
    SCALAR(MPI_LOGICAL, LOGICAL, INT32),
    SCALAR(MPI_LOGICAL1, LOGICAL, INT8),
    SCALAR(MPI_LOGICAL2, LOGICAL, INT16),
    SCALAR(MPI_LOGICAL4, LOGICAL, INT32),
    SCALAR(MPI_LOGICAL8, LOGICAL, INT64),
    SCALAR(MPI_LOGICAL16, LOGICAL, INT128),

    /* Of the other ABIs. */
    {MPI_C_FLOAT16, "MPIX_C_FLOAT16", DN_FAMILY_REAL, DN_HALF, 0},
    SCALAR(MPI_SHORT_FLOAT, REAL, HALF),
    SCALAR(MPI_C_SHORT_FLOAT_COMPLEX, COMPLEX, HALF),
    SCALAR(MPI_CXX_SHORT_FLOAT_COMPLEX, COMPLEX, HALF),
};

typedef struct {
    MPI_Datatype handle;
    const char *name;
    MPI_Datatype value, index;
} pair;

#define PAIR(handle, value, index)    \
    {                                 \
        handle, #handle, value, index \
    }

static const pair pairs[] = {
    PAIR(MPI_SHORT_INT, MPI_SHORT, MPI_INT),
    PAIR(MPI_2INT, MPI_INT, MPI_INT),
    PAIR(MPI_LONG_INT, MPI_LONG, MPI_INT),
    PAIR(MPI_FLOAT_INT, MPI_FLOAT, MPI_INT),
    PAIR(MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT),
    PAIR(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT),
    PAIR(MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER),
    PAIR(MPI_2REAL, MPI_REAL, MPI_REAL),
    PAIR(MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION),
    PAIR(MPI_2COMPLEX, MPI_COMPLEX, MPI_COMPLEX),
    PAIR(MPI_2DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX, MPI_DOUBLE_COMPLEX),
};

enum { SCALARS = dn_length_of(scalars), PAIRS = dn_length_of(pairs) };

dn_type *dn_named_types[DN_HANDLE_PREDEFINED_LIMIT];

static dn_type scalar_types[SCALARS], mark_types[2];
static dn_pair_type pair_types[PAIRS];

int dn_format_size(dn_format format)
{
    static const char sizes[DN_FORMATS] = {
        [DN_INT8] = 1,  [DN_INT16] = 2,  [DN_INT32] = 4,  [DN_INT64] = 8,        [DN_INT128] = 16,
        [DN_UINT8] = 1, [DN_UINT16] = 2, [DN_UINT32] = 4, [DN_UINT64] = 8,       [DN_HALF] = 2,
        [DN_FLOAT] = 4, [DN_DOUBLE] = 8, [DN_QUAD] = 16,  [DN_LONG_DOUBLE] = 16, [DN_BFLOAT] = 2,
    };
    return sizes[format];
}

void dn_type_define_scalar(dn_type *type, dn_family family, dn_format format)
{
    type->predefined = true;
    type->committed = true;
    type->basic = type;
    type->family = family;
    type->format = format;
    type->alignment = dn_format_size(format);
    type->size = family == DN_FAMILY_COMPLEX ? 2 * type->alignment : type->alignment;
    type->extent = type->true_extent = type->external_size = type->size;
    type->elements = 1;
    type->signature = dn_signature_of_scalar(type);
    dn_layout_compile(type, (dn_length_range){0});
}

int dn_type_define_pair(dn_pair_type *pair, dn_type *value, dn_type *index)
{
    dn_type *type = &pair->type;
    pair->parts[0] = value;
    pair->parts[1] = index;
    pair->displacements[1] = (value->size + index->alignment - 1) / index->alignment * index->alignment;
    type->blocks = (dn_blocks){
        .count = 2, .length = 1, .unit = 1, .displacements = pair->displacements, .types = pair->parts};
    dn_try(dn_type_measure(type));
    type->predefined = true;
    type->committed = true;
    type->basic = type;
    type->family = DN_FAMILY_PAIR;
    return MPI_SUCCESS;
}

dn_type *dn_named_pair(const dn_type *value, const dn_type *index)
{
    for (int i = 0; i < PAIRS; i++)
        if (pair_types[i].parts[0] == value && pair_types[i].parts[1] == index)
            return &pair_types[i].type;
    return NULL;
}

static void name_type(dn_type *type, MPI_Datatype handle, const char *name)
{
    type->recipe.combiner = MPI_COMBINER_NAMED;
    dn_type_set_name(type, name);
    dn_named_types[(uintptr_t)handle - (uintptr_t)MPI_DATATYPE_NULL] = type;
    dn_handle_predefine(&type->object, DN_KIND_TYPE, (uintptr_t)handle);
}

/* MPI_LB and MPI_UB hold no data, and fix one bound of the types built of them. */
static void define_mark(dn_type *type, MPI_Datatype handle, const char *name)
{
    type->fixed_lower = handle == MPI_LB;
    type->fixed_upper = handle == MPI_UB;
    if (dn_type_measure(type))
        dn_fatal("no memory for %s", name);
    type->predefined = true;
    type->committed = true;
    name_type(type, handle, name);
}

/* It runs before the constructors of higher layers, which may use these types. */
__attribute__((constructor(200))) static void define_named_types(void)
{
    for (int i = 0; i < SCALARS; i++) {
        dn_type *type = &scalar_types[i];
        dn_type_define_scalar(type, scalars[i].family, scalars[i].format);
        if (scalars[i].external_size)
            type->external_size = scalars[i].external_size;
        name_type(type, scalars[i].handle, scalars[i].name);
        type->signature = dn_signature_of_scalar(type);
    }
    for (int i = 0; i < PAIRS; i++) {
        if (dn_type_define_pair(&pair_types[i], dn_type_predefined(pairs[i].value),
                                dn_type_predefined(pairs[i].index)))
            dn_fatal("no memory for %s", pairs[i].name);
        name_type(&pair_types[i].type, pairs[i].handle, pairs[i].name);
    }
    define_mark(&mark_types[0], MPI_LB, "MPI_LB");
    define_mark(&mark_types[1], MPI_UB, "MPI_UB");
}
