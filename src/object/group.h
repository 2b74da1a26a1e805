/* Groups: ordered sets of processes. A group never changes once it is sealed, so threads share it freely.
 * Every operation takes time linear in the sizes of the groups. */
#pragma once

#include <stdbool.h>

#include "base/object.h"
#include "transport/transport.h"

typedef struct dn_session dn_session;

typedef struct dn_group {
    dn_object object;
    int size;
    int rank;            /* of this process, or MPI_UNDEFINED */
    dn_session *session; /* that it derives from; NULL in the world model */
    dn_peer *peers[];
} dn_group;

extern dn_group dn_group_empty;

/* A group is made in three steps: dn_group_new, filling `peers`, and dn_group_seal, which finds this
 * process's rank and takes a reference to each peer. Use the group that dn_group_seal returns. */
dn_group *dn_group_new(int size, dn_session *session);
dn_group *dn_group_seal(dn_group *group);

/* A group for the user, who frees its handle whatever else holds the original. */
dn_group *dn_group_copy(const dn_group *group);

static inline dn_group *dn_group_retain(dn_group *group)
{
    dn_object_retain(&group->object);
    return group;
}

void dn_group_release(dn_group *group);
int dn_group_free(dn_group *group);

/* Writes the rank in `to` of each member of `from`, or MPI_UNDEFINED. Says whether all are in `to`. */
bool dn_group_locate(const dn_group *from, const dn_group *to, int *ranks);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int dn_group_compare(const dn_group *first, const dn_group *second);
int dn_group_translate(const dn_group *from, int count, const int *ranks, const dn_group *to, int *results);

dn_group *dn_group_union(const dn_group *first, const dn_group *second);
dn_group *dn_group_intersection(const dn_group *first, const dn_group *second);
dn_group *dn_group_difference(const dn_group *first, const dn_group *second);

int dn_group_include(const dn_group *group, int count, const int *ranks, dn_group **result);
int dn_group_exclude(const dn_group *group, int count, const int *ranks, dn_group **result);
int dn_group_include_ranges(const dn_group *group, int count, int (*ranges)[3], dn_group **result);
int dn_group_exclude_ranges(const dn_group *group, int count, int (*ranges)[3], dn_group **result);
