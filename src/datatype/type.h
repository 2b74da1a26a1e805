/* datatype/type.h: what a datatype is, and how long it lives.
 *
 * A type remembers three things: its recipe (the constructor call, for decoding), its blocks (the one form
 * that all constructors reduce to, for counting elements) and its layout (for moving bytes). None of them
 * changes after construction, so any thread may read them.
 *
 * A pending operation keeps a type alive after its last MPI_Type_free. Predefined types are never counted. */
#pragma once

#include "base/handle.h"
#include "datatype/layout.h"
#include "datatype/signature.h"

#include <mpi.h>
#include <stdbool.h>

typedef struct dn_type dn_type;

/* Constructors may be nested this deep. A thread's stack may be small, so nothing recurses over a type:
 * a fact about it is worked out from those of its parts as it is built, and a walk keeps its levels on the
 * heap. */
enum { DN_TYPE_MAX_DEPTH = 10000 };

/* The standard's groups of predefined types, which say what operations apply. */
typedef enum {
    DN_FAMILY_NONE, /* derived types, characters and packed data */
    DN_FAMILY_INTEGER,
    DN_FAMILY_REAL,
    DN_FAMILY_COMPLEX,
    DN_FAMILY_LOGICAL,
    DN_FAMILY_BYTE,
    DN_FAMILY_PAIR, /* a value and an index: the type's two blocks */
} dn_family;

/* How a predefined type, or each half of a complex one, is held in memory. */
typedef enum {
    DN_INT8,
    DN_INT16,
    DN_INT32,
    DN_INT64,
    DN_INT128,
    DN_UINT8,
    DN_UINT16,
    DN_UINT32,
    DN_UINT64,
    DN_HALF,   /* IEEE binary16 */
    DN_BFLOAT, /* bfloat16: the upper half of a float */
    DN_FLOAT,
    DN_DOUBLE,
    DN_LONG_DOUBLE,
    DN_QUAD,
    DN_FORMATS
} dn_format;

/* IEEE binary128, which is DN_QUAD. */
#ifdef __SIZEOF_FLOAT128__
typedef __float128 dn_quad;
#else
typedef long double dn_quad;
#endif

/* How a type's bytes lie, taken in the order of packing. From good to bad. */
typedef enum { DN_ASCENDING, DN_OVERLAPPING, DN_DESCENDING } dn_ordering;

/* A constructor call. `numbers` are its arguments in the order of MPI_Type_get_contents' int form. */
typedef struct {
    int combiner;
    bool large; /* made by the _c form */
    /* The standard takes a type's upper bound from its last byte of data. MPICH and Open MPI take it from the
     * end of its last block, padding included, which is further only for a block at a misaligned place. */
    bool counts_padding;
    dn_count number_count, type_count;
    dn_count *numbers;
    dn_type **types;
} dn_recipe;

/* Block i is lengths[i] copies of types[i], which start displacements[i] * unit bytes in.
 * A null array stands for `length`, `type` and i. Read them with dn_block_at. */
typedef struct {
    dn_count count, length, unit;
    const dn_count *lengths, *displacements;
    dn_type *type;
    dn_type *const *types;
} dn_blocks;

struct dn_type {
    dn_object object;
    dn_count size, extent, lower_bound, true_lower_bound, true_extent;
    atomic_bool committed;  /* it guards nothing, since a type is compiled as it is built */
    bool contiguous;        /* any count of it is one run of bytes from base + true_lower_bound */
    bool predefined;        /* named, or made by the f90 and value_index calls: it cannot be freed */
    bool fixed_lower;       /* its lower bound was set by hand, and sticks to the types built of it */
    bool fixed_upper;       /* the same for its upper bound. Only MPI_LB and MPI_UB fix one alone */
    dn_type *basic;         /* the one predefined type that it is built of, or NULL when mixed or empty */
    dn_count elements;      /* as MPI_Get_elements counts them: a pair is two */
    dn_count external_size; /* in external32 */
    dn_family family;
    dn_format format;
    dn_ordering ordering;
    int alignment, depth;
    dn_signature signature; /* of one item */

    dn_recipe recipe;
    dn_blocks blocks; /* none for a predefined type, but for a pair */
    dn_compiled compiled;
    struct dn_device_layout *device_layouts; /* datatype/device/ adds them, under a lock */

    dn_type *next_to_destroy;
    struct dn_attribute *attributes; /* object/ owns them */
    char name[MPI_MAX_OBJECT_NAME];
};

typedef struct {
    dn_count length, displacement;
    dn_type *type;
} dn_block;

static inline dn_block dn_block_at(const dn_blocks *blocks, dn_count i)
{
    return (dn_block){.length = blocks->lengths ? blocks->lengths[i] : blocks->length,
                      .displacement = (blocks->displacements ? blocks->displacements[i] : i) * blocks->unit,
                      .type = blocks->types ? blocks->types[i] : blocks->type};
}

/* Named types, indexed by their distance from MPI_DATATYPE_NULL in the standard ABI. */
extern dn_type *dn_named_types[DN_HANDLE_PREDEFINED_LIMIT];

/* `handle` must be a named type's. */
static inline dn_type *dn_type_predefined(MPI_Datatype handle)
{
    return dn_named_types[(uintptr_t)handle - (uintptr_t)MPI_DATATYPE_NULL];
}

static inline dn_type *dn_byte_type(void)
{
    return dn_type_predefined(MPI_BYTE);
}

void dn_type_destroy(dn_type *type);

static inline void dn_type_retain(dn_type *type)
{
    if (!type->predefined)
        dn_object_retain(&type->object);
}

static inline void dn_type_release(dn_type *type)
{
    if (!type->predefined && dn_object_release(&type->object))
        dn_type_destroy(type);
}

/* A reference and a handle for a callback, even if the user has freed theirs. dn_type_return takes both back.
 */
dn_handle dn_type_lend(dn_type *type);
void dn_type_return(dn_type *type);

/* Takes back a handle; the last one deletes the attributes. A predefined type is an error. */
int dn_type_free(dn_type *type);

static inline bool dn_type_is_committed(const dn_type *type)
{
    return atomic_load_explicit(&type->committed, memory_order_relaxed);
}

void dn_type_commit(dn_type *type);
void dn_type_set_name(dn_type *type, const char *name);
void dn_type_get_name(const dn_type *type, char *name, int *length);

/* Set by object/, which alone reads the `attributes` of a type that another thread may use. */
typedef struct {
    int (*copy)(dn_type *from, dn_type *to); /* by MPI_Type_dup */
    int (*clear)(dn_type *type);             /* by the last MPI_Type_free, while the handle is still valid */
} dn_type_hooks;

extern dn_type_hooks dn_type_attribute_hooks;
