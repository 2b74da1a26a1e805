#include "coll/hierarchy.h"

#include "base/memory.h"
#include "boot/boot.h"

/* What splitting this rank's node needs, and what it finds out. */
typedef struct {
    dn_hierarchy *hierarchy;
    const dn_group *group;
    int node_size;
    int width; /* the most members of a team */
    bool follows_hardware;
    bool used_hardware, keeps_order; /* these two are about the whole node, so all its ranks agree */
} builder;

enum { SOCKET, NUMA, L3, HARDWARE_LEVELS };

static int rank_at(const builder *self, int index)
{
    const dn_placement *nodes = &self->hierarchy->nodes;
    return dn_placement_rank(nodes, nodes->own_node, index);
}

static int hardware_of(const builder *self, int index, int kind)
{
    dn_name name = dn_group_name(self->group, rank_at(self, index));
    dn_locality locality = dn_boot_locality(dn_boot_local_rank(dn_name_rank(name)));
    return kind == SOCKET ? locality.socket : kind == NUMA ? locality.numa : locality.l3;
}

/* Each of these numbers the parts of a set of ranks in the order of their first ranks, and counts them. */

static int split_by_hardware(const builder *self, const int *set, int size, int kind, int *part_of)
{
    int *seen = dn_new(int, size), parts = 0;
    for (int i = 0; i < size; i++) {
        seen[parts] = hardware_of(self, set[i], kind);
        for (part_of[i] = 0; seen[part_of[i]] != seen[parts];)
            part_of[i]++;
        parts += part_of[i] == parts;
    }
    free(seen);
    return parts;
}

static int split(builder *self, const int *set, int size, int *part_of)
{
    int parts = 1;
    for (int kind = 0; self->follows_hardware && size > self->width && parts == 1 && kind < HARDWARE_LEVELS;
         kind++)
        parts = split_by_hardware(self, set, size, kind, part_of);
    self->used_hardware |= parts > 1;
    if (parts == 1)
        for (parts = 0; parts < size; parts++)
            part_of[parts] = parts;

    for (; parts > self->width; parts = (parts - 1) / self->width + 1)
        for (int i = 0; i < size; i++)
            part_of[i] /= self->width;
    return parts;
}

/* `leaders` has an index for each part, and then the one past the set's last. */
static dn_level *add_level(builder *self, const int *leaders, int parts, int own_part, int tier)
{
    dn_hierarchy *hierarchy = self->hierarchy;
    int ranks[DN_TEAM_LIMIT], number = hierarchy->level_count++;
    for (int part = 0; part < parts; part++)
        ranks[part] = rank_at(self, leaders[part]);
    hierarchy->levels = dn_reallocate(hierarchy->levels, (size_t)(number + 1) * sizeof(dn_level));
    hierarchy->levels[number] =
        (dn_level){.team = dn_team_new(self->group, ranks, parts, own_part),
                   .number = number,
                   .tier = tier,
                   .label = (uint64_t)(2 * tier + !self->follows_hardware),
                   .has_all = tier == 0 && hierarchy->nodes.nodes == 1,
                   .member_for = dn_new(uint8_t, self->node_size),
                   .starts = dn_duplicate(leaders, (size_t)(parts + 1) * sizeof *leaders)};
    return &hierarchy->levels[number];
}

/* Adds this rank's levels within a set of the node's ranks, given by rising index. */
static void add_levels(builder *self, const int *set, int size, int tier)
{
    if (size == 1)
        return;
    self->keeps_order &= set[size - 1] - set[0] == size - 1;
    int *part_of = dn_new(int, 2 * size), *subset = part_of + size;
    int parts = split(self, set, size, part_of), leaders[DN_TEAM_LIMIT + 1], own_part = -1;
    for (int part = 0; part < parts; part++) {
        int count = 0;
        for (int i = 0; i < size; i++)
            if (part_of[i] == part)
                subset[count++] = set[i];
        add_levels(self, subset, count, tier + 1);
        leaders[part] = subset[0];
        if (subset[0] == self->hierarchy->nodes.own_index)
            own_part = part;
    }
    leaders[parts] = set[size - 1] + 1;
    dn_level *level = own_part >= 0 ? add_level(self, leaders, parts, own_part, tier) : NULL;
    for (int i = 0; level && i < size; i++)
        level->member_for[set[i]] = (uint8_t)part_of[i];
    free(part_of);
}

static void add_tree(builder *self)
{
    int *all = dn_new(int, self->node_size);
    for (int index = 0; index < self->node_size; index++)
        all[index] = index;
    add_levels(self, all, self->node_size, 0);
    free(all);
}

static void free_levels(dn_hierarchy *hierarchy)
{
    while (hierarchy->level_count > 0) {
        dn_level *level = &hierarchy->levels[--hierarchy->level_count];
        dn_team_release(level->team);
        free(level->member_for);
        free(level->starts);
    }
}

static void add_trees(dn_hierarchy *hierarchy, const dn_group *group)
{
    int size = dn_placement_size(&hierarchy->nodes, hierarchy->nodes.own_node);
    builder self = {hierarchy, group, size, DN_TEAM_WIDTH, .follows_hardware = true, .keeps_order = true};
    add_tree(&self);

    /* Where ranks share cores, each level costs every rank a context switch, so one wide team is faster. It
     * gives a reduction the same bits as the runs that it replaces: see shm/fold.h. */
    bool widens = dn_boot.is_oversubscribed && !self.used_hardware && size == group->size &&
                  size > DN_TEAM_WIDTH && size <= DN_TEAM_LIMIT;
    if (widens) {
        free_levels(hierarchy);
        self.width = DN_TEAM_LIMIT;
        add_tree(&self);
    }

    int depth = hierarchy->level_count;
    bool keeps_order = self.keeps_order, needs_runs = widens || !keeps_order;
    if (needs_runs)
        add_tree(&(builder){hierarchy, group, size, DN_TEAM_WIDTH, .follows_hardware = false});
    if (hierarchy->level_count == 0)
        return;
    dn_tree runs = {hierarchy->level_count - depth, hierarchy->levels + depth};
    hierarchy->fastest = (dn_tree){depth, hierarchy->levels};
    hierarchy->ordered = keeps_order ? hierarchy->fastest : runs;
    hierarchy->for_scan = needs_runs ? runs : hierarchy->fastest;
}

static void destroy(dn_hierarchy *hierarchy)
{
    free_levels(hierarchy);
    free(hierarchy->levels);
    if (hierarchy->nodes.starts != hierarchy->machines.starts)
        dn_placement_destroy(&hierarchy->nodes);
    dn_placement_destroy(&hierarchy->machines);
    free(hierarchy);
}

const dn_hierarchy *dn_group_hierarchy(dn_group *group)
{
    dn_hierarchy *known = group->coll.hierarchy;
    if (known)
        return known;
    dn_hierarchy *hierarchy = dn_new(dn_hierarchy, 1);
    dn_placement_init(&hierarchy->machines, group, false);
    hierarchy->nodes = hierarchy->machines;
    if (group->other_job_count > 0)
        dn_placement_init(&hierarchy->nodes, group, true);
    if (group->rank != MPI_UNDEFINED)
        add_trees(hierarchy, group);

    /* Another thread may have made it meanwhile, for another communicator. */
    if (!atomic_compare_exchange_strong(&group->coll.hierarchy, &known, hierarchy)) {
        destroy(hierarchy);
        return known;
    }
    group->coll.destroy = destroy;
    return hierarchy;
}
