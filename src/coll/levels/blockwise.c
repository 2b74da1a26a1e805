/* Allgather and reduce-scatter. The blocks are arranged end to end in node order. Then those of a node, and
 * those of each part of the ordered tree, are one buffer, and travel as one. */
#include "coll/algorithms/algorithms.h"
#include "coll/levels/levels.h"
#include "coll/levels/network.h"
#include "coll/shm/steps.h"

/* ---- arranging ---- */

typedef struct {
    dn_step step;
    const dn_placement *nodes;
    dn_row blocks;
    dn_slices arranged;
    bool inward;
} arranging;

static dn_hook_state arrange(dn_schedule *schedule, dn_step *step)
{
    const arranging *self = (const arranging *)step;
    for (dn_node_walk walk = dn_walk_from(self->nodes, 0); dn_walk_on(&walk);) {
        dn_buffer block = dn_row_block(&self->blocks, walk.rank),
                  slice = dn_span(&self->arranged, walk.visited, 1);
        dn_schedule_copy_now(schedule, self->inward ? &block : &slice, self->inward ? &slice : &block);
    }
    return DN_HOOK_DONE;
}

void dn_schedule_arrange(dn_schedule *schedule, const dn_row *blocks, const dn_slices *arranged, bool inward)
{
    arranging *self = dn_schedule_add(schedule, arrange, sizeof *self);
    *self = (arranging){self->step, dn_schedule_nodes(schedule), *blocks, *arranged, inward};
    dn_schedule_hold(schedule, blocks->first.type);
    dn_schedule_hold(schedule, arranged->whole.type);
}

/* Slices in node order for the blocks, in items of `type`. Their buffer is still to be given a base. */
static dn_slices layout_for(dn_schedule *schedule, const dn_row *blocks, dn_type *type)
{
    int ranks = schedule->size;
    dn_count item = dn_max(type->size, 1);
    if (!blocks->blocks)
        return dn_cut_evenly((dn_buffer){NULL, dn_size_of(blocks->first) / item * ranks, type}, ranks);
    dn_count *starts = dn_schedule_array(schedule, dn_count, ranks + 1);
    starts[0] = 0;
    for (dn_node_walk walk = dn_walk_from(dn_schedule_nodes(schedule), 0); dn_walk_on(&walk);)
        starts[walk.visited + 1] = starts[walk.visited] + dn_size_of(blocks->blocks[walk.rank]) / item;
    return (dn_slices){{NULL, starts[ranks], type}, ranks, starts};
}

/* The same buffer with one slice for each node. */
static dn_slices by_node(dn_schedule *schedule, const dn_slices *arranged)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    if (nodes->nodes == nodes->size)
        return *arranged;
    dn_count *starts = dn_schedule_array(schedule, dn_count, nodes->nodes + 1);
    for (int node = 0; node <= nodes->nodes; node++)
        starts[node] = dn_slice_start(arranged, dn_placement_start(nodes, node));
    return (dn_slices){arranged->whole, nodes->nodes, starts};
}

/* The blocks of this node's ranks from one index up to another. */
static dn_buffer local_span(const dn_schedule *schedule, const dn_slices *arranged, int from, int to)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    return dn_span(arranged, dn_placement_start(nodes, nodes->own_node) + from, to - from);
}

static dn_buffer own_block(const dn_schedule *schedule, const dn_slices *arranged)
{
    int index = dn_schedule_nodes(schedule)->own_index;
    return local_span(schedule, arranged, index, index + 1);
}

static dn_buffer part_of(const dn_schedule *schedule, const dn_slices *arranged, const dn_level *level,
                         int member)
{
    return local_span(schedule, arranged, level->starts[member], level->starts[member + 1]);
}

/* The blocks of each member's part. NULL unless this rank leads the team. */
static const dn_row *parts_for_leader(dn_schedule *schedule, const dn_slices *arranged, const dn_level *level)
{
    if (!dn_level_leads(level))
        return NULL;
    dn_buffer *parts = dn_schedule_array(schedule, dn_buffer, level->team->size);
    for (int member = 0; member < level->team->size; member++)
        parts[member] = part_of(schedule, arranged, level, member);
    dn_row *row = dn_schedule_array(schedule, dn_row, 1);
    *row = dn_row_listing(parts);
    return row;
}

/* ---- allgather ---- */

/* Where the blocks start, if they lie packed and end to end. Otherwise NULL. */
static char *packed_start(const dn_row *blocks, int count)
{
    if (!blocks->blocks)
        return dn_buffer_is_plain(&blocks->first) ? dn_buffer_start(&blocks->first) : NULL;
    char *start = NULL, *end = NULL;
    for (const dn_buffer *block = blocks->blocks; block < blocks->blocks + count; block++) {
        if (dn_size_of(*block) == 0)
            continue;
        if (!dn_buffer_is_plain(block) || (start && dn_buffer_start(block) != end))
            return NULL;
        start = start ? start : dn_buffer_start(block);
        end = dn_buffer_start(block) + dn_size_of(*block);
    }
    return start;
}

