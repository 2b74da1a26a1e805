/* Barrier, broadcast and reductions. Data is reduced on its way up the teams, crosses the network between the
 * leaders, and is broadcast on its way down. Large data goes through a pipeline with a stage for each level.
 */
#include "coll/algorithms/algorithms.h"
#include "coll/levels/levels.h"
#include "coll/levels/network.h"
#include "coll/shm/steps.h"

/* Data of up to one piece of a broadcast gains nothing. */
static void overlap_if_large(dn_schedule *schedule, const dn_tree *tree, dn_buffer data)
{
    if (dn_buffer_size(&data) > 64 * DN_KiB && tree->depth > 0 && !tree->levels[0].has_all)
        dn_schedule_pipeline(schedule);
}

/* Holds the network's stage until one of the `chunks` is ready for it, and gives that chunk. */
static dn_buffer await_chunk(dn_schedule *schedule, const dn_slices *chunks, int index)
{
    dn_schedule_gate(schedule, (size_t)dn_size_of(dn_span(chunks, 0, index)),
                     index + 1 < chunks->count ? (size_t)dn_size_of(dn_span(chunks, 0, index + 1))
                                               : DN_ALL_BYTES);
    return dn_span(chunks, index, 1);
}

/* From each team's leader. A team that has all the ranks has found the result for itself. */
static void release(dn_schedule *schedule, const dn_tree *tree, const dn_buffer *data)
{
    for (int i = tree->depth - 1; i >= 0; i--)
        if (!tree->levels[i].has_all) {
            dn_schedule_stage(schedule);
            dn_team_bcast(schedule, &tree->levels[i], data, 0);
        }
}

void dn_tree_barrier(dn_schedule *schedule)
{
    const dn_tree *tree = &dn_schedule_hierarchy(schedule)->fastest;
    for (int i = 0; i < tree->depth; i++)
        dn_team_barrier(schedule, &tree->levels[i]);
    if (dn_schedule_among_leaders(schedule))
        dn_dissemination_barrier(schedule);
    dn_schedule_among(schedule, NULL);
    dn_buffer nothing = dn_no_data();
    release(schedule, tree, &nothing);
}

/* ---- broadcast ---- */

static void bcast_between_nodes(dn_schedule *schedule, dn_buffer data, int source, bool is_cut)
{
    dn_slices chunks =
        dn_cut_evenly(data, is_cut ? dn_network_chunks(dn_schedule_nodes(schedule), dn_size_of(data)) : 1);
    dn_schedule_stage(schedule);
    dn_schedule_among_leaders(schedule);
    for (int i = 0; i < chunks.count; i++) {
        dn_slices slices = dn_cut_evenly(await_chunk(schedule, &chunks, i), schedule->size);
        if (is_cut) {
            dn_binomial_scatter(schedule, &slices, source);
            dn_doubling_allgather(schedule, &slices, source);
        } else {
            dn_binomial_bcast(schedule, data, source);
        }
    }
    dn_schedule_among(schedule, NULL);
}

/* In each team, the member whose part has the rank with `index` posts, or else the leader. So a rank reads in
 * one team at most, and posts in all its others. */
static void bcast_in_teams(dn_schedule *schedule, const dn_tree *tree, const dn_buffer *data, int index,
                           bool posts)
{
    for (int i = tree->depth - 1; i >= 0; i--) {
        const dn_level *level = &tree->levels[i];
        if ((level->member_for[index] == level->team->rank) == posts) {
            dn_schedule_stage(schedule);
            dn_team_bcast(schedule, level, data, level->member_for[index]);
        }
    }
}

void dn_bcast_within_node(dn_schedule *schedule, dn_buffer data)
{
    const dn_tree *tree = &dn_schedule_hierarchy(schedule)->fastest;
    overlap_if_large(schedule, tree, data);
    bcast_in_teams(schedule, tree, &data, 0, false);
    bcast_in_teams(schedule, tree, &data, 0, true);
    dn_schedule_end_pipeline(schedule);
}

/* Ranks may use different types, so a broadcast can be cut only in its packed form. */
static dn_buffer packed_form(dn_schedule *schedule, dn_buffer data)
{
    return dn_buffer_is_plain(&data) ? dn_bytes(dn_buffer_start(&data), dn_buffer_size(&data))
                                     : dn_schedule_bytes(schedule, dn_size_of(data));
}

