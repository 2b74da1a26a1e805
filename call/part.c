/* call/part.c: making, comparing, writing and reading parts. */
#include "part.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A list's indices follow the axes. */
typedef struct {
    dunlin_part part;
    atomic_size_t references;
    dunlin_axis axes[];
} shared_part;

static shared_part *allocate(int dimensions, dunlin_order order, MPI_Count indices)
{
    shared_part *made = dn_allocate(1, sizeof *made + (size_t)dimensions * sizeof(dunlin_axis) +
                                           (size_t)indices * sizeof(MPI_Count));
    made->part = (dunlin_part){.dimensions = dimensions, .order = order, .axes = made->axes};
    made->references = 1;
    return made;
}

const dunlin_part *dunlin_part_share(const dunlin_part *part)
{
    if (part)
        ((shared_part *)part)->references++;
    return part;
}

void dunlin_part_free(const dunlin_part *part)
{
    if (part && --((shared_part *)part)->references == 0)
        free((void *)part);
}

void dn_parts_clear(const dunlin_part **parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dunlin_part_free(parts[i]);
        parts[i] = NULL;
    }
}

static dunlin_failure *check_dimensions(int dimensions, dunlin_order order, const void *lengths)
{
    if (dimensions < 1 || dimensions > DUNLIN_MOST_DIMENSIONS)
        return dn_failure(DUNLIN_MISUSE, "an array has 1 to %d dimensions, not %d", DUNLIN_MOST_DIMENSIONS,
                          dimensions);
    if (order != DUNLIN_ROW_MAJOR && order != DUNLIN_COLUMN_MAJOR)
        return dn_failure(DUNLIN_MISUSE, "the order is neither DUNLIN_ROW_MAJOR nor DUNLIN_COLUMN_MAJOR");
    return lengths ? NULL : dn_failure(DUNLIN_MISUSE, "the array's axes are a null pointer");
}

/* An axis of length 0 counts as 1, so that no product of some of the lengths overflows either. */
static dunlin_failure *check_shape(const dunlin_part *part)
{
    uint64_t room = DN_MOST_BYTES;
    for (int d = 0; d < part->dimensions; d++) {
        MPI_Count total = part->axes[d].total;
        if (total < 0)
            return dn_failure(DUNLIN_WRONG_LENGTH, "axis %d cannot have the length %lld", d,
                              (long long)total);
        room /= total > 0 ? (uint64_t)total : 1;
    }
    return room > 0 ? NULL : dn_failure(DUNLIN_WRONG_LENGTH, "an array has at most 2^52 elements");
}

/* Works out the count, and makes a range of blocks that form one. False if the axis leaves the array. */
static bool settle_axis(dunlin_axis *axis)
{
    MPI_Count room = axis->first < axis->total ? axis->total - axis->first : 0;
    if (axis->block > 0)
        room = room / axis->stride * axis->block + dn_least(room % axis->stride, axis->block);
    if (axis->count == DUNLIN_TO_THE_END)
        axis->count = room;
    if (axis->count <= axis->block || axis->block == axis->stride || axis->block == 0)
        axis->block = axis->stride = 0;
    axis->first = dn_least(axis->first, axis->total);
    return axis->count >= 0 && axis->count <= room;
}

static dunlin_failure *fill_grid(shared_part *made, const dunlin_axis *axes)
{
    memcpy(made->axes, axes, (size_t)made->part.dimensions * sizeof *axes);
    dunlin_failure *failure = check_shape(&made->part);
    if (failure)
        return failure;
    made->part.count = 1;
    for (int d = 0; d < made->part.dimensions; d++) {
        const dunlin_axis *given = &axes[d];
        if ((given->block || given->stride) && (given->block < 1 || given->stride < given->block))
            return dn_failure(DUNLIN_MISUSE, "axis %d cannot have blocks of %lld that start %lld apart", d,
                              (long long)given->block, (long long)given->stride);
        if (given->first < 0 || !settle_axis(&made->axes[d]))
            return dn_failure(DUNLIN_WRONG_LENGTH,
                              "axis %d of length %lld cannot have %lld indices from %lld on", d,
                              (long long)given->total, (long long)given->count, (long long)given->first);
        made->part.count *= made->axes[d].count;
    }
    return NULL;
}

