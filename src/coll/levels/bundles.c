/* Gather and scatter along a tree of messages: the ordered teams within each node, and a binomial tree of the
 * leaders above them. Cost: O(log p) rounds, and as many peers for the root of small blocks.
 *
 * What travels along an edge is a *bundle*: a record for each rank below it, in node order. A record is the
 * size of a block, and then its bytes. A large block has only a mark, and goes straight between its rank and
 * the root, after any bundle between those two. So no rank needs to know or guess the size of another's
 * block. */
#include <string.h>

#include "coll/levels/levels.h"

typedef uint16_t record_size;

enum {
    /* Passing a block on costs about as much as one more message at the root, when it is this large. */
    LARGEST_IN_BUNDLE = 2048,
    SENT_APART = UINT16_MAX,
};

/* ---- bundles ---- */

typedef struct {
    char *bytes;
    size_t size, room;
} bundle;

static char *extend(dn_schedule *schedule, bundle *self, size_t more)
{
    if (self->size + more > self->room || !self->bytes) {
        self->room = 2 * (self->size + more);
        char *bytes = dn_schedule_allocate(schedule, self->room);
        if (self->size > 0)
            memcpy(bytes, self->bytes, self->size);
        self->bytes = bytes;
    }
    self->size += more;
    return self->bytes + self->size - more;
}

static bool is_sent_apart(dn_buffer block)
{
    return dn_size_of(block) > LARGEST_IN_BUNDLE;
}

static void add_record(dn_schedule *schedule, bundle *self, dn_buffer block)
{
    record_size size = is_sent_apart(block) ? SENT_APART : (record_size)dn_size_of(block);
    size_t bytes = size == SENT_APART ? 0 : size;
    char *record = extend(schedule, self, sizeof size + bytes);
    memcpy(record, &size, sizeof size);
    dn_pack(&block, 0, record + sizeof size, bytes);
}

/* Reads the record at `*offset` and moves past it. Past the bundle's end, all records are empty. */
static record_size next_record(const bundle *self, size_t *offset)
{
    record_size size;
    if (self->size - *offset < sizeof size)
        return 0;
    memcpy(&size, self->bytes + *offset, sizeof size);
    *offset += sizeof size;
    if (size != SENT_APART) {
        size = (record_size)dn_min(size, self->size - *offset);
        *offset += size;
    }
    return size;
}

/* Copies the next record into its block, or starts to receive that. */
static void deliver_record(dn_schedule *schedule, const bundle *self, size_t *offset, dn_buffer block,
                           dn_partner sender)
{
    size_t size = next_record(self, offset), room = dn_buffer_size(&block);
    if (size == SENT_APART) {
        dn_schedule_start_receive(schedule, &block, sender);
        return;
    }
    dn_fingerprint mine = schedule->fingerprint;
    if (size != room)
        dn_schedule_judge(
            schedule, dn_comm_peer_name(sender.comm, sender.rank),
            dn_fingerprint_size(mine) == DN_NO_SIZE ? mine : dn_fingerprint_with_size(mine, (dn_count)size),
            size, room);
    dn_unpack(&block, 0, self->bytes + *offset - size, dn_min(size, room));
}

/* ---- the tree ---- */

typedef struct {
    dn_partner partner;
    int ranks; /* in its subtree */
} child;

typedef struct {
    dn_partner parent; /* at the top of the tree, the root, which may be this rank itself */
    child *children, *end;
} family;

static void add_child(const dn_schedule *schedule, family *self, int rank, int ranks)
{
    *self->end++ = (child){dn_schedule_partner(schedule, rank), ranks};
}

/* How many ranks the first `count` nodes have, counting round from node `first`. */
static int ranks_in_nodes(const dn_placement *nodes, int first, int count)
{
    int end = first + count, laps = end / nodes->nodes;
    return laps * nodes->size + dn_placement_start(nodes, end % nodes->nodes) -
           dn_placement_start(nodes, first);
}

/* As in algorithms/binomial.c. */
static void add_other_nodes(const dn_schedule *schedule, family *self, int top_node)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    int count = nodes->nodes, position = (nodes->own_node - top_node + count) % count, distance = 1;
    for (; distance < count && !(position & distance); distance *= 2) {
        int node = (nodes->own_node + distance) % count,
            subtree = dn_min(distance, count - position - distance);
        if (subtree > 0)
            add_child(schedule, self, dn_placement_rank(nodes, node, 0),
                      ranks_in_nodes(nodes, node, subtree));
    }
    if (position > 0)
        self->parent = dn_schedule_partner(
            schedule, dn_placement_rank(nodes, (nodes->own_node - distance + count) % count, 0));
}

/* The tree's top is the leader of the root's node, or on an intercommunicator the first rank of this group.
 */
