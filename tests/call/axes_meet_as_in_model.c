/* ranks: 1 */
/* labels: call */
/* The common indices of any two axes are those that a test of each index finds, and long periodic axes take
 * no more memory than short ones. */
#include "groups.h"
#include "part.h"

enum { MOST_LENGTH = 400 };

static bool has(const dunlin_axis *axis, MPI_Count index)
{
    for (MPI_Count nth = 0, at = axis->first; nth < axis->count && at <= index; nth++, at++) {
        if (at == index)
            return true;
        if (axis->block && (nth + 1) % axis->block == 0)
            at += axis->stride - axis->block;
    }
    return false;
}

static const dunlin_part *part_of(dunlin_axis axis)
{
    const dunlin_part *part;
    CHECK_OK(dunlin_part_new(1, &axis, DUNLIN_ROW_MAJOR, &part));
    return part;
}

static const dunlin_part *draw(random_state *random, int total)
{
    dunlin_axis axis = {total, random_between(random, 0, total / 4), DUNLIN_TO_THE_END,
                        random_between(random, 0, 4), 0};
    axis.stride = axis.block ? axis.block + random_between(random, 0, 6) : 0;
    const dunlin_part *whole = part_of(axis);
    axis.count = whole->count - random_between(random, 0, (int)whole->count / 2);
    dunlin_part_free(whole);
    return part_of(axis);
}

static int list_runs(const dn_bytes *runs, MPI_Count shift, MPI_Count *places, int count)
{
    for (size_t at = 0; at < runs->size; at += sizeof(dn_run)) {
        const dn_run *run = (const dn_run *)(runs->data + at);
        for (MPI_Count i = 0; i < run->count; i++)
            places[count++] = run->first + shift + i;
    }
    return count;
}

static void compare(const dunlin_axis *own, const dunlin_axis *other)
{
    dn_places found = {0};
    MPI_Count common = dn_axes_intersect(own, other, &found), places[MOST_LENGTH];
    int count = 0, matched = 0;
    for (MPI_Count repeat = 0; repeat < found.repeats; repeat++)
        count = list_runs(&found.pattern, repeat * found.shift, places, count);
    CHECK_EQUAL(common, list_runs(&found.rest, 0, places, count));
    for (MPI_Count index = 0, place = 0; index < own->total; place += has(own, index++)) {
        if (has(own, index) && has(other, index)) {
            CHECK(matched < common);
            CHECK_EQUAL(places[matched++], place);
        }
    }
    CHECK_EQUAL(matched, common);
    dn_places_free(&found);
}

static void meet_long_axes(dunlin_axis own, dunlin_axis other, MPI_Count expected)
{
    const dunlin_part *parts[] = {part_of(own), part_of(other)};
    dn_places found = {0};
    CHECK_EQUAL(dn_axes_intersect(parts[0]->axes, parts[1]->axes, &found), expected);
    CHECK(found.pattern.size + found.rest.size <= 4 * sizeof(dn_run));
    dn_places_free(&found);
    dn_parts_clear(parts, 2);
}

int main(void)
{
    random_state random = {1};
    for (int round = 0; round < 3000; round++) {
        int total = random_between(&random, 0, round % 10 ? MOST_LENGTH / 4 : MOST_LENGTH);
        const dunlin_part *parts[] = {draw(&random, total), draw(&random, total)};
        compare(parts[0]->axes, parts[1]->axes);
        dn_parts_clear(parts, 2);
    }
    const MPI_Count total = (MPI_Count)15 << 44;
    meet_long_axes(dunlin_even(total, 1, 2), dunlin_cyclic(total, 1, 2, 3), total / 6);
    meet_long_axes(dunlin_cyclic(total, 1, 2, 3), dunlin_even(total, 1, 2), total / 6);
    meet_long_axes(dunlin_cyclic(total, 1, 2, 3), dunlin_cyclic(total, 1, 4, 5), total / 15);
    meet_long_axes(dunlin_cyclic(total, 1, 0, 2), dunlin_cyclic(total, 1, 1, 4), 0);
}
