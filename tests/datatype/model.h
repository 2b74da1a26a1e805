/* A naive model of datatypes: the type map, written out entry by entry as the standard defines it,
 * and random nested types that are built in MPI and in the model alike. */
#pragma once

#include "check.h"

typedef struct {
    long displacement;
    int size;
} entry;

typedef struct {
    MPI_Datatype handle;
    entry *entries;
    long count, size;
    bool marked; /* it has lower and upper bound markers */
    long lower, upper, true_lower, true_upper;
} model;

enum { MODEL_MAX_ENTRIES = 3000 };

static inline long least(long a, long b)
{
    return a < b ? a : b;
}

static inline long greatest(long a, long b)
{
    return a > b ? a : b;
}

static inline long model_extent(const model *type)
{
    return type->upper - type->lower;
}

static inline void model_free(model *type)
{
    int integers, addresses, types, combiner;
    if (type->handle != MPI_DATATYPE_NULL) {
        MPI_Type_get_envelope(type->handle, &integers, &addresses, &types, &combiner);
        if (combiner != MPI_COMBINER_NAMED)
            MPI_Type_free(&type->handle);
    }
    free(type->entries);
}

/* Appends `length` copies of a type map. */
static inline void model_append(model *whole, const model *part, long length, long displacement)
{
    whole->entries =
        realloc(whole->entries, sizeof(entry) * (size_t)(whole->count + length * part->count + 1));
    for (long copy = 0; copy < length; copy++) {
        long origin = displacement + copy * model_extent(part);
        for (long i = 0; i < part->count; i++)
            whole->entries[whole->count++] =
                (entry){origin + part->entries[i].displacement, part->entries[i].size};
        if (part->marked) {
            whole->lower = whole->marked ? least(whole->lower, origin + part->lower) : origin + part->lower;
            whole->upper =
                whole->marked ? greatest(whole->upper, origin + part->upper) : origin + part->upper;
            whole->marked = true;
        }
    }
}

static inline void model_mark(model *type, long lower, long extent)
{
    type->marked = true;
    type->lower = lower;
    type->upper = lower + extent;
}

/* Every element used here is aligned to its size. */
static inline void model_finish(model *type)
{
    long alignment = 1;
    type->size = type->true_lower = type->true_upper = 0;
    for (long i = 0; i < type->count; i++) {
        entry e = type->entries[i];
        type->true_lower = i ? least(type->true_lower, e.displacement) : e.displacement;
        type->true_upper = i ? greatest(type->true_upper, e.displacement + e.size) : e.displacement + e.size;
        type->size += e.size;
        alignment = greatest(alignment, e.size);
    }
    if (!type->marked) {
        type->lower = type->true_lower;
        type->upper = type->true_upper;
        while (model_extent(type) % alignment)
            type->upper++;
    }
}

static inline model random_named(random_state *random)
{
    static const struct {
        MPI_Datatype handle;
        int count;
        entry entries[2];
    } named[] = {
        {MPI_CHAR, 1, {{0, 1}}},
        {MPI_SHORT, 1, {{0, 2}}},
        {MPI_INT, 1, {{0, 4}}},
        {MPI_DOUBLE, 1, {{0, 8}}},
        {MPI_INTEGER16, 1, {{0, 16}}},
        {MPI_SHORT_INT, 2, {{0, 2}, {4, 4}}},
        {MPI_DOUBLE_INT, 2, {{0, 8}, {8, 4}}},
    };
    int pick = random_between(random, 0, 6);
    model type = {
        .handle = named[pick].handle, .count = named[pick].count, .entries = malloc(2 * sizeof(entry))};
    memcpy(type.entries, named[pick].entries, 2 * sizeof(entry));
    model_finish(&type);
    return type;
}

/* Mostly small, sometimes zero, and now and then as large as `room` allows. */
static inline int random_count(random_state *random, long room)
{
    int roll = random_between(random, 0, 29);
    return roll == 0 ? 0 : random_between(random, 1, (int)greatest(1, least(roll < 24 ? 4 : 90, room)));
}