static const family *find_family(dn_schedule *schedule, int root)
{
    family *self = dn_schedule_array(schedule, family, 1);
    self->parent = dn_schedule_partner(schedule, root);
    dn_comm *both =
        dn_comm_is_inter(schedule->comm) ? dn_schedule_address(schedule, schedule->comm->local) : NULL;
    const dn_hierarchy *hierarchy = dn_schedule_hierarchy(schedule);
    const dn_tree *tree = &hierarchy->ordered;
    int most = hierarchy->nodes.own_index == 0 ? 32 - __builtin_clz((unsigned)hierarchy->nodes.nodes) : 0;
    for (int i = 0; i < tree->depth && dn_level_leads(&tree->levels[i]); i++)
        most += tree->levels[i].team->size;
    self->children = self->end = dn_schedule_array(schedule, child, most);

    for (int i = 0; i < tree->depth; i++) {
        const dn_level *level = &tree->levels[i];
        for (int member = 1; dn_level_leads(level) && member < level->team->size; member++)
            add_child(schedule, self, level->team->ranks[member],
                      level->starts[member + 1] - level->starts[member]);
        if (!dn_level_leads(level))
            self->parent = dn_schedule_partner(schedule, level->team->ranks[0]);
    }
    if (hierarchy->nodes.own_index == 0)
        add_other_nodes(schedule, self, both ? 0 : dn_placement_node(&hierarchy->nodes, root));
    if (both)
        dn_schedule_address(schedule, both);
    return self;
}

/* As the root sees it. */
static int top_of_tree(const dn_schedule *schedule, int root)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    return root == MPI_ROOT ? 0 : dn_placement_rank(nodes, nodes->own_node, 0);
}

/* ---- steps ---- */

typedef struct {
    dn_step step;
    bundle *bundle;
    dn_partner partner;
    union {
        dn_buffer mine;
        struct { /* the root's */
            dn_row blocks;
            dn_node_walk walk;
            int own_rank; /* MPI_ROOT on an intercommunicator */
        };
        struct { /* receiving */
            bool replaces, has_started;
            dn_request *request;
        };
        const family *family;
    };
} bundle_step;

static bundle_step *add_step(dn_schedule *schedule, dn_step_function *take, bundle *on, dn_partner partner)
{
    bundle_step *self = dn_schedule_add(schedule, take, sizeof *self);
    self->bundle = on;
    self->partner = partner;
    dn_schedule_expect_messages(schedule);
    return self;
}

static bundle *new_bundle(dn_schedule *schedule)
{
    bundle *self = dn_schedule_array(schedule, bundle, 1);
    *self = (bundle){0};
    return self;
}

static dn_hook_state receive_bundle(dn_schedule *schedule, dn_step *step)
{
    bundle_step *self = (bundle_step *)step;
    if (!self->has_started) {
        size_t size;
        if (schedule->has_given_up)
            return DN_HOOK_DONE;
        dn_message *message = dn_schedule_probe(schedule, self->partner, &size);
        if (!message)
            return DN_HOOK_IDLE;
        if (self->replaces)
            self->bundle->size = 0;
        dn_buffer room = dn_bytes(extend(schedule, self->bundle, size), size);
        dn_message_receive_start(self->request, &room, message);
    }
    self->has_started = !dn_request_is_complete(self->request);
    return self->has_started ? DN_HOOK_IDLE : DN_HOOK_DONE;
}

/* Unless it `replaces` the bundle's records, it appends to them. */
static void add_receive(dn_schedule *schedule, bundle *into, dn_partner from, bool replaces)
{
    bundle_step *self = add_step(schedule, receive_bundle, into, from);
    self->step.is_owed = true; /* a receive that has started must end */
    self->replaces = replaces;
    self->has_started = false;
    self->request = dn_schedule_array(schedule, dn_request, 1);
}

static dn_hook_state send_bundle(dn_schedule *schedule, dn_step *step)
{
    const bundle_step *self = (const bundle_step *)step;
    dn_buffer all = dn_bytes(self->bundle->bytes, self->bundle->size);
    dn_schedule_start_send(schedule, &all, self->partner);
    return DN_HOOK_DONE;
}

static dn_hook_state start_bundle(dn_schedule *schedule, dn_step *step)
{
    const bundle_step *self = (const bundle_step *)step;
    self->bundle->size = 0;
    add_record(schedule, self->bundle, self->mine);
    return DN_HOOK_DONE;
}

static dn_hook_state deliver_all(dn_schedule *schedule, dn_step *step)
{
    const bundle_step *self = (const bundle_step *)step;
    dn_partner sender = self->partner;
    size_t offset = 0;
    for (dn_node_walk walk = self->walk; dn_walk_on(&walk);) {
        sender.rank = walk.rank;
        if (walk.rank == self->own_rank)
            next_record(self->bundle, &offset);
        else
            deliver_record(schedule, self->bundle, &offset, dn_row_block(&self->blocks, walk.rank), sender);
    }
    return DN_HOOK_DONE;
}

