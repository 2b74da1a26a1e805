/* call/signature.c: the text for a datatype. The cost follows the constructor calls, not the
 * element count. */
#include "signature.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum { MIXED, OTHER, BYTE, CHARACTER, BOOLEAN, SIGNED, UNSIGNED, FLOATING, COMPLEX } type_class;

static const char *const class_names[] = {"mixed", "other", "byte",  "char",   "bool",
                                          "int",   "uint",  "float", "complex"};

/* A sequence of basic types. Its hash is a polynomial, so that of two joined sequences follows
 * from theirs. */
typedef struct {
    type_class class; /* of all its elements, with their size */
    uint64_t size;
    uint64_t length, hash;
    uint64_t shift; /* the polynomial's base to the power of the length */
} sequence;

static sequence join(sequence left, sequence right)
{
    if (left.length == 0 || right.length == 0)
        return left.length == 0 ? right : left;
    bool same = left.class == right.class && left.size == right.size;
    return (sequence){same ? left.class : MIXED, left.size, left.length + right.length,
                      left.hash * right.shift + right.hash, left.shift * right.shift};
}

static sequence repeat(sequence part, MPI_Count times)
{
    sequence whole = {0};
    for (; times > 0; times /= 2, part = join(part, part))
        if (times % 2)
            whole = join(whole, part);
    return whole;
}

static MPI_Count size_of(MPI_Datatype type)
{
    MPI_Count size;
    MPI_Type_size_c(type, &size);
    return size;
}

static sequence basic(type_class class, MPI_Datatype type)
{
    uint64_t size = (uint64_t)size_of(type);
    /* Java's byte is signed and C#'s is not. */
    if (size == 1 && (class == SIGNED || class == UNSIGNED))
        class = BYTE;
    return (sequence){class, size, 1, size << 8 | class, 0x9e3779b97f4a7c15U};
}

static bool is_among(MPI_Datatype type, const MPI_Datatype *types)
{
    while (*types != MPI_DATATYPE_NULL && *types != type)
        types++;
    return *types == type;
}

#define IS_AMONG(type, ...) is_among(type, (const MPI_Datatype[]){__VA_ARGS__, MPI_DATATYPE_NULL})

static type_class class_of(MPI_Datatype type)
{
    if (IS_AMONG(type, MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_INT8_T, MPI_INT16_T,
                 MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_COUNT, MPI_OFFSET, MPI_INTEGER, MPI_INTEGER1,
                 MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8))
        return SIGNED;
    if (IS_AMONG(type, MPI_BYTE, MPI_PACKED, MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED,
                 MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T,
                 MPI_UINT64_T))
        return UNSIGNED;
    if (IS_AMONG(type, MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION, MPI_REAL2,
                 MPI_REAL4, MPI_REAL8))
        return FLOATING;
    if (IS_AMONG(type, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX,
                 MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX, MPI_COMPLEX,
                 MPI_DOUBLE_COMPLEX, MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16))
        return COMPLEX;
    if (IS_AMONG(type, MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL))
        return BOOLEAN;
    return IS_AMONG(type, MPI_CHAR, MPI_WCHAR, MPI_CHARACTER) ? CHARACTER : OTHER;
}

static sequence of_predefined(MPI_Datatype type)
{
    const MPI_Datatype pairs[][3] = {{MPI_FLOAT_INT, MPI_FLOAT, MPI_INT},
                                     {MPI_DOUBLE_INT, MPI_DOUBLE, MPI_INT},
                                     {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, MPI_INT},
                                     {MPI_SHORT_INT, MPI_SHORT, MPI_INT},
                                     {MPI_2INT, MPI_INT, MPI_INT},
                                     {MPI_LONG_INT, MPI_LONG, MPI_INT},
                                     {MPI_2INTEGER, MPI_INTEGER, MPI_INTEGER},
                                     {MPI_2REAL, MPI_REAL, MPI_REAL},
                                     {MPI_2DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (type == pairs[i][0])
            return join(of_predefined(pairs[i][1]), of_predefined(pairs[i][2]));
    return basic(class_of(type), type);
}

typedef struct {
    MPI_Count integers, addresses, counts, types;
    int combiner;
} envelope;

static envelope envelope_of(MPI_Datatype type)
{
    envelope sizes;
    MPI_Type_get_envelope_c(type, &sizes.integers, &sizes.addresses, &sizes.counts, &sizes.types,
                            &sizes.combiner);
    return sizes;
}

bool dn_type_is_predefined(MPI_Datatype type)
{
    int combiner = envelope_of(type).combiner;
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_INTEGER ||
           combiner == MPI_COMBINER_F90_REAL || combiner == MPI_COMBINER_F90_COMPLEX;
}

static sequence of_type(MPI_Datatype type);

/* Every constructor but that of a struct repeats one type. */
static sequence of_derived(MPI_Datatype type, envelope sizes)
{
    int *integers = dn_allocate((size_t)sizes.integers, sizeof *integers);
    MPI_Aint *addresses = dn_allocate((size_t)sizes.addresses, sizeof *addresses);
    MPI_Count *counts = dn_allocate((size_t)sizes.counts, sizeof *counts);
    MPI_Datatype *parts = dn_allocate((size_t)sizes.types, sizeof *parts);
    MPI_Type_get_contents_c(type, sizes.integers, sizes.addresses, sizes.counts, sizes.types, integers,
                            addresses, counts, parts);
    sequence whole = {0};
    for (MPI_Count i = 0; i < sizes.types; i++) {
        if (size_of(parts[i]) > 0) {
            MPI_Count times = sizes.combiner != MPI_COMBINER_STRUCT ? size_of(type) / size_of(parts[i])
                              : sizes.counts > 0                    ? counts[1 + i]
                                                                    : integers[1 + i];
            whole = join(whole, repeat(of_type(parts[i]), times));
        }
        if (!dn_type_is_predefined(parts[i]))
            MPI_Type_free(&parts[i]);
    }
    free(integers);
    free(addresses);
    free(counts);
    free(parts);
    return whole;
}

static sequence of_type(MPI_Datatype type)
{
    envelope sizes = envelope_of(type);
    switch (sizes.combiner) {
    case MPI_COMBINER_NAMED:
        return of_predefined(type);
    case MPI_COMBINER_F90_INTEGER:
        return basic(SIGNED, type);
    case MPI_COMBINER_F90_REAL:
        return basic(FLOATING, type);
    case MPI_COMBINER_F90_COMPLEX:
        return basic(COMPLEX, type);
    default:
        return of_derived(type, sizes);
    }
}

void dn_signature_print(dn_bytes *text, MPI_Datatype type, MPI_Count count)
{
    sequence whole = repeat(of_type(type), count);
    dn_bytes_print(text, "%s", class_names[whole.class]);
    if (whole.class == MIXED) {
        dn_bytes_print(text, "{%" PRIu64 " fields #%016" PRIx64 "}", whole.length, whole.hash);
        return;
    }
    if (whole.size > 1)
        dn_bytes_print(text, "%" PRIu64, 8 * whole.size);
    if (whole.length > 1)
        dn_bytes_print(text, "[%" PRIu64 "]", whole.length);
}
