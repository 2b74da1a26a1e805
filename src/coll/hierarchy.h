/* The hierarchy over which a group's collectives run. All communicators of a group share it.
 *
 * A *team* is a few ranks of one node that meet in shared memory (shm/slots.h). Its first member is its
 * leader. A node with at most DN_TEAM_WIDTH ranks is one team. A larger one is split by socket, by NUMA
 * domain and by L3 cache, or else into runs of consecutive ranks, until each part is that small. The leaders
 * of the parts form the team above them, and so on up to the node's top team. Above that, the nodes' leaders
 * exchange messages. */
#pragma once

#include "coll/placement.h"
#include "coll/shm/slots.h"

enum { DN_TEAM_WIDTH = 16 };

/* A team that this rank is in. Each member stands for the part of the node below it. */
typedef struct {
    dn_team *team;
    int number;          /* among the levels of the hierarchy */
    int tier;            /* how many teams are above it */
    uint64_t label;      /* the same in all members, and not that of another level of theirs */
    bool has_all;        /* the parts make up the whole group */
    uint8_t *member_for; /* by index on the node: whose part has that rank, or 0 if none has */
    int *starts;         /* by member, and one more: the first index of its part, if parts are consecutive */
} dn_level;

/* This rank's levels, from the lowest up. It leads all but perhaps the last. */
typedef struct {
    int depth;
    dn_level *levels;
} dn_tree;

typedef struct dn_hierarchy {
    dn_placement machines; /* as the user sees them */
    dn_placement nodes;    /* the same, but different jobs are apart, since they share no segments. Where that
                              makes no difference, the two share their tables */

    /* These are often one and the same. */
    dn_tree fastest;
    dn_tree ordered;  /* each part is consecutive, which blocks and operations that do not commute need */
    dn_tree for_scan; /* also ordered, and the same whether or not the node is oversubscribed */

    int level_count;
    dn_level *levels;
} dn_hierarchy;

/* It is made at the first call, without a message, and lasts as long as the group. */
const dn_hierarchy *dn_group_hierarchy(dn_group *group);

static inline bool dn_level_leads(const dn_level *level)
{
    return level->team->rank == 0;
}
