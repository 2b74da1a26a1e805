/* object/group.c: how a group is stored, made and searched. */
#include "object/group.h"

#include "base/handle.h"
#include "base/map.h"
#include "base/memory.h"
#include "object/session.h"

dn_group dn_group_empty = {.rank = MPI_UNDEFINED, .names.stride = 1};

DN_CONSTRUCTOR static void register_empty_group(void)
{
    dn_handle_predefine(&dn_group_empty.object, DN_KIND_GROUP, (uintptr_t)MPI_GROUP_EMPTY);
}

/* ---- Searching ---- */

struct dn_group_index {
    dn_map map;
    dn_map_entry entries[]; /* by rank */
};

static void free_index(struct dn_group_index *index)
{
    if (index)
        dn_map_clear(&index->map);
    free(index);
}

/* Threads may race to make it, and the first to finish wins. */
static DN_COLD struct dn_group_index *make_index(dn_group *group)
{
    struct dn_group_index *first = NULL;
    struct dn_group_index *index = dn_allocate(sizeof *index + (size_t)group->size * sizeof *index->entries);
    index->map = (dn_map){0};
    for (int rank = 0; rank < group->size; rank++)
        dn_map_add(&index->map, &index->entries[rank], group->names.table[rank]);
    if (atomic_compare_exchange_strong(&group->index, &first, index))
        return index;
    free_index(index);
    return first;
}

static int look_through_table(const dn_group *group, dn_name name)
{
    for (int rank = 0; rank < group->size; rank++)
        if (group->names.table[rank] == name)
            return rank;
    return MPI_UNDEFINED;
}

/* A table of up to this many names fills two cache lines, while its index would fill over twenty. */
enum { SHORT_TABLE = 16 };

int dn_group_rank_of(const dn_group *group, dn_name name)
{
    const dn_names *names = &group->names;
    if (!names->table) {
        int distance = dn_name_rank(name) - dn_name_rank(names->first), rank = distance / names->stride;
        bool is_member = rank >= 0 && rank < group->size && dn_group_name(group, rank) == name;
        return is_member ? rank : MPI_UNDEFINED;
    }
    if (group->size <= SHORT_TABLE)
        return look_through_table(group, name);
    struct dn_group_index *index = group->index;
    if (!index)
        index = make_index((dn_group *)group);
    const dn_map_entry *entry = dn_map_find(&index->map, name);
    return entry ? (int)(entry - index->entries) : MPI_UNDEFINED;
}

DN_NOINLINE dn_peer *dn_group_fill_slot(const dn_group *group, int rank)
{
    dn_peer *peer = dn_peer_find(dn_group_name(group, rank));
    if (group->names.table) /* a job fills its own slots */
        atomic_store_explicit(&group->peers.first[rank], peer, memory_order_release);
    return peer;
}

/* ---- Collecting members ---- */

/* Whether the builder's names stay strided with one more. The second name sets the stride. */
static bool continues_stride(dn_group_builder *builder, dn_name name)
{
    dn_names *names = &builder->names;
    if (builder->size == 0)
        *names = (dn_names){.first = name, .stride = 1};
    if (dn_name_job(name) != dn_name_job(names->first))
        return false;
    int distance = dn_name_rank(name) - dn_name_rank(names->first);
    if (builder->size == 1 && distance != 0)
        names->stride = distance;
    return distance == builder->size * names->stride;
}

static DN_NOINLINE void add_to_table(dn_group_builder *builder, dn_name name)
{
    dn_names *names = &builder->names;
    if (!names->table) {
        names->table = dn_allocate((size_t)builder->capacity * sizeof *names->table);
        for (int rank = 0; rank < builder->size; rank++)
            names->table[rank] = names->first + (dn_name)(rank * names->stride);
    }
    names->table[builder->size++] = name;
}

void dn_group_add(dn_group_builder *builder, dn_name name)
{
    if (!builder->names.table && continues_stride(builder, name))
        builder->size++;
    else
        add_to_table(builder, name);
}

void dn_group_add_range(dn_group_builder *builder, const dn_group *from, dn_rank_range range)
{
    for (int i = 0; i < range.count; i++) {
        /* If two neighbours of an evenly spaced range keep to the stride, so does the rest. */
        if (i == 2 && !from->names.table && !builder->names.table) {
            builder->size += range.count - i;
            return;
        }
        dn_group_add(builder, dn_group_name(from, range.first + i * range.stride));
    }
}

/* ---- The record ---- */

static DN_NOINLINE void hold_other_job(dn_group *group, dn_name name)
{
    for (int i = group->other_job_count - 1; i >= 0; i--)
        if (dn_name_job(group->other_jobs[i]->name) == dn_name_job(name))
            return;
    size_t count = (size_t)++group->other_job_count;
    group->other_jobs = dn_reallocate(group->other_jobs, count * sizeof *group->other_jobs);
    group->other_jobs[count - 1] = dn_peer_acquire(name);
}

static void hold_job_of(dn_group *group, dn_name name)
{
    if (!dn_name_is_in_this_job(name))
        hold_other_job(group, name);
}

static void finish_strided(dn_group *group)
{
    const dn_names *names = &group->names;
    hold_job_of(group, names->first);
    dn_job *job = group->other_jobs ? group->other_jobs[0]->job : dn_this_job;
    group->peers = (dn_peer_slots){&job->peers[dn_name_rank(names->first)], names->stride};
    group->rank = dn_group_rank_of(group, dn_this_peer->name);
}

static DN_NOINLINE void finish_table(dn_group *group)
{
    dn_name *table = dn_reallocate(group->names.table, (size_t)group->size * sizeof *table);
    group->names.table = table;
    for (int rank = 0; rank < group->size; rank++)
        hold_job_of(group, table[rank]);
    group->peers = (dn_peer_slots){dn_new(dn_peer * _Atomic, group->size), 1};
    group->rank = look_through_table(group, dn_this_peer->name);
}

dn_group *dn_group_finish(dn_group_builder *builder, dn_session *session)
{
    if (builder->size == 0)
        return &dn_group_empty;
    dn_group *group = dn_allocate(sizeof *group);
    *group = (dn_group){.size = builder->size, .session = session, .names = builder->names};
    dn_object_init(&group->object);
    if (session)
        dn_scope_retain(&session->scope);
    if (group->names.table)
        finish_table(group);
    else
        finish_strided(group);
    return group;
}

dn_group *dn_group_of_range(const dn_group *from, dn_rank_range range)
{
    dn_group_builder builder = {.capacity = range.count};
    dn_group_add_range(&builder, from, range);
    return dn_group_finish(&builder, from->session);
}

dn_group *dn_group_of_consecutive(dn_name first, int size, dn_session *session)
{
    return dn_group_finish(&(dn_group_builder){size, size, {.first = first, .stride = 1}}, session);
}

void dn_group_release(dn_group *group)
{
    if (group == &dn_group_empty || !dn_object_release(&group->object))
        return;
    if (group->coll.destroy)
        group->coll.destroy(group->coll.hierarchy);
    if (group->other_jobs) {
        for (int i = 0; i < group->other_job_count; i++)
            dn_peer_release(group->other_jobs[i]);
        free(group->other_jobs);
    }
    if (group->session)
        dn_scope_release(&group->session->scope);
    if (group->names.table) {
        free(group->names.table);
        free(group->peers.first);
        free_index(group->index);
    }
    free(group);
}

void dn_group_free(dn_group *group)
{
    dn_handle_retire(&group->object);
    dn_group_release(group);
}
