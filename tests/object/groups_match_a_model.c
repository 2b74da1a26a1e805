/* ranks: 1 7 24 */
/* fabric: none */
/* Random groups and set operations, against plain lists of world ranks. */
#include "check.h"

enum { MOST = 64 };

typedef struct {
    int size, ranks[MOST];
} model;

static MPI_Group world;
static int rank, size;
static random_state generator = {1};

static int position(const model *list, int wanted)
{
    for (int i = 0; i < list->size; i++)
        if (list->ranks[i] == wanted)
            return i;
    return MPI_UNDEFINED;
}

static void check_and_free(MPI_Group group, const model *expected)
{
    int actual;
    MPI_Group_size(group, &actual);
    CHECK_EQUAL(actual, expected->size);
    CHECK_EQUAL(group == MPI_GROUP_EMPTY, expected->size == 0);
    MPI_Group_rank(group, &actual);
    CHECK_EQUAL(actual, position(expected, rank));
    for (int i = 0; i < size; i++) {
        MPI_Group_translate_ranks(world, 1, &i, group, &actual);
        CHECK_EQUAL(actual, position(expected, i));
    }
    MPI_Group_free(&group);
    CHECK(group == MPI_GROUP_NULL);
}

/* Evenly spaced ranks are stored in a form of their own, so half of the lists start with such. */
static model random_model(void)
{
    model list = {0};
    if (random_between(&generator, 0, 1)) {
        int stride = random_between(&generator, 1, 3) * (random_between(&generator, 0, 1) ? 1 : -1);
        int next = random_between(&generator, 0, size - 1), count = random_between(&generator, 1, size);
        for (; next >= 0 && next < size && list.size < count; next += stride)
            list.ranks[list.size++] = next;
        if (random_between(&generator, 0, 3))
            return list;
    }
    for (int tries = random_between(&generator, 0, 2 * size); tries > 0; tries--) {
        int candidate = random_between(&generator, 0, size - 1);
        if (position(&list, candidate) == MPI_UNDEFINED)
            list.ranks[list.size++] = candidate;
    }
    return list;
}

static model append_if(model list, const model *source, const model *filter, bool inside)
{
    for (int i = 0; i < source->size; i++)
        if ((position(filter, source->ranks[i]) != MPI_UNDEFINED) == inside)
            list.ranks[list.size++] = source->ranks[i];
    return list;
}

static void set_operations(const model *everyone)
{
    model a = random_model(), b = random_model(), none = {0};
    MPI_Group first, second, result;
    MPI_Group_incl(world, a.size, a.ranks, &first);
    MPI_Group_incl(world, b.size, b.ranks, &second);

    model expected = append_if(a, &b, &a, false);
    MPI_Group_union(first, second, &result);
    check_and_free(result, &expected);
    expected = append_if(none, &a, &b, false);
    MPI_Group_difference(first, second, &result);
    check_and_free(result, &expected);
    expected = append_if(none, everyone, &a, false);
    MPI_Group_excl(world, a.size, a.ranks, &result);
    check_and_free(result, &expected);
    expected = append_if(none, &a, &b, true);
    MPI_Group_intersection(first, second, &result);
    check_and_free(result, &expected);

    int comparison;
    bool same_members = a.size == b.size && expected.size == a.size;
    MPI_Group_compare(first, second, &comparison);
    CHECK_EQUAL(comparison, !same_members ? MPI_UNEQUAL : memcmp(&a, &b, sizeof a) ? MPI_SIMILAR : MPI_IDENT);
    check_and_free(first, &a);
    check_and_free(second, &b);
}

static void ranges(const model *everyone)
{
    int first = random_between(&generator, 0, size - 1), last = random_between(&generator, 0, size - 1);
    int stride = random_between(&generator, 1, 3) * (first <= last ? 1 : -1);
    model expected = {0};
    for (int i = first; stride > 0 ? i <= last : i >= last; i += stride)
        expected.ranks[expected.size++] = i;

    MPI_Group result;
    MPI_Group_range_incl(world, 1, (int[][3]){{first, last, stride}}, &result);
    check_and_free(result, &expected);
    expected = append_if((model){0}, everyone, &expected, false);
    MPI_Group_range_excl(world, 1, (int[][3]){{first, last, stride}}, &result);
    check_and_free(result, &expected);
}

/* Two ranges of a random group: its odd ranks downwards, and then its even ones. */
static void ranges_of_a_subgroup(void)
{
    model list = random_model(), expected = {0};
    if (list.size < 2)
        return;
    int last_odd = list.size - 1 - list.size % 2;
    for (int i = last_odd; i > 0; i -= 2)
        expected.ranks[expected.size++] = list.ranks[i];
    MPI_Group group, result;
    MPI_Group_incl(world, list.size, list.ranks, &group);
    MPI_Group_range_incl(group, 1, (int[][3]){{last_odd, 0, -2}}, &result);
    check_and_free(result, &expected);

    for (int i = 0; i < list.size; i += 2)
        expected.ranks[expected.size++] = list.ranks[i];
    MPI_Group_range_incl(group, 2, (int[][3]){{last_odd, 0, -2}, {0, list.size - 1, 2}}, &result);
    check_and_free(result, &expected);
    check_and_free(group, &list);
}

static void bad_arguments(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Group result;
    int translated;
    CHECK_ERROR(MPI_Group_incl(world, 1, &size, &result), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Group_excl(world, 2, (int[]){0, 0}, &result), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Group_range_incl(world, 1, (int[][3]){{0, 0, 0}}, &result), MPI_ERR_ARG);
    CHECK_ERROR(MPI_Group_range_incl(world, 1, (int[][3]){{0, INT32_MAX, 1}}, &result), MPI_ERR_RANK);
    CHECK_ERROR(MPI_Group_range_incl(world, 2, (int[][3]){{0, size - 1, 1}, {0, 0, 1}}, &result),
                MPI_ERR_RANK);
    CHECK_ERROR(MPI_Group_translate_ranks(world, 1, &size, world, &translated), MPI_ERR_RANK);
    MPI_Group_translate_ranks(world, 1, (int[]){MPI_PROC_NULL}, world, &translated);
    CHECK_EQUAL(translated, MPI_PROC_NULL);

    MPI_Group_incl(world, 1, &rank, &result);
    MPI_Group stale = result;
    MPI_Group_free(&result);
    CHECK_ERROR(MPI_Group_size(stale, &translated), MPI_ERR_GROUP);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    model everyone = {.size = size};
    for (int i = 0; i < size; i++)
        everyone.ranks[i] = i;

    for (int round = 0; round < 300; round++) {
        set_operations(&everyone);
        ranges(&everyone);
        ranges_of_a_subgroup();
    }
    bad_arguments();
    check_and_free(world, &everyone);
    MPI_Finalize();
}
