/* call/method.h: a declared method, checked and copied, and the moving of its parameters' elements between
 * their layout in memory and their packed form. */
#pragma once

#include "header.h"
#include "schema.h"

typedef struct dn_parameter dn_parameter;

/* Combines the parameter's values, which lie `stride` bytes apart. */
typedef void dn_kernel(const dn_parameter *parameter, const uint8_t *from, size_t stride, void *to);

struct dn_parameter {
    dn_shape shape;
    int values; /* how many senders' values this rank takes, if it is a receiver */
    dn_kernel *kernel;
    dunlin_kind kind;
    MPI_Datatype type;
    bool is_dense; /* its packed form is its layout */
    size_t extent;
    MPI_Count lowest; /* the offset, aligned, at which memory for a run of elements must start */
    size_t slack;     /* what that memory needs beyond their extents */

    MPI_Op op;             /* MPI_OP_NULL unless this side folds it */
    dn_bytes packed_start; /* for a fold over no values */
    dunlin_received start;
    dunlin_received partial; /* holds every other step of a fold */

    /* If values are C structs that vary in size. All the above then describes their encoded bytes. */
    dn_schema *schema;

    dunlin_order order;
    dunlin_chooser *choose;
    dunlin_allocator *allocate;
    void (*filled)(void *context);
    void *context;
};

typedef struct {
    const char *noun; /* "argument" or "result" */
    int count;
    dn_parameter *items;
    bool is_dense;      /* each is, and none is an array, C structs or too large for a header */
    bool is_plain;      /* each has a kernel too */
    size_t header_size; /* without the values that vary in size */
    bool has_arrays;
    bool has_parts; /* its headers describe parts, as the arguments' do for the results too */
} dn_parameters;

typedef struct {
    dn_bytes name, signature, alias; /* text */
    dn_parameters arguments, results;
    bool chooses;
} dn_method;

DN_INLINE int dn_parameter_count(const dn_method *method)
{
    return method->arguments.count + method->results.count;
}

/* A parameter's number counts through the arguments, and on through the results. */
DN_INLINE const dn_parameter *dn_parameter_at(const dn_method *method, int number)
{
    int result = number - method->arguments.count;
    return result < 0 ? &method->arguments.items[number] : &method->results.items[result];
}

/* Gives one dn_method for each of the service's, as `side` needs it. On failure there are none. */
dunlin_failure *dn_methods_new(const dunlin_service *service, dunlin_side side, const dn_address *address,
                               dn_method **methods);
void dn_methods_free(dn_method *methods, int count);

static inline const char *dn_method_name(const dn_method *method)
{
    return (const char *)method->name.data;
}

static inline const char *dn_method_signature(const dn_method *method)
{
    return (const char *)method->signature.data;
}

void dn_pack_derived(const dn_parameter *parameter, const void *data, MPI_Count count, uint8_t *to);

/* Adds `count` elements, from index `first` of `data` on, to `bytes`. */
DN_INLINE void dn_pack(const dn_parameter *parameter, const void *data, MPI_Count first, MPI_Count count,
                       dn_bytes *bytes)
{
    size_t size = (size_t)count * parameter->shape.element_size;
    const void *from = (const void *)((uintptr_t)data + (size_t)first * parameter->extent);
    if (dn_likely(parameter->is_dense))
        dn_copy(dn_bytes_extend(bytes, size), from, size);
    else if (count > 0)
        dn_pack_derived(parameter, from, count, dn_bytes_extend(bytes, size));
}

void dn_unpack_derived(const dn_parameter *parameter, dn_cursor packed, void *data);

DN_INLINE void dn_unpack(const dn_parameter *parameter, dn_cursor packed, void *data)
{
    if (dn_likely(parameter->is_dense))
        dn_copy(data, packed.data, packed.size);
    else
        dn_unpack_derived(parameter, packed, data);
}

/* Gives `received` so many bytes of the library's memory. What it held is lost. */
void *dn_received_memory(dunlin_received *received, size_t size);

/* Points `data` at the library's memory for `count` elements, and `counts` at that for so many values. */
void dn_received_reserve(dunlin_received *received, const dn_parameter *parameter, MPI_Count count,
                         int values);

DN_INLINE bool dn_received_is_callers(const dunlin_received *received)
{
    return received->data && !received->memory;
}

/* Says how much arrives, and finds memory for it and for so many counts. False if the caller's own is too
 * small. */
DN_INLINE bool dn_received_expect(dunlin_received *received, const dn_parameter *parameter, MPI_Count count,
                                  int values, int counts)
{
    received->count = count;
    received->values = values;
    if (dn_received_is_callers(received))
        return count <= received->capacity;
    dn_received_reserve(received, parameter, count, counts);
    return true;
}

DN_INLINE bool dn_received_expect_fixed(dunlin_received *received, const dn_parameter *parameter)
{
    int values = parameter->op == MPI_OP_NULL ? parameter->values : 1;
    return dn_received_expect(received, parameter, values * parameter->shape.count, values, 0);
}
