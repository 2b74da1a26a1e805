/* call/cover.c: checking that the senders' parts fit together, at a cost that grows only with their number.
 *
 * A set of elements (i, j, ...) is the polynomial that sums x^i y^j ... over them. The parts hold each
 * element once if their polynomials add up to that of the array, and those are compared at one point, modulo
 * a prime of 61 bits. For a grid that takes a product of geometric sums. Pairs of parts are compared only to
 * name a fault, or if there are lists too. */
#include "cover.h"

#define PRIME (((uint64_t)1 << 61) - 1)

static uint64_t add(uint64_t left, uint64_t right)
{
    return left + right >= PRIME ? left + right - PRIME : left + right;
}

static uint64_t multiply(uint64_t left, uint64_t right)
{
    __uint128_t product = (__uint128_t)left * right;
    return add((uint64_t)product & PRIME, (uint64_t)(product >> 61));
}

/* 1 + x + ... + x^(n - 1), and x^n. */
typedef struct {
    uint64_t sum, power;
} series;

static series join(series left, series right)
{
    return (series){add(left.sum, multiply(left.power, right.sum)), multiply(left.power, right.power)};
}

static series geometric(uint64_t x, MPI_Count n)
{
    series whole = {0, 1};
    for (series step = {1, x}; n > 0; n /= 2, step = join(step, step))
        if (n % 2)
            whole = join(whole, step);
    return whole;
}

static uint64_t value_of_axis(const dunlin_axis *axis, uint64_t x)
{
    uint64_t start = geometric(x, axis->first).power;
    if (axis->block == 0)
        return multiply(start, geometric(x, axis->count).sum);
    series blocks = geometric(geometric(x, axis->stride).power, axis->count / axis->block);
    uint64_t full = multiply(blocks.sum, geometric(x, axis->block).sum);
    return multiply(start, add(full, multiply(blocks.power, geometric(x, axis->count % axis->block).sum)));
}

/* The point's coordinates only need to be unrelated to each other and to any array. */
static uint64_t value_of_grid(const dunlin_part *grid)
{
    uint64_t value = 1, state = 0;
    for (int d = 0; d < grid->dimensions; d++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        value = multiply(value, value_of_axis(&grid->axes[d], (state ^ state >> 29) % PRIME));
    }
    return value;
}

static bool grids_tile(dn_parts senders)
{
    uint64_t sum = 0;
    for (int sender = 0; sender < senders.count; sender++)
        if (!dn_part_is_list(senders.items[sender]))
            sum = add(sum, value_of_grid(senders.items[sender]));
    const dunlin_part *whole = dn_part_even(senders.items[0], DUNLIN_ROW_MAJOR, 0, 1);
    bool tile = sum == value_of_grid(whole);
    dunlin_part_free(whole);
    return tile;
}

/* The index of an element that both have, or -1. */
static MPI_Count find_common(const dunlin_part *left, const dunlin_part *right)
{
    MPI_Count index = 0;
    for (int d = 0; d < left->dimensions && index >= 0; d++) {
        const dunlin_axis *axis = &left->axes[d];
        dn_places places = {0};
        MPI_Count count = dn_axes_intersect(axis, &right->axes[d], &places);
        const dn_run *run = (const dn_run *)(places.repeats > 0 ? places.pattern : places.rest).data;
        index = count > 0 ? index * axis->total + dn_axis_index(axis, run->first) : -1;
        dn_places_free(&places);
    }
    return index;
}

static dunlin_failure *find_overlap(dn_parts senders)
{
    for (int later = 1; later < senders.count; later++) {
        const dunlin_part *part = senders.items[later];
        for (int sender = 0; sender < later && !dn_part_is_list(part) && part->count > 0; sender++) {
            MPI_Count index =
                dn_part_is_list(senders.items[sender]) ? -1 : find_common(part, senders.items[sender]);
            if (index >= 0)
                return dn_overlap_describe(part, index, sender, later);
        }
    }
    return NULL;
}

dunlin_failure *dn_overlap_describe(const dunlin_part *part, MPI_Count index, int sender, int other)
{
    dn_bytes text = {0};
    if (sender == other)
        dn_bytes_print(&text, "sender %d twice holds element ", sender);
    else
        dn_bytes_print(&text, "senders %d and %d both hold element ", sender < other ? sender : other,
                       sender < other ? other : sender);
    dn_index_print(&text, part, index);
    return dn_failure_from_text(DUNLIN_WRONG_LENGTH, &text);
}

dunlin_failure *dn_shape_check(const dunlin_part *part, const char *noun, int rank,
                               const dunlin_part *first_sender)
{
    if (dn_parts_have_same_shape(part, first_sender))
        return NULL;
    dn_bytes text = {0};
    dn_bytes_print(&text, "the array's shape is ");
    dn_shape_print(&text, first_sender);
    dn_bytes_print(&text, " at sender 0, but ");
    dn_shape_print(&text, part);
    dn_bytes_print(&text, " at %s %d", noun, rank);
    return dn_failure_from_text(DUNLIN_WRONG_LENGTH, &text);
}

dunlin_failure *dn_cover_check(dn_parts senders)
{
    dunlin_failure *failure = NULL;
    for (int sender = 1; sender < senders.count; sender++)
        if ((failure = dn_shape_check(senders.items[sender], "sender", sender, senders.items[0])))
            return failure;
    MPI_Count total = dn_part_total(senders.items[0]), held = 0;
    for (int sender = 0; sender < senders.count && held <= total; sender++)
        held += senders.items[sender]->count;
    if ((held == total && grids_tile(senders)) || (failure = find_overlap(senders)) || held >= total)
        return failure;
    return dn_failure(DUNLIN_WRONG_LENGTH, "the senders' parts hold %lld elements of an array of %lld",
                      (long long)held, (long long)total);
}