static dn_hook_state bundle_all(dn_schedule *schedule, dn_step *step)
{
    const bundle_step *self = (const bundle_step *)step;
    self->bundle->size = 0;
    for (dn_node_walk walk = self->walk; dn_walk_on(&walk);)
        add_record(schedule, self->bundle,
                   walk.rank == self->own_rank ? dn_no_data() : dn_row_block(&self->blocks, walk.rank));
    return DN_HOOK_DONE;
}

static void add_roots_step(dn_schedule *schedule, dn_step_function *take, bundle *all, const dn_row *blocks,
                           int root)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    bundle_step *self = add_step(schedule, take, all, dn_schedule_partner(schedule, 0));
    self->blocks = *blocks;
    self->walk = dn_walk_from(nodes, root == MPI_ROOT ? 0 : nodes->own_node);
    self->own_rank = root;
    dn_schedule_hold(schedule, blocks->first.type);
}

/* Each child gets the records of its subtree, which follow this rank's own. */
static dn_hook_state pass_on(dn_schedule *schedule, dn_step *step)
{
    const bundle_step *self = (const bundle_step *)step;
    size_t offset = 0;
    next_record(self->bundle, &offset);
    for (const child *next = self->family->children; next < self->family->end; next++) {
        size_t start = offset;
        for (int i = 0; i < next->ranks; i++)
            next_record(self->bundle, &offset);
        dn_buffer part = dn_bytes(self->bundle->bytes + start, offset - start);
        dn_schedule_start_send(schedule, &part, next->partner);
    }
    return DN_HOOK_DONE;
}

static dn_hook_state deliver_first(dn_schedule *schedule, dn_step *step)
{
    const bundle_step *self = (const bundle_step *)step;
    deliver_record(schedule, self->bundle, &(size_t){0}, self->mine, self->partner);
    return DN_HOOK_DONE;
}

static void add_own_step(dn_schedule *schedule, dn_step_function *take, bundle *own, dn_buffer mine, int root)
{
    add_step(schedule, take, own, dn_schedule_partner(schedule, root))->mine = mine;
    dn_schedule_hold(schedule, mine.type);
}

/* ---- the collectives ----
 *
 * A root that is not the top of the tree takes its place in the tree like any rank, with an empty record.
 * Besides, it exchanges the bundle of all ranks with the top. */

void dn_tree_gather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks, int root)
{
    bundle *own = new_bundle(schedule);
    bool is_top = blocks && root == top_of_tree(schedule, root);
    if (root != MPI_ROOT) {
        const family *relatives = find_family(schedule, root);
        add_own_step(schedule, start_bundle, own, blocks ? dn_no_data() : mine, root);
        for (const child *next = relatives->children; next < relatives->end; next++)
            add_receive(schedule, own, next->partner, false);
        if (!is_top)
            add_step(schedule, send_bundle, own, relatives->parent);
    }
    if (blocks) {
        bundle *all = is_top ? own : new_bundle(schedule);
        if (!is_top)
            add_receive(schedule, all, dn_schedule_partner(schedule, top_of_tree(schedule, root)), true);
        add_roots_step(schedule, deliver_all, all, blocks, root);
        if (root != MPI_ROOT)
            dn_schedule_copy(schedule, mine, dn_row_block(blocks, root));
    } else if (is_sent_apart(mine)) {
        dn_schedule_send(schedule, mine, root);
    }
    dn_schedule_wait(schedule);
}

void dn_tree_scatter(dn_schedule *schedule, const dn_row *blocks, dn_buffer mine, int root)
{
    bundle *own = new_bundle(schedule);
    bool is_top = blocks && root == top_of_tree(schedule, root);
    if (blocks) {
        bundle *all = is_top ? own : new_bundle(schedule);
        add_roots_step(schedule, bundle_all, all, blocks, root);
        if (!is_top)
            add_step(schedule, send_bundle, all, dn_schedule_partner(schedule, top_of_tree(schedule, root)));
    }
    if (root != MPI_ROOT) {
        const family *relatives = find_family(schedule, root);
        if (!is_top)
            add_receive(schedule, own, relatives->parent, true);
        add_step(schedule, pass_on, own, relatives->parent)->family = relatives;
    }
    if (blocks) {
        for (int rank = 0; rank < schedule->size; rank++)
            if (rank != root && is_sent_apart(dn_row_block(blocks, rank)))
                dn_schedule_send(schedule, dn_row_block(blocks, rank), rank);
        if (root != MPI_ROOT)
            dn_schedule_copy(schedule, dn_row_block(blocks, root), mine);
    } else {
        add_own_step(schedule, deliver_first, own, mine, root);
    }
    dn_schedule_wait(schedule);
}