void dn_tree_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    const dn_tree *tree = &dn_schedule_hierarchy(schedule)->fastest;
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    int source = dn_placement_node(nodes, root);
    int index = source == nodes->own_node ? dn_placement_index(nodes, root) : 0;
    bool crosses = nodes->nodes > 1 && nodes->own_index == 0;
    bool is_cut = crosses && dn_network_cuts_bcast(nodes->nodes, dn_size_of(data));
    bool is_staged = is_cut && !dn_buffer_is_plain(&data);
    dn_buffer moved = is_cut ? packed_form(schedule, data) : data;
    schedule->takes_short_blocks &= !is_cut;

    if (is_staged && schedule->rank == root)
        dn_schedule_copy(schedule, data, moved);
    overlap_if_large(schedule, tree, data);
    bcast_in_teams(schedule, tree, &moved, index, false);
    if (crosses)
        bcast_between_nodes(schedule, moved, source, is_cut);
    bcast_in_teams(schedule, tree, &moved, index, true);
    dn_schedule_end_pipeline(schedule);
    if (is_staged && schedule->rank != root)
        dn_schedule_copy(schedule, moved, data);
}

/* ---- reduce and allreduce ---- */

/* NULL if the operation needs rank order, but the nodes' ranks are not consecutive. */
static const dn_tree *tree_to_reduce_on(const dn_schedule *schedule)
{
    const dn_hierarchy *hierarchy = dn_schedule_hierarchy(schedule);
    if (schedule->op->commutative)
        return &hierarchy->fastest;
    return hierarchy->nodes.keeps_order ? &hierarchy->ordered : NULL;
}

/* Reduces into each team's leader, but in a team of all the ranks into its `last_root`. Gives what this rank
 * has by then: `mine`, or `sum`. If that has no type, it is scratch space. */
DN_INLINE const dn_buffer *reduce_upwards(dn_schedule *schedule, const dn_tree *tree, const dn_buffer *mine,
                                          dn_buffer *sum, int last_root)
{
    for (int i = 0; i < tree->depth; i++, mine = sum) {
        const dn_level *level = &tree->levels[i];
        int root = level->has_all ? last_root : 0;
        if (!sum->type && root == level->team->rank)
            *sum = dn_schedule_scratch(schedule, *mine);
        dn_schedule_stage(schedule);
        dn_team_reduce(schedule, level, mine, sum, root);
    }
    return mine;
}

dn_buffer dn_reduce_within_node(dn_schedule *schedule, dn_buffer mine)
{
    dn_buffer sum = {0};
    return *reduce_upwards(schedule, tree_to_reduce_on(schedule), &mine, &sum, 0);
}

enum { EVERY_NODE = -1 };

/* Only a predefined operation can be cut by count, since only then do all ranks have the same type. */
static void reduce_between_nodes(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int destination)
{
    int count =
        schedule->op->predefined ? dn_network_chunks(dn_schedule_nodes(schedule), dn_size_of(mine)) : 1;
    dn_slices chunks = dn_cut_evenly(mine, count), sums = dn_cut_like(chunks, result);
    dn_schedule_stage(schedule);
    dn_schedule_among_leaders(schedule);
    for (int i = 0; i < count; i++) {
        dn_buffer chunk = await_chunk(schedule, &chunks, i);
        if (destination == EVERY_NODE)
            dn_network_allreduce(schedule, chunk, dn_span(&sums, i, 1));
        else
            dn_network_reduce(schedule, chunk, dn_span(&sums, i, 1), destination);
    }
    dn_schedule_among(schedule, NULL);
}

static bool leads_across_nodes(const dn_schedule *schedule)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    return nodes->own_index == 0 && (nodes->nodes > 1 || nodes->size == 1);
}

void dn_tree_allreduce(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result)
{
    const dn_tree *tree = tree_to_reduce_on(schedule);
    if (!tree) {
        dn_doubling_allreduce(schedule, *mine, *result);
        return;
    }
    if (schedule->op->predefined)
        overlap_if_large(schedule, tree, *mine);
    dn_buffer sum = *result;
    mine = reduce_upwards(schedule, tree, mine, &sum, DN_EVERY_MEMBER);
    if (leads_across_nodes(schedule))
        reduce_between_nodes(schedule, *mine, sum, EVERY_NODE);
    release(schedule, tree, result);
    dn_schedule_end_pipeline(schedule);
}

