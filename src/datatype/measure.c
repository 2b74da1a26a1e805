/* datatype/measure.c: works out a type's sizes, bounds and ordering, in one pass over its blocks. */
#include "datatype/build.h"

#include "base/error.h"

/* The least and the greatest of some addresses. */
typedef struct {
    dn_count low, high;
} range;

#define NOWHERE ((range){INT64_MAX, INT64_MIN})

static bool is_somewhere(range addresses)
{
    return addresses.low <= addresses.high;
}

typedef struct {
    dn_type *type;
    range data, padded, lower_marks, upper_marks;
    dn_count last_start, last_end; /* of the data in the latest block that has any */
    dn_length_range lengths;
    bool mixed, overflow;
} survey;

DN_INLINE dn_count add(survey *survey, dn_count a, dn_count b)
{
    dn_count sum;
    survey->overflow |= __builtin_add_overflow(a, b, &sum);
    return sum;
}

DN_INLINE dn_count subtract(survey *survey, dn_count a, dn_count b)
{
    dn_count difference;
    survey->overflow |= __builtin_sub_overflow(a, b, &difference);
    return difference;
}

DN_INLINE dn_count multiply(survey *survey, dn_count a, dn_count b)
{
    dn_count product;
    survey->overflow |= __builtin_mul_overflow(a, b, &product);
    return product;
}

/* Widens a range by an interval that stands at each of `origins`. */
DN_INLINE void widen(survey *survey, range *all, range origins, dn_count start, dn_count length)
{
    dn_count low = add(survey, origins.low, start);
    dn_count high = add(survey, add(survey, origins.high, start), length);
    *all = (range){dn_min(all->low, low), dn_max(all->high, high)};
}

/* Neighbouring blocks of one part. Without `lengths`, each has `length`. */
typedef struct {
    const dn_type *part;
    dn_count count, length;
    const dn_count *displacements, *lengths;
    dn_count left_out; /* further blocks like those, which lie between them */
} series;

/* Where the blocks of a series lie, leaving out the empty ones. A block *begins* where its first copy of the
 * part stands, and *ends* where its last copy does. */
typedef struct {
    range origins; /* of all copies */
    dn_count first_begin, last_begin, last_end;
    dn_count least_step,
        least_gap; /* to a block's begin: from the begin, and from the end, of the one before */
} spread;

/* It may wrap round, and then the bounds overflow too. */
static dn_count distance(dn_count from, dn_count to)
{
    return (dn_count)((uint64_t)to - (uint64_t)from);
}

/* A list may have millions of blocks, in any order, so no branch in these two depends on their places. */
DN_INLINE spread spread_of_unequal(survey *survey, series blocks, dn_count unit)
{
    spread all = {NOWHERE, .least_step = INT64_MAX, .least_gap = INT64_MAX};
    dn_count extent = blocks.part->extent;
    for (dn_count i = 0, begin, end; i < blocks.count; i++) {
        if (dn_unlikely(__builtin_mul_overflow(blocks.displacements[i], unit, &begin)))
            survey->overflow = true;
        if (dn_unlikely(blocks.lengths[i] == 0))
            continue;
        if (dn_unlikely(__builtin_mul_overflow(blocks.lengths[i] - 1, extent, &end) ||
                        __builtin_add_overflow(begin, end, &end)))
            survey->overflow = true;
        if (dn_likely(is_somewhere(all.origins))) {
            all.least_step = dn_min(all.least_step, distance(all.last_begin, begin));
            all.least_gap = dn_min(all.least_gap, distance(all.last_end, begin));
        } else {
            all.first_begin = begin;
        }
        dn_count low = extent < 0 ? end : begin, high = extent < 0 ? begin : end;
        all.origins = (range){dn_min(all.origins.low, low), dn_max(all.origins.high, high)};
        all.last_begin = begin;
        all.last_end = end;
    }
    return all;
}

DN_INLINE spread spread_of_equal(survey *survey, series blocks, dn_count unit)
{
    dn_count first = multiply(survey, blocks.displacements[0], unit);
    dn_count last = first, low = first, high = first, least_step = INT64_MAX;
    for (dn_count i = 1, begin; i < blocks.count; i++, last = begin) {
        if (dn_unlikely(__builtin_mul_overflow(blocks.displacements[i], unit, &begin)))
            survey->overflow = true;
        low = dn_min(low, begin);
        high = dn_max(high, begin);
        least_step = dn_min(least_step, distance(last, begin));
    }
    if (blocks.length == 0)
        return (spread){NOWHERE};
    dn_count reach = multiply(survey, blocks.length - 1, blocks.part->extent);
    return (spread){{add(survey, low, dn_min(reach, 0)), add(survey, high, dn_max(reach, 0))},
                    first,
                    last,
                    add(survey, last, reach),
                    least_step,
                    blocks.count > 1 ? distance(reach, least_step) : INT64_MAX};
}

/* Gives the copies of the part in all the blocks, and notes how long those are. */
DN_INLINE dn_count count_copies(survey *survey, series blocks)
{
    if (!blocks.lengths) {
        survey->lengths = (dn_length_range){blocks.length, blocks.length};
        return multiply(survey, blocks.count + blocks.left_out, blocks.length);
    }
    dn_count copies = 0, shortest = INT64_MAX, longest = 0;
    for (dn_count i = 0; i < blocks.count; i++) {
        shortest = dn_min(shortest, blocks.lengths[i]);
        longest = dn_max(longest, blocks.lengths[i]);
        if (dn_unlikely(__builtin_add_overflow(copies, blocks.lengths[i], &copies)))
            survey->overflow = true;
    }
    survey->lengths = (dn_length_range){shortest, longest};
    return copies;
}