static inline void random_vector(random_state *random, model *type, const model *old, long room)
{
    int count = random_count(random, room), length = random_count(random, room / greatest(count, 1));
    long stride = random_between(random, -length - 1, 2 * length + 1), extent = model_extent(old);
    int kind = random_between(random, 0, 2);
    if (kind == 0) {
        MPI_Type_contiguous(count * length, old->handle, &type->handle);
        stride = length * extent;
    } else if (kind == 1) {
        MPI_Type_vector(count, length, (int)stride, old->handle, &type->handle);
        stride *= extent;
    } else {
        stride = stride * extent + random_between(random, 0, 3);
        MPI_Type_create_hvector(count, length, stride, old->handle, &type->handle);
    }
    for (int i = 0; i < count; i++)
        model_append(type, old, length, i * stride);
}

static inline void random_indexed(random_state *random, model *type, const model *old, long room)
{
    int count = random_count(random, room), lengths[90], places[90], next = random_between(random, -5, 5);
    bool in_bytes = random_next(random) % 2, equal = random_next(random) % 2,
         even = random_next(random) % 3 == 0;
    int length = random_count(random, room / greatest(count, 1));
    MPI_Aint addresses[90];
    for (int i = 0; i < count; i++) {
        lengths[i] = equal ? length : random_count(random, room / count);
        places[i] = random_next(random) % 8 || even ? next : random_between(random, -40, 40);
        next = places[i] + lengths[i] + (even ? 1 : random_between(random, 0, 2));
        addresses[i] = places[i] * model_extent(old) + (in_bytes ? 3 : 0);
        model_append(type, old, lengths[i], addresses[i]);
    }
    if (equal && in_bytes)
        MPI_Type_create_hindexed_block(count, length, addresses, old->handle, &type->handle);
    else if (equal)
        MPI_Type_create_indexed_block(count, length, places, old->handle, &type->handle);
    else if (in_bytes)
        MPI_Type_create_hindexed(count, lengths, addresses, old->handle, &type->handle);
    else
        MPI_Type_indexed(count, lengths, places, old->handle, &type->handle);
}

/* A subarray or a darray: both pick the elements whose every coordinate is chosen. */
static inline void random_array(random_state *random, model *type, const model *old, long room)
{
    int dimensions = random_between(random, 1, 3), processes = 1, rank = 0, total = 1;
    int sizes[3], subsizes[3], starts[3], distributions[3], arguments[3], grid[3];
    bool distributed = random_next(random) % 2, c_order = random_next(random) % 2, chosen[3][9];
    for (int d = 0; d < dimensions; d++) {
        sizes[d] = random_between(random, 1, (int)greatest(1, least(9, room / total)));
        total *= sizes[d];
        subsizes[d] = random_between(random, 1, sizes[d]);
        starts[d] = random_between(random, 0, sizes[d] - subsizes[d]);

        int kind = random_between(random, 0, 2), extra = random_between(random, 0, 2);
        distributions[d] = (int[]){MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}[kind];
        grid[d] = kind == 0 ? 1 : random_between(random, 1, 3);
        int dealt = (kind == 2 ? 1 : (sizes[d] + grid[d] - 1) / grid[d]) + extra;
        arguments[d] = extra ? dealt : MPI_DISTRIBUTE_DFLT_DARG;
        int coordinate = random_between(random, 0, grid[d] - 1);
        rank = rank * grid[d] + coordinate;
        processes *= grid[d];
        for (int i = 0; i < sizes[d]; i++)
            chosen[d][i] = distributed ? i / dealt % grid[d] == coordinate
                                       : i >= starts[d] && i < starts[d] + subsizes[d];
    }
    for (int element = 0; element < total; element++) {
        bool inside = true;
        for (int i = 0, rest = element; i < dimensions; i++) {
            int d = c_order ? dimensions - 1 - i : i;
            inside &= chosen[d][rest % sizes[d]];
            rest /= sizes[d];
        }
        model_append(type, old, inside, element * model_extent(old));
    }
    model_mark(type, 0, total * model_extent(old));

    int order = c_order ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    if (distributed)
        MPI_Type_create_darray(processes, rank, dimensions, sizes, distributions, arguments, grid, order,
                               old->handle, &type->handle);
    else
        MPI_Type_create_subarray(dimensions, sizes, subsizes, starts, order, old->handle, &type->handle);
}

