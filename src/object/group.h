/* Groups: ordered sets of processes. A group never changes once it is sealed, so threads share it freely.
 * Every operation takes time linear in the sizes of the groups. */
#pragma once

#include <mpi.h>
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

static inline dn_group *dn_group_retain(dn_group *group)
{
    dn_object_retain(&group->object);
    return group;
}

void dn_group_release(dn_group *group);
void dn_group_free(dn_group *group);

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