/* Unless one team has every rank as a member, the result comes out at the leader of the root's node, which
 * passes it on. */
void dn_tree_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    const dn_tree *tree = tree_to_reduce_on(schedule);
    if (!tree) {
        dn_binomial_reduce(schedule, mine, result, root);
        return;
    }
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    int destination = dn_placement_node(nodes, root);
    int last_root = tree->depth > 0 && tree->levels[0].team->size == nodes->size ? root : 0;
    int holder = dn_placement_rank(nodes, destination, last_root);

    if (schedule->op->predefined)
        overlap_if_large(schedule, tree, mine);
    dn_buffer sum = schedule->rank == root ? result : (dn_buffer){0};
    mine = *reduce_upwards(schedule, tree, &mine, &sum, last_root);
    if (leads_across_nodes(schedule))
        reduce_between_nodes(schedule, mine, sum.type ? sum : mine, destination);
    dn_schedule_end_pipeline(schedule);

    if (holder != root && schedule->rank == holder)
        dn_schedule_send(schedule, sum, root);
    if (holder != root && schedule->rank == root)
        dn_schedule_receive(schedule, result, holder);
    dn_schedule_wait(schedule);
}

/* ---- scans ---- */

/* Each team scans by itself. Its leader finds out from the levels above what all earlier teams come to, and
 * the members put that in front. */
static void scan_from_level(dn_schedule *schedule, int height, dn_buffer mine, dn_buffer result,
                            bool inclusive)
{
    const dn_tree *tree = &dn_schedule_hierarchy(schedule)->for_scan;
    if (height == tree->depth) {
        dn_schedule_among_leaders(schedule);
        (inclusive ? dn_doubling_scan : dn_doubling_exscan)(schedule, mine, result);
        dn_schedule_among(schedule, NULL);
        return;
    }
    const dn_level *level = &tree->levels[height];
    if (level->has_all) {
        dn_team_scan(schedule, level, &mine, &result, inclusive);
        return;
    }

    dn_buffer earlier = dn_schedule_scratch(schedule, mine);
    dn_buffer total = dn_level_leads(level) ? dn_schedule_scratch(schedule, mine) : earlier;
    dn_team_reduce(schedule, level, &mine, &total, 0);
    dn_team_scan(schedule, level, &mine, &result, inclusive);
    if (dn_level_leads(level))
        scan_from_level(schedule, height + 1, total, earlier, false);
    if (level->team->ranks[0] == 0)
        return;
    dn_team_bcast(schedule, level, &earlier, 0);
    if (dn_level_leads(level) && !inclusive)
        dn_schedule_copy(schedule, earlier, result);
    else
        dn_schedule_reduce(schedule, earlier, result);
}

/* Whether each member of this rank's lowest level stands only for itself. */
static bool starts_among_single_ranks(const dn_hierarchy *hierarchy)
{
    if (hierarchy->for_scan.depth == 0)
        return hierarchy->nodes.nodes == hierarchy->nodes.size;
    const dn_level *level = hierarchy->for_scan.levels;
    return level->starts[level->team->size] - level->starts[0] == level->team->size;
}

void dn_tree_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive)
{
    const dn_hierarchy *hierarchy = dn_schedule_hierarchy(schedule);
    if (!hierarchy->nodes.keeps_order) {
        (inclusive ? dn_doubling_scan : dn_doubling_exscan)(schedule, mine, result);
    } else if (!inclusive || starts_among_single_ranks(hierarchy)) {
        scan_from_level(schedule, 0, mine, result, inclusive);
    } else {
        /* This rank is alone in its part. It meets leaders of teams, whose scan is exclusive. */
        dn_buffer earlier = dn_schedule_scratch(schedule, mine);
        scan_from_level(schedule, 0, mine, earlier, false);
        dn_schedule_copy(schedule, mine, result);
        if (schedule->rank > 0)
            dn_schedule_reduce(schedule, earlier, result);
    }
}