static dunlin_failure *hand_over(shared_part *made, dunlin_failure *failure, const dunlin_part **part)
{
    if (failure)
        free(made);
    else
        *part = &made->part;
    return failure;
}

dunlin_failure *dunlin_part_new(int dimensions, const dunlin_axis *axes, dunlin_order order,
                                const dunlin_part **part)
{
    *part = NULL;
    dunlin_failure *failure = check_dimensions(dimensions, order, axes);
    if (failure)
        return failure;
    shared_part *made = allocate(dimensions, order, 0);
    return hand_over(made, fill_grid(made, axes), part);
}

static dunlin_failure *fill_list(shared_part *made, const MPI_Count *shape, MPI_Count count,
                                 const MPI_Count *indices)
{
    MPI_Count *copy = (MPI_Count *)(made->axes + made->part.dimensions);
    made->part.indices = copy;
    made->part.count = count;
    for (int d = 0; d < made->part.dimensions; d++)
        made->axes[d].total = shape[d];
    dunlin_failure *failure = check_shape(&made->part);
    if (failure)
        return failure;
    MPI_Count total = dn_part_total(&made->part);
    for (MPI_Count i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= total)
            return dn_failure(DUNLIN_WRONG_LENGTH,
                              "item %lld of the list is %lld, but the array has %lld elements", (long long)i,
                              (long long)indices[i], (long long)total);
        copy[i] = indices[i];
    }
    return NULL;
}

dunlin_failure *dunlin_part_new_list(int dimensions, const MPI_Count *shape, dunlin_order order,
                                     MPI_Count count, const MPI_Count *indices, const dunlin_part **part)
{
    *part = NULL;
    dunlin_failure *failure = check_dimensions(dimensions, order, shape);
    if (failure)
        return failure;
    if ((uint64_t)count > DN_MOST_BYTES)
        return dn_failure(DUNLIN_WRONG_LENGTH, "a list cannot have %lld indices", (long long)count);
    if (count > 0 && !indices)
        return dn_failure(DUNLIN_MISUSE, "the list's indices are a null pointer");
    shared_part *made = allocate(dimensions, order, count);
    return hand_over(made, fill_list(made, shape, count, indices), part);
}

const dunlin_part *dn_part_even(const dunlin_part *other, dunlin_order order, int rank, int ranks)
{
    shared_part *made = allocate(other->dimensions, order, 0);
    made->part.count = 1;
    for (int d = 0; d < other->dimensions; d++) {
        made->axes[d] = dunlin_even(other->axes[d].total, d == 0 ? rank : 0, d == 0 ? ranks : 1);
        made->part.count *= made->axes[d].count;
    }
    return &made->part;
}

bool dn_parts_equal(const dunlin_part *left, const dunlin_part *right)
{
    if (left == right || !left || !right)
        return left == right;
    return left->dimensions == right->dimensions && left->order == right->order &&
           left->count == right->count && dn_part_is_list(left) == dn_part_is_list(right) &&
           memcmp(left->axes, right->axes, (size_t)left->dimensions * sizeof *left->axes) == 0 &&
           (!dn_part_is_list(left) ||
            memcmp(left->indices, right->indices, (size_t)left->count * sizeof *left->indices) == 0);
}

bool dn_parts_have_same_shape(const dunlin_part *left, const dunlin_part *right)
{
    bool same = left->dimensions == right->dimensions;
    for (int d = 0; same && d < left->dimensions; d++)
        same = left->axes[d].total == right->axes[d].total;
    return same;
}

MPI_Count dn_part_total(const dunlin_part *part)
{
    MPI_Count total = 1;
    for (int d = 0; d < part->dimensions; d++)
        total *= part->axes[d].total;
    return total;
}