void dn_tree_allgather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks)
{
    const dn_hierarchy *hierarchy = dn_schedule_hierarchy(schedule);
    dn_slices packed = layout_for(schedule, blocks, dn_byte_type());
    char *users = hierarchy->nodes.keeps_order ? packed_start(blocks, schedule->size) : NULL;
    packed.whole.base = users ? users : dn_schedule_allocate(schedule, (size_t)packed.whole.count);
    dn_buffer own = dn_row_block(blocks, schedule->rank);
    if (!users || !dn_same_place(&mine, &own))
        dn_schedule_copy(schedule, mine, own_block(schedule, &packed));

    for (int i = 0; i < hierarchy->ordered.depth; i++) {
        const dn_level *level = &hierarchy->ordered.levels[i];
        dn_buffer part = part_of(schedule, &packed, level, level->team->rank);
        dn_team_gather(schedule, level, &part, parts_for_leader(schedule, &packed, level), 0);
    }
    if (dn_schedule_among_leaders(schedule)) {
        dn_slices nodes = by_node(schedule, &packed);
        dn_network_allgather(schedule, &nodes);
        dn_schedule_among(schedule, NULL);
    }
    dn_bcast_within_node(schedule, packed.whole);
    if (!users)
        dn_schedule_arrange(schedule, blocks, &packed, false);
}

/* ---- reduce-scatter ---- */

/* Scratch space for the slices in node order. With `copies` it is filled from them. */
static dn_slices arranged_scratch(dn_schedule *schedule, const dn_slices *in_rank_order, bool copies)
{
    dn_row blocks = dn_row_of_slices(schedule, in_rank_order);
    dn_slices arranged = layout_for(schedule, &blocks, in_rank_order->whole.type);
    arranged.whole = dn_schedule_scratch(schedule, arranged.whole);
    if (copies)
        dn_schedule_arrange(schedule, &blocks, &arranged, true);
    return arranged;
}

static dn_slices in_node_order(dn_schedule *schedule, const dn_slices *slices)
{
    return dn_schedule_nodes(schedule)->keeps_order ? *slices : arranged_scratch(schedule, slices, true);
}

/* The node's leader has the node's blocks in `sums`. Those below it that pass blocks on use it as space. */
static void scatter_within_node(dn_schedule *schedule, const dn_slices *sums, dn_buffer result)
{
    const dn_tree *tree = &dn_schedule_hierarchy(schedule)->ordered;
    for (int i = tree->depth - 1; i >= 0; i--) {
        const dn_level *level = &tree->levels[i];
        dn_buffer part = i == 0 ? result : part_of(schedule, sums, level, level->team->rank);
        dn_team_scatter(schedule, level, parts_for_leader(schedule, sums, level), &part, 0);
    }
    if (tree->depth == 0)
        dn_schedule_copy(schedule, own_block(schedule, sums), result);
}

/* What a rank that does not lead its node needs for that. */
static dn_slices space_below_leader(dn_schedule *schedule, const dn_slices *like)
{
    return dn_schedule_hierarchy(schedule)->ordered.depth > 1 ? arranged_scratch(schedule, like, false)
                                                              : *like;
}

void dn_tree_scatter_sums(dn_schedule *schedule, const dn_slices *sums, dn_buffer result)
{
    bool leads = dn_schedule_nodes(schedule)->own_index == 0;
    dn_slices arranged = schedule->rank == 0 ? in_node_order(schedule, sums)
                         : leads             ? arranged_scratch(schedule, sums, false)
                                             : space_below_leader(schedule, sums);
    if (dn_schedule_among_leaders(schedule)) {
        dn_slices nodes = by_node(schedule, &arranged);
        dn_binomial_scatter(schedule, &nodes, 0);
        dn_schedule_among(schedule, NULL);
    }
    scatter_within_node(schedule, &arranged, result);
}

void dn_tree_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    if (nodes->nodes == 1 || !schedule->op->commutative) {
        dn_slices sums =
            schedule->rank == 0 ? dn_cut_like(*mine, dn_schedule_scratch(schedule, mine->whole)) : *mine;
        dn_tree_reduce(schedule, mine->whole, sums.whole, 0);
        dn_tree_scatter_sums(schedule, &sums, result);
        return;
    }

    dn_slices total = dn_cut_like(*mine, dn_reduce_within_node(schedule, mine->whole)), sums;
    if (nodes->own_index == 0) {
        dn_slices operands = in_node_order(schedule, &total);
        sums =
            dn_same_place(&operands.whole, &mine->whole) ? arranged_scratch(schedule, mine, false) : operands;
        dn_slices node_operands = by_node(schedule, &operands),
                  node_sums = dn_cut_like(node_operands, sums.whole);
        dn_schedule_among_leaders(schedule);
        dn_halving_reduce_scatter(schedule, &node_operands, &node_sums);
        dn_schedule_among(schedule, NULL);
    } else {
        sums = space_below_leader(schedule, mine);
    }
    scatter_within_node(schedule, &sums, result);
}