DN_INLINE void note_ordering(survey *survey, const dn_type *part, spread blocks)
{
    dn_count start = add(survey, blocks.first_begin, part->true_lower_bound);
    bool repeats = survey->lengths.longest > 1;
    bool descends = blocks.least_step < 0 || start < survey->last_start || (repeats && part->extent < 0);
    bool overlaps = blocks.least_gap < part->true_extent || start < survey->last_end ||
                    (repeats && part->extent < part->true_extent);
    dn_ordering own = descends ? DN_DESCENDING : overlaps ? DN_OVERLAPPING : DN_ASCENDING;
    dn_ordering worst = dn_max(own, part->ordering);
    survey->type->ordering = dn_max(survey->type->ordering, worst);
    survey->last_start = add(survey, blocks.last_begin, part->true_lower_bound);
    survey->last_end = add(survey, blocks.last_end, part->true_lower_bound + part->true_extent);
}

DN_INLINE void survey_series(survey *survey, series blocks)
{
    dn_type *type = survey->type;
    const dn_type *part = blocks.part;
    spread all = blocks.lengths ? spread_of_unequal(survey, blocks, type->blocks.unit)
                                : spread_of_equal(survey, blocks, type->blocks.unit);
    if (!is_somewhere(all.origins))
        return;
    dn_count upper_bound = part->lower_bound + part->extent;
    if (part->fixed_lower)
        widen(survey, &survey->lower_marks, all.origins, part->lower_bound, 0);
    if (part->fixed_upper)
        widen(survey, &survey->upper_marks, all.origins, upper_bound, 0);
    if (part->size == 0)
        return;
    widen(survey, &survey->data, all.origins, part->true_lower_bound, part->true_extent);
    if (type->recipe.counts_padding)
        widen(survey, &survey->padded, all.origins, upper_bound, 0);

    survey->mixed |= type->size > 0 && type->basic != part->basic;
    type->basic = survey->mixed ? NULL : part->basic;
    if (part->alignment > type->alignment)
        type->alignment = part->alignment;

    dn_count copies = count_copies(survey, blocks);
    type->size = add(survey, type->size, multiply(survey, copies, part->size));
    type->elements = add(survey, type->elements, multiply(survey, copies, part->elements));
    type->external_size = add(survey, type->external_size, multiply(survey, copies, part->external_size));
    note_ordering(survey, part, all);
}

DN_INLINE void set_bounds(survey *survey)
{
    dn_type *type = survey->type;
    range data = is_somewhere(survey->data) ? survey->data : (range){0, 0};
    type->true_lower_bound = data.low;
    type->true_extent = subtract(survey, data.high, data.low);
    if (!type->fixed_lower && !type->fixed_upper) {
        type->fixed_lower = is_somewhere(survey->lower_marks);
        type->fixed_upper = is_somewhere(survey->upper_marks);
        type->lower_bound = type->fixed_lower ? survey->lower_marks.low : data.low;
        dn_count end = type->fixed_upper              ? survey->upper_marks.high
                       : is_somewhere(survey->padded) ? survey->padded.high
                                                      : data.high;
        dn_count span = subtract(survey, end, type->lower_bound);
        bool is_padded = !type->fixed_upper && span > 0; /* to an alignment, which is a power of two */
        type->extent = add(survey, span, is_padded ? -span & (type->alignment - 1) : 0);
    }
    add(survey, type->lower_bound, type->extent);
}

/* The series that starts at the block `first`. */
DN_INLINE series series_at(const dn_blocks *blocks, dn_count first, const dn_count vector[3])
{
    if (!blocks->displacements) {
        dn_count count = dn_min(blocks->count, 3);
        return (series){blocks->type, count, blocks->length, vector, .left_out = blocks->count - count};
    }
    if (!blocks->types)
        return (series){blocks->type, blocks->count, blocks->length, blocks->displacements, blocks->lengths};
    dn_count next = first + 1;
    while (next < blocks->count && blocks->types[next] == blocks->types[first])
        next++;
    if (next == first + 1 || !blocks->lengths)
        return (series){blocks->types[first], next - first, dn_block_at(blocks, first).length,
                        blocks->displacements + first};
    return (series){blocks->types[first], next - first, 0, blocks->displacements + first,
                    blocks->lengths + first};
}

int dn_type_measure(dn_type *type)
{
    const dn_blocks *blocks = &type->blocks;
    const dn_count vector[] = {0, 1,
                               blocks->count - 1}; /* the blocks that tell its bounds and its ordering */
    survey survey = {
        type, NOWHERE, NOWHERE, NOWHERE, NOWHERE, .last_start = INT64_MIN, .last_end = INT64_MIN};
    type->alignment = 1;
    for (dn_count first = 0; first < blocks->count;) {
        series next = series_at(blocks, first, vector);
        survey_series(&survey, next);
        first += next.count + next.left_out;
    }
    set_bounds(&survey);
    if (survey.overflow)
        return dn_error(MPI_ERR_VALUE_TOO_LARGE, "the datatype's size or bounds do not fit in 64 bits");
    type->signature = dn_signature_of_blocks(type);
    return dn_layout_compile(type, survey.lengths);
}