void dn_shape_print(dn_bytes *text, const dunlin_part *part)
{
    for (int d = 0; d < part->dimensions; d++)
        dn_bytes_print(text, "%s%lld", d > 0 ? " x " : "", (long long)part->axes[d].total);
}

void dn_index_print(dn_bytes *text, const dunlin_part *part, MPI_Count index)
{
    MPI_Count below = dn_part_total(part);
    for (int d = 0; d < part->dimensions; d++) {
        below /= part->axes[d].total;
        dn_bytes_print(text, "%s%lld", d > 0 ? ", " : "(", (long long)(index / below));
        index %= below;
    }
    dn_bytes_print(text, ")");
}

void dn_part_write(dn_bytes *bytes, const dunlin_part *part)
{
    dn_bytes_add_number(bytes, (uint64_t)part->dimensions);
    dn_bytes_add_number(bytes, part->order);
    for (int d = 0; d < part->dimensions; d++)
        dn_bytes_add_number(bytes, (uint64_t)part->axes[d].total);
    dn_bytes_add_number(bytes, dn_part_is_list(part));
    if (dn_part_is_list(part)) {
        dn_bytes_add_number(bytes, (uint64_t)part->count);
        return;
    }
    for (const dunlin_axis *axis = part->axes; axis < part->axes + part->dimensions; axis++) {
        dn_bytes_add_number(bytes, (uint64_t)axis->first);
        dn_bytes_add_number(bytes, (uint64_t)axis->count);
        dn_bytes_add_number(bytes, (uint64_t)axis->block);
        dn_bytes_add_number(bytes, (uint64_t)axis->stride);
    }
}

static bool take_count(dn_cursor *bytes, MPI_Count *count)
{
    uint64_t number;
    bool taken = dn_take_number(bytes, DN_MOST_BYTES, &number);
    *count = (MPI_Count)number;
    return taken;
}

static const dunlin_part *read_grid(dn_cursor *bytes, int dimensions, const MPI_Count *shape,
                                    dunlin_order order)
{
    dunlin_axis axes[DUNLIN_MOST_DIMENSIONS];
    for (int d = 0; d < dimensions; d++) {
        axes[d].total = shape[d];
        if (!take_count(bytes, &axes[d].first) || !take_count(bytes, &axes[d].count) ||
            !take_count(bytes, &axes[d].block) || !take_count(bytes, &axes[d].stride))
            return NULL;
    }
    const dunlin_part *part;
    dunlin_failure_free(dunlin_part_new(dimensions, axes, order, &part));
    return part;
}

static const dunlin_part *read_list(dn_cursor *bytes, int dimensions, const MPI_Count *shape,
                                    dunlin_order order)
{
    MPI_Count count;
    const dunlin_part *part = NULL;
    if (take_count(bytes, &count))
        dunlin_failure_free(dunlin_part_new_list(dimensions, shape, order, 0, NULL, &part));
    if (part)
        ((dunlin_part *)part)->count = count;
    return part;
}

const dunlin_part *dn_part_read(dn_cursor *bytes, size_t element_size)
{
    uint64_t dimensions, order = 0, is_list;
    MPI_Count shape[DUNLIN_MOST_DIMENSIONS];
    bool sound = dn_take_number(bytes, DUNLIN_MOST_DIMENSIONS, &dimensions) &&
                 dn_take_number(bytes, DUNLIN_COLUMN_MAJOR, &order);
    for (uint64_t d = 0; sound && d < dimensions; d++)
        sound = take_count(bytes, &shape[d]);
    if (!sound || !dn_take_number(bytes, 1, &is_list))
        return NULL;
    const dunlin_part *part =
        (is_list ? read_list : read_grid)(bytes, (int)dimensions, shape, (dunlin_order)order);
    if (!part || dn_size_fits((uint64_t)dn_part_total(part), element_size))
        return part;
    dunlin_part_free(part);
    return NULL;
}
