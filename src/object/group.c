#include "object/group.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/handle.h"
#include "base/hash.h"
#include "base/memory.h"
#include "object/errhandler.h"
#include "object/session.h"

dn_group dn_group_empty = {.rank = MPI_UNDEFINED};

DN_CONSTRUCTOR static void register_empty_group(void)
{
    dn_handle_predefine(&dn_group_empty.object, DN_KIND_GROUP, (uintptr_t)MPI_GROUP_EMPTY);
}

dn_group *dn_group_new(int size, dn_session *session)
{
    dn_group *group = dn_allocate(sizeof *group + (size_t)size * sizeof *group->peers);
    dn_object_init(&group->object);
    group->size = size;
    group->rank = MPI_UNDEFINED;
    group->session = session;
    return group;
}

dn_group *dn_group_seal(dn_group *group)
{
    if (group->size == 0) {
        free(group);
        return &dn_group_empty;
    }
    if (group->session)
        dn_scope_retain(&group->session->scope);
    for (int rank = 0; rank < group->size; rank++) {
        dn_peer_retain(group->peers[rank]);
        if (group->peers[rank] == dn_this_peer)
            group->rank = rank;
    }
    return group;
}

void dn_group_release(dn_group *group)
{
    if (group == &dn_group_empty || !dn_object_release(&group->object))
        return;
    for (int rank = 0; rank < group->size; rank++)
        dn_peer_release(group->peers[rank]);
    if (group->session)
        dn_scope_release(&group->session->scope);
    free(group);
}

void dn_group_free(dn_group *group)
{
    dn_handle_retire(&group->object);
    dn_group_release(group);
}

/* An error in a call on a group is raised on the session that it derives from. */
static int blame(const dn_group *group, int code)
{
    if (code != MPI_SUCCESS && group->session)
        dn_error_blame(&group->session->scope);
    return code;
}

/* Finds members by their peer: an open-addressed table, at most half full, of ranks plus one. */
typedef struct {
    const dn_group *group;
    size_t mask;
    int *slots;
} rank_index;

static int *slot_of(const rank_index *index, const dn_peer *peer)
{
    for (size_t place = dn_hash((uintptr_t)peer);; place++) {
        int *slot = &index->slots[place & index->mask];
        if (*slot == 0 || index->group->peers[*slot - 1] == peer)
            return slot;
    }
}

static rank_index index_of(const dn_group *group)
{
    size_t size = 2;
    while (size < 2 * (size_t)group->size)
        size *= 2;
    rank_index index = {group, size - 1, dn_new(int, size)};
    for (int rank = 0; rank < group->size; rank++)
        *slot_of(&index, group->peers[rank]) = rank + 1;
    return index;
}

static int rank_in(const rank_index *index, const dn_peer *peer)
{
    int slot = *slot_of(index, peer);
    return slot == 0 ? MPI_UNDEFINED : slot - 1;
}

int dn_group_overlap(const dn_group *first, const dn_group *second)
{
    rank_index index = index_of(second);
    int shared = 0;
    for (int rank = 0; rank < first->size; rank++)
        shared += rank_in(&index, first->peers[rank]) != MPI_UNDEFINED;
    free(index.slots);
    return shared;
}

int dn_group_compare(const dn_group *first, const dn_group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;
    if (memcmp(first->peers, second->peers, (size_t)first->size * sizeof *first->peers) == 0)
        return MPI_IDENT;
    return dn_group_overlap(first, second) == first->size ? MPI_SIMILAR : MPI_UNEQUAL;
}

static int check_rank(const dn_group *group, int rank)
{
    if (rank < 0 || rank >= group->size)
        return blame(group,
                     dn_error(MPI_ERR_RANK, "there is no rank %d in a group of %d", rank, group->size));
    return MPI_SUCCESS;
}

int dn_group_translate(const dn_group *from, int count, const int *ranks, const dn_group *to, int *results)
{
    for (int i = 0; i < count; i++)
        if (ranks[i] != MPI_PROC_NULL)
            dn_try(check_rank(from, ranks[i]));

    rank_index index = index_of(to);
    for (int i = 0; i < count; i++)
        results[i] = ranks[i] == MPI_PROC_NULL ? MPI_PROC_NULL : rank_in(&index, from->peers[ranks[i]]);
    free(index.slots);
    return MPI_SUCCESS;
}

/* `prefix`, and then the members of `source` that are in `filter`, or those that are not. */
static dn_group *sift(const dn_group *prefix, const dn_group *source, const dn_group *filter, bool wanted)
{
    dn_group *group =
        dn_group_new(prefix->size + source->size, prefix->size ? prefix->session : source->session);
    memcpy(group->peers, prefix->peers, (size_t)prefix->size * sizeof *group->peers);
    group->size = prefix->size;

    rank_index index = index_of(filter);
    for (int rank = 0; rank < source->size; rank++)
        if ((rank_in(&index, source->peers[rank]) != MPI_UNDEFINED) == wanted)
            group->peers[group->size++] = source->peers[rank];
    free(index.slots);
    return dn_group_seal(group);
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

/* The ranks that the user has listed so far. No rank is listed twice, so they fit the group's size. */
typedef struct {
    const dn_group *group;
    bool *listed;
    int *order, count;
} selection;

static int select_rank(selection *chosen, int rank)
{
    dn_try(check_rank(chosen->group, rank));
    if (chosen->listed[rank])
        return blame(chosen->group, dn_error(MPI_ERR_RANK, "rank %d is listed twice", rank));
    chosen->listed[rank] = true;
    chosen->order[chosen->count++] = rank;
    return MPI_SUCCESS;
}

static int select_range(selection *chosen, int first, int last, int stride)
{
    if (stride == 0 || (stride > 0 && first > last) || (stride < 0 && first < last))
        return blame(chosen->group, dn_error(MPI_ERR_ARG, "a stride of %d does not lead from %d to %d",
                                             stride, first, last));
    for (int64_t rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride)
        dn_try(select_rank(chosen, (int)rank));
    return MPI_SUCCESS;
}

static dn_group *selected_group(const selection *chosen, bool include)
{
    const dn_group *from = chosen->group;
    dn_group *group = dn_group_new(include ? chosen->count : from->size - chosen->count, from->session);
    if (include)
        for (int i = 0; i < chosen->count; i++)
            group->peers[i] = from->peers[chosen->order[i]];
    else
        for (int rank = 0, kept = 0; rank < from->size; rank++)
            if (!chosen->listed[rank])
                group->peers[kept++] = from->peers[rank];
    return dn_group_seal(group);
}

int dn_group_select(const dn_group *group, int count, const int *ranks, int (*ranges)[3], dn_selection how,
                    dn_group **result)
{
    selection chosen = {
        .group = group, .listed = dn_new(bool, group->size), .order = dn_new(int, group->size)};
    int code = MPI_SUCCESS;
    for (int i = 0; i < count && code == MPI_SUCCESS; i++)
        code = ranks ? select_rank(&chosen, ranks[i])
                     : select_range(&chosen, ranges[i][0], ranges[i][1], ranges[i][2]);
    if (code == MPI_SUCCESS)
        *result = selected_group(&chosen, how == DN_INCLUDE);
    free(chosen.listed);
    free(chosen.order);
    return code;
}
