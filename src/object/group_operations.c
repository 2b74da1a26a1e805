/* object/group_operations.c: comparing groups, and making them from others. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "object/errhandler.h"
#include "object/group.h"
#include "object/session.h"

/* An error in a call on a group is raised on the session that it derives from. */
static int blame(const dn_group *group, int code)
{
    if (code != MPI_SUCCESS && group->session)
        dn_error_blame(&group->session->scope);
    return code;
}

static int check_rank(const dn_group *group, int rank)
{
    if (rank < 0 || rank >= group->size)
        return blame(group,
                     dn_error(MPI_ERR_RANK, "there is no rank %d in a group of %d", rank, group->size));
    return MPI_SUCCESS;
}

/* ---- Comparing ---- */

static bool has_member(const dn_group *group, const dn_group *other, int rank_in_other)
{
    return dn_group_rank_of(group, dn_group_name(other, rank_in_other)) != MPI_UNDEFINED;
}

/* A test in constant time, which may say false for a table that does contain `part`. A strided group that has
 * the first two and the last of evenly spaced processes has all those between. */
static bool plainly_contains(const dn_group *whole, const dn_group *part)
{
    if (whole == part || part->size == 0)
        return true;
    return !whole->names.table && !part->names.table && has_member(whole, part, 0) &&
           has_member(whole, part, part->size > 1) && has_member(whole, part, part->size - 1);
}

int dn_group_overlap(const dn_group *first, const dn_group *second)
{
    const dn_group *smaller = first->size <= second->size ? first : second;
    const dn_group *larger = smaller == first ? second : first;
    if (plainly_contains(larger, smaller))
        return smaller->size;
    int shared = 0;
    for (int rank = 0; rank < smaller->size; rank++)
        shared += has_member(larger, smaller, rank);
    return shared;
}

static bool have_same_order(const dn_group *first, const dn_group *second)
{
    const dn_names *a = &first->names, *b = &second->names;
    if (!a->table || !b->table)
        return a->table == b->table && a->first == b->first && a->stride == b->stride;
    return first == second || memcmp(a->table, b->table, (size_t)first->size * sizeof *a->table) == 0;
}

int dn_group_compare(const dn_group *first, const dn_group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;
    if (have_same_order(first, second))
        return MPI_IDENT;
    return dn_group_overlap(first, second) == first->size ? MPI_SIMILAR : MPI_UNEQUAL;
}

int dn_group_translate(const dn_group *from, int count, const int *ranks, const dn_group *to, int *results)
{
    for (int i = 0; i < count; i++)
        if (ranks[i] != MPI_PROC_NULL)
            dn_try(check_rank(from, ranks[i]));
    for (int i = 0; i < count; i++)
        results[i] =
            ranks[i] == MPI_PROC_NULL ? MPI_PROC_NULL : dn_group_rank_of(to, dn_group_name(from, ranks[i]));
    return MPI_SUCCESS;
}

/* ---- Set operations ---- */

static void add_all(dn_group_builder *builder, const dn_group *group)
{
    dn_group_add_range(builder, group, (dn_rank_range){0, 1, group->size});
}

/* `prefix`, and then the members of `source` that are in `filter`, or those that are not. */
static dn_group *sift(const dn_group *prefix, const dn_group *source, const dn_group *filter, bool wanted)
{
    dn_group_builder builder = {.capacity = prefix->size + source->size};
    add_all(&builder, prefix);
    if (!plainly_contains(filter, source)) {
        for (int rank = 0; rank < source->size; rank++)
            if (has_member(filter, source, rank) == wanted)
                dn_group_add(&builder, dn_group_name(source, rank));
    } else if (wanted) {
        add_all(&builder, source);
    }
    return dn_group_finish(&builder, prefix->size ? prefix->session : source->session);
}

dn_group *dn_group_union(const dn_group *first, const dn_group *second)
{
    return sift(first, second, first, false);
}

dn_group *dn_group_intersection(const dn_group *first, const dn_group *second)
{
    return sift(&dn_group_empty, first, second, true);
}

dn_group *dn_group_difference(const dn_group *first, const dn_group *second)
{
    return sift(&dn_group_empty, first, second, false);
}

/* ---- Selecting ranks ---- */

static int read_range(const dn_group *group, const int given[3], dn_rank_range *range)
{
    int first = given[0], last = given[1], stride = given[2];
    if (stride == 0 || (stride > 0 && first > last) || (stride < 0 && first < last))
        return blame(
            group, dn_error(MPI_ERR_ARG, "a stride of %d does not lead from %d to %d", stride, first, last));
    int64_t steps = ((int64_t)last - first) / stride;
    dn_try(check_rank(group, first));
    dn_try(check_rank(group, (int)(first + steps * stride)));
    *range = (dn_rank_range){first, stride, (int)steps + 1};
    return MPI_SUCCESS;
}

static int compare_ranks(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

static int select_ranks(const dn_group *group, int count, const int *ranks, dn_selection how,
                        dn_group **result)
{
    for (int i = 0; i < count; i++)
        dn_try(check_rank(group, ranks[i]));
    int *sorted = dn_new(int, count + 1);
    bool rises = true;
    for (int i = 0; i < count; i++) {
        sorted[i] = ranks[i];
        rises &= i == 0 || ranks[i - 1] < ranks[i];
    }
    if (!rises)
        qsort(sorted, (size_t)count, sizeof *sorted, compare_ranks);
    sorted[count] = group->size;

    int code = MPI_SUCCESS;
    for (int i = 0; i < count && code == MPI_SUCCESS; i++)
        if (sorted[i] == sorted[i + 1])
            code = blame(group, dn_error(MPI_ERR_RANK, "rank %d is listed twice", sorted[i]));
    if (code == MPI_SUCCESS) {
        dn_group_builder builder = {.capacity = how == DN_INCLUDE ? count : group->size - count};
        if (how == DN_INCLUDE)
            for (int i = 0; i < count; i++)
                dn_group_add(&builder, dn_group_name(group, ranks[i]));
        else
            for (int i = 0, next = 0; i <= count; next = sorted[i++] + 1)
                dn_group_add_range(&builder, group, (dn_rank_range){next, 1, sorted[i] - next});
        *result = dn_group_finish(&builder, group->session);
    }
    free(sorted);
    return code;
}

int dn_group_select(const dn_group *group, int count, const int *ranks, int (*ranges)[3], dn_selection how,
                    dn_group **result)
{
    if (!ranges)
        return select_ranks(group, count, ranks, how, result);
    dn_rank_range range = {0};
    if (count == 1 && how == DN_INCLUDE) {
        dn_try(read_range(group, ranges[0], &range));
        *result = dn_group_of_range(group, range);
        return MPI_SUCCESS;
    }

    /* A list that is longer than the group has a rank twice, so there is no need to read on. */
    int *listed = NULL, length = 0, code = MPI_SUCCESS;
    for (int i = 0; i < count && length <= group->size; i++) {
        if ((code = read_range(group, ranges[i], &range)) != MPI_SUCCESS)
            break;
        listed = dn_reallocate(listed, (size_t)(length + range.count) * sizeof *listed);
        for (int step = 0; step < range.count; step++)
            listed[length++] = range.first + step * range.stride;
    }
    if (code == MPI_SUCCESS)
        code = select_ranks(group, length, listed, how, result);
    free(listed);
    return code;
}
