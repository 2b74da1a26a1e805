/* object/group.c: how a group is stored, made and searched. */
#include "object/group.h"

#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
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

DN_NOINLINE dn_peer *dn_group_find_peer(const dn_group *group, int rank)
{
    dn_peer *peer = dn_peer_find(dn_group_name(group, rank));
    atomic_store_explicit(&((dn_group *)group)->known_peers[rank], peer, memory_order_release);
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

void dn_group_add(dn_group_builder *builder, dn_name name)
{
    dn_names *names = &builder->names;
    if (!names->table && !continues_stride(builder, name)) {
        names->table = dn_allocate((size_t)builder->capacity * sizeof *names->table);
        for (int rank = 0; rank < builder->size; rank++)
            names->table[rank] = names->first + (dn_name)(rank * names->stride);
    }
    if (names->table)
        names->table[builder->size] = name;
    builder->size++;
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

/* From this size a record gets pages of its own, which take no room until a peer is noted in them. malloc
 * might hand out used memory, and clearing that would touch it all. */
#define LARGE_RECORD (32 * DN_KiB)

static size_t record_size(int members)
{
    return sizeof(dn_group) + (size_t)members * sizeof(dn_peer *);
}

static dn_group *allocate_record(int members)
{
    size_t bytes = record_size(members);
    if (bytes < LARGE_RECORD)
        return memset(dn_allocate(bytes), 0, bytes);
    void *record = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (record == MAP_FAILED)
        dn_fatal("there is no memory for a group of %d processes", members);
    madvise(record, bytes, MADV_NOHUGEPAGE);
    return record;
}

static void free_record(dn_group *group)
{
    if (record_size(group->size) < LARGE_RECORD)
        free(group);
    else
        munmap(group, record_size(group->size));
}

static void hold_job_of(dn_group *group, dn_name name)
{
    if (dn_name_job(name) == dn_name_job(dn_this_peer->name))
        return;
    for (int i = group->other_job_count - 1; i >= 0; i--)
        if (dn_name_job(group->other_jobs[i]->name) == dn_name_job(name))
            return;
    size_t count = (size_t)++group->other_job_count;
    group->other_jobs = dn_reallocate(group->other_jobs, count * sizeof *group->other_jobs);
    group->other_jobs[count - 1] = dn_peer_acquire(name);
}

dn_group *dn_group_finish(dn_group_builder *builder, dn_session *session)
{
    if (builder->size == 0)
        return &dn_group_empty;
    dn_group *group = allocate_record(builder->size);
    dn_object_init(&group->object);
    group->size = builder->size;
    group->session = session;
    if (session)
        dn_scope_retain(&session->scope);

    dn_names *names = &group->names;
    *names = builder->names;
    group->digest = dn_hash_pair(names->first, (uint64_t)names->stride << 32 | (uint64_t)group->size);
    if (!names->table) {
        hold_job_of(group, names->first);
        group->rank = dn_group_rank_of(group, dn_this_peer->name);
        return group;
    }
    if (group->size < builder->capacity)
        names->table = dn_reallocate(names->table, (size_t)group->size * sizeof *names->table);
    for (int rank = 0; rank < group->size; rank++) {
        hold_job_of(group, names->table[rank]);
        group->digest = dn_hash(group->digest ^ names->table[rank]);
    }
    group->rank = look_through_table(group, dn_this_peer->name);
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
    for (int i = 0; i < group->other_job_count; i++)
        dn_peer_release(group->other_jobs[i]);
    if (group->session)
        dn_scope_release(&group->session->scope);
    free(group->other_jobs);
    free(group->names.table);
    free_index(group->index);
    free_record(group);
}

void dn_group_free(dn_group *group)
{
    dn_handle_retire(&group->object);
    dn_group_release(group);
}
