/* Groups: ordered sets of processes. A group's members never change, so threads share it freely.
 *
 * A group holds names, and a member's peer is made only when somebody asks for it. If the members are evenly
 * spaced ranks of one job, the group is *strided*: it stores the first name and the stride, and so is small
 * at any size. Only other groups have tables. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

#include "base/object.h"
#include "transport/transport.h"

typedef struct dn_session dn_session;

/* A list of names. Equal lists have the same form. */
typedef struct {
    dn_name first;
    int stride;
    dn_name *table; /* NULL if it is strided */
} dn_names;

/* Where the peers of a group are noted once they exist: a strided group looks straight into its job's table
 * of peers, and any other has one of its own. */
typedef struct {
    dn_peer *_Atomic *first;
    ptrdiff_t stride;
} dn_peer_slots;

/* NULL before the peer's first use. */
DN_INLINE dn_peer *dn_peer_in_slot(dn_peer_slots slots, int rank)
{
    /* Acquire: another thread may have just made the peer. */
    return atomic_load_explicit(&slots.first[rank * slots.stride], memory_order_acquire);
}

typedef struct dn_group {
    dn_object object;
    int size;
    int rank;            /* of this process, or MPI_UNDEFINED */
    dn_session *session; /* that it derives from; NULL in the world model */
    dn_names names;
    dn_peer_slots peers;

    /* One member from each job but this process's own. Each has a reference, which keeps its job attached. */
    int other_job_count;
    dn_peer **other_jobs;

    /* coll's, zero at first. `destroy` runs when the last reference goes, on any thread. */
    struct {
        struct dn_hierarchy *_Atomic hierarchy;
        void (*destroy)(struct dn_hierarchy *hierarchy);
    } coll;

    struct dn_group_index *_Atomic index; /* from a table's names to their ranks; made at first use */
} dn_group;

extern dn_group dn_group_empty;

/* ---- Members. Each of these takes constant time ---- */

static inline dn_name dn_group_name(const dn_group *group, int rank)
{
    const dn_names *names = &group->names;
    return names->table ? names->table[rank] : names->first + (dn_name)(rank * names->stride);
}

/* MPI_UNDEFINED if the process is not a member. */
int dn_group_rank_of(const dn_group *group, dn_name name);

dn_peer *dn_group_fill_slot(const dn_group *group, int rank);

/* It makes the peer, so ask only for those that this process talks to. */
DN_INLINE dn_peer *dn_group_peer(const dn_group *group, int rank)
{
    dn_peer *peer = dn_peer_in_slot(group->peers, rank);
    return dn_likely(peer) ? peer : dn_group_fill_slot(group, rank);
}

/* ---- Making groups ---- */

/* Collects members in rank order, and allocates nothing while they are strided. Start with
 * `dn_group_builder builder = {.capacity = ...}`. Their jobs must stay attached until dn_group_finish. */
typedef struct {
    int capacity; /* at least the final size */
    int size;
    dn_names names;
} dn_group_builder;

void dn_group_add(dn_group_builder *builder, dn_name name);

/* Evenly spaced ranks of a group. */
typedef struct {
    int first, stride, count;
} dn_rank_range;

/* It takes constant time if the members are strided before and after. */
void dn_group_add_range(dn_group_builder *builder, const dn_group *from, dn_rank_range range);

dn_group *dn_group_finish(dn_group_builder *builder, dn_session *session);

/* Shorthands: a range of another group, and `size` consecutive processes of a job. */
dn_group *dn_group_of_range(const dn_group *from, dn_rank_range range);
dn_group *dn_group_of_consecutive(dn_name first, int size, dn_session *session);

static inline dn_group *dn_group_retain(dn_group *group)
{
    dn_object_retain(&group->object);
    return group;
}

void dn_group_release(dn_group *group);
void dn_group_free(dn_group *group);

/* ---- MPI's operations on groups (group_operations.c) ---- */

/* How many members the two have in common. */
int dn_group_overlap(const dn_group *first, const dn_group *second);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int dn_group_compare(const dn_group *first, const dn_group *second);
int dn_group_translate(const dn_group *from, int count, const int *ranks, const dn_group *to, int *results);

dn_group *dn_group_union(const dn_group *first, const dn_group *second);
dn_group *dn_group_intersection(const dn_group *first, const dn_group *second);
dn_group *dn_group_difference(const dn_group *first, const dn_group *second);

typedef enum { DN_INCLUDE, DN_EXCLUDE } dn_selection;

/* MPI_Group_incl and its relatives. They list `count` of either `ranks` or `ranges`; the other is NULL. */
int dn_group_select(const dn_group *group, int count, const int *ranks, int (*ranges)[3], dn_selection how,
                    dn_group **result);
