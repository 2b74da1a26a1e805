/* datatype/elements.c: counts elements by dividing down a type's blocks. */
#include "datatype/elements.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/status.h"

#include <inttypes.h>

/* Two measures of the same stretch of packed data. */
typedef struct {
    dn_count bytes, elements;
} amount;

/* Adds to `total` as many of `limit` whole items as `*left` covers, and says how many that was. */
static dn_count take_items(const dn_type *type, dn_count limit, bool in_bytes, dn_count *left, amount *total)
{
    dn_count each = in_bytes ? type->size : type->elements;
    dn_count items = each > 0 && *left / each < limit ? *left / each : limit;
    *left -= items * each;
    total->bytes += items * type->size;
    total->elements += items * type->elements;
    return items;
}

/* Measures the first `*left` bytes or elements. What stays in `*left` is part of an element. */
static amount measure_prefix(const dn_type *type, bool in_bytes, dn_count *left)
{
    amount total = {0, 0};
    take_items(type, INT64_MAX, in_bytes, left, &total);
    while (*left > 0 && type->blocks.count > 0) {
        const dn_blocks *blocks = &type->blocks;
        if (!blocks->types) {
            type = blocks->type;
            take_items(type, INT64_MAX, in_bytes, left, &total);
            continue;
        }
        for (dn_count i = 0;; i++) {
            dn_block block = dn_block_at(blocks, i);
            type = block.type;
            if (take_items(type, block.length, in_bytes, left, &total) < block.length)
                break;
        }
    }
    return total;
}

dn_count dn_type_count_in(const dn_type *type, dn_count bytes)
{
    if (type->size == 0)
        return bytes == 0 ? 0 : MPI_UNDEFINED;
    return bytes % type->size == 0 ? bytes / type->size : MPI_UNDEFINED;
}

dn_count dn_type_elements_in(const dn_type *type, dn_count bytes)
{
    if (type->size == 0)
        return dn_type_count_in(type, bytes);
    amount total = measure_prefix(type, true, &bytes);
    return bytes == 0 ? total.elements : MPI_UNDEFINED;
}

/* The packed size of the first `elements` of any count of a type. */
static int bytes_of(const dn_type *type, dn_count elements, dn_count *bytes)
{
    *bytes = 0;
    if (type->size == 0)
        return MPI_SUCCESS;
    if (elements < 0 || elements / type->elements >= INT64_MAX / type->size)
        return dn_error(MPI_ERR_COUNT, "a count of %" PRId64 " elements is out of range", elements);
    *bytes = measure_prefix(type, false, &elements).bytes;
    return MPI_SUCCESS;
}

int dn_status_set_elements(MPI_Status *status, const dn_type *type, dn_count elements)
{
    dn_count bytes;
    dn_try(bytes_of(type, elements, &bytes));
    dn_status_set_bytes(status, bytes);
    return MPI_SUCCESS;
}

/* A struct or a pair that a walk is inside. */
struct dn_element_level {
    const dn_blocks *blocks;
    dn_count items_left, next_block;
};

static bool is_uniform(const dn_type *type)
{
    return type->basic && type->basic->family != DN_FAMILY_PAIR;
}

static void enter(dn_elements *walk, const dn_type *type, dn_count count)
{
    if (count == 0 || type->size == 0)
        return;
    for (; !is_uniform(type) && !type->blocks.types; type = type->blocks.type)
        count *= type->size / type->blocks.type->size;
    if (is_uniform(type)) {
        walk->element = type->basic;
        walk->count = count * type->elements;
    } else {
        walk->levels[walk->open_levels++] = (struct dn_element_level){&type->blocks, count, 0};
    }
}

dn_elements dn_elements_start(const dn_type *type, dn_count count)
{
    dn_elements walk = {.levels = is_uniform(type) ? NULL : dn_new(struct dn_element_level, type->depth + 1)};
    enter(&walk, type, count);
    return walk;
}

void dn_elements_end(dn_elements *walk)
{
    free(walk->levels);
}

bool dn_elements_next(dn_elements *walk)
{
    while (walk->count == 0 && walk->open_levels > 0) {
        struct dn_element_level *top = &walk->levels[walk->open_levels - 1];
        dn_block block = dn_block_at(top->blocks, top->next_block++);
        if (top->next_block == top->blocks->count) {
            top->next_block = 0;
            walk->open_levels -= --top->items_left == 0;
        }
        enter(walk, block.type, block.length);
    }
    return walk->count > 0;
}