static inline model random_type(random_state *random, int depth);

static inline void random_struct(random_state *random, model *type, int depth)
{
    int count = random_between(random, 1, 4), lengths[4];
    model parts[4];
    MPI_Datatype handles[4];
    MPI_Aint addresses[4], next = random_between(random, -8, 8);
    for (int i = 0; i < count; i++) {
        parts[i] = random_type(random, random_between(random, 0, depth - 1));
        handles[i] = parts[i].handle;
        lengths[i] = random_count(random, least(5, MODEL_MAX_ENTRIES / 4 / greatest(parts[i].count, 1)));
        addresses[i] = next - parts[i].lower;
        next += lengths[i] * model_extent(&parts[i]) + greatest(0, random_between(random, -8, 8));
        model_append(type, &parts[i], lengths[i], addresses[i]);
    }
    MPI_Type_create_struct(count, lengths, addresses, handles, &type->handle);
    for (int i = 0; i < count; i++)
        model_free(&parts[i]);
}

/* An uncommitted type whose parts have been freed. Its entries may overlap. */
static inline model random_type(random_state *random, int depth)
{
    if (depth == 0)
        return random_named(random);

    model type = {.handle = MPI_DATATYPE_NULL};
    int kind = random_between(random, 0, 9);
    if (kind < 2) {
        random_struct(random, &type, depth);
        model_finish(&type);
        return type;
    }

    model old = random_type(random, depth - 1);
    long room =
        least(MODEL_MAX_ENTRIES / greatest(old.count, 1), 100000 / greatest(labs(model_extent(&old)), 1));
    if (kind < 4) {
        random_vector(random, &type, &old, room);
    } else if (kind < 6) {
        random_indexed(random, &type, &old, room);
    } else if (kind < 7) {
        random_array(random, &type, &old, room);
    } else if (kind < 9) {
        long lower = random_between(random, -9, 9);
        long extents[] = {old.size, model_extent(&old) + 4, -model_extent(&old),
                          random_between(random, 0, 40)};
        long extent = extents[random_between(random, 0, 3)];
        MPI_Type_create_resized(old.handle, lower, extent, &type.handle);
        model_append(&type, &old, 1, 0);
        model_mark(&type, lower, extent);
    } else {
        MPI_Type_dup(old.handle, &type.handle);
        model_append(&type, &old, 1, 0);
    }
    model_free(&old);
    model_finish(&type);
    return type;
}

/* `count` items of a type in random memory, and where each of their packed bytes lies in it. */
typedef struct {
    unsigned char *memory, *base;
    long memory_size, packed_size;
    long *places;
    bool overlaps;
} sample;

static inline sample sample_make(random_state *random, const model *type, int count)
{
    long last = (count - 1) * model_extent(type), low = type->true_lower + least(last, 0);
    sample data = {.memory_size = type->true_upper + greatest(last, 0) - low,
                   .packed_size = count * type->size};
    data.memory = malloc((size_t)data.memory_size + 1);
    data.base = (unsigned char *)((uintptr_t)data.memory - (uintptr_t)low);
    data.places = malloc(sizeof(long) * (size_t)(data.packed_size + 1));

    memset(data.memory, 0, (size_t)data.memory_size);
    long *place = data.places;
    for (int item = 0; item < count; item++)
        for (long i = 0; i < type->count; i++)
            for (int byte = 0; byte < type->entries[i].size; byte++, place++) {
                *place = item * model_extent(type) + type->entries[i].displacement + byte - low;
                data.overlaps |= data.memory[*place];
                data.memory[*place] = 1;
            }
    random_fill(random, data.memory, (size_t)data.memory_size);
    return data;
}

static inline void sample_free(sample *data)
{
    free(data->memory);
    free(data->places);
}
