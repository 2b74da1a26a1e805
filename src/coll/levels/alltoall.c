/* An alltoall with one message from each node to each other. A few ranks of a node are its *agents*, and each
 * serves a run of nodes: it collects what its own node has for those, swaps that with their agents, and hands
 * out what it gets. Cost: one round on the network, two within the node, and five copies at the agents. */
#include "coll/levels/levels.h"
#include "memory/copy.h"

typedef struct {
    dn_step step;
    char *from, *to;
    size_t rows, columns, block;
} transposition;

static dn_hook_state transpose(dn_schedule *schedule, dn_step *step)
{
    (void)schedule;
    const transposition *self = (const transposition *)step;
    const char *from = self->from;
    for (size_t row = 0; row < self->rows; row++)
        for (size_t column = 0; column < self->columns; column++, from += self->block) {
            char *to = self->to + (column * self->rows + row) * self->block;
            dn_copy_run(to, from, self->block);
        }
    return DN_HOOK_DONE;
}

/* The two buffers hold the same number of blocks, in `rows` and in columns. */
static void add_transposition(dn_schedule *schedule, dn_buffer from, dn_buffer to, int rows, int columns)
{
    transposition *self = dn_schedule_add(schedule, transpose, sizeof *self);
    size_t block = (size_t)from.count / (size_t)rows / (size_t)columns;
    *self = (transposition){self->step, from.base, to.base, (size_t)rows, (size_t)columns, block};
}

/* Agent number a of a node has index a there, and serves the nodes from first_served(a) up to that of a + 1.
 */
static int agents_on(const dn_placement *nodes, int node)
{
    return dn_alltoall_agents(dn_placement_size(nodes, node), nodes->nodes);
}

static int first_served(const dn_placement *nodes, int agent)
{
    int agents = agents_on(nodes, nodes->own_node);
    return (agent * nodes->nodes + agents - 1) / agents;
}

static int agent_for_this_node(const dn_placement *nodes, int node)
{
    return dn_placement_rank(nodes, node, nodes->own_node * agents_on(nodes, node) / nodes->nodes);
}

/* The slices of the ranks of some nodes. `slices` starts with those of node `origin`. */
static dn_buffer of_nodes(const dn_placement *nodes, const dn_slices *slices, int origin, int first, int end)
{
    int start = dn_placement_start(nodes, first);
    return dn_span(slices, start - dn_placement_start(nodes, origin), dn_placement_start(nodes, end) - start);
}

/* Sends each local rank its slice, or receives it. */
static void meet_local_ranks(dn_schedule *schedule, const dn_slices *slices,
                             void (*transfer)(dn_schedule *, dn_buffer, int))
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    for (int index = 0; index < slices->count; index++)
        transfer(schedule, dn_span(slices, index, 1), dn_placement_rank(nodes, nodes->own_node, index));
}

static void meet_agents(dn_schedule *schedule, const dn_slices *packed,
                        void (*transfer)(dn_schedule *, dn_buffer, int))
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    for (int agent = 0; agent < agents_on(nodes, nodes->own_node); agent++)
        transfer(schedule,
                 of_nodes(nodes, packed, 0, first_served(nodes, agent), first_served(nodes, agent + 1)),
                 dn_placement_rank(nodes, nodes->own_node, agent));
}

/* Its blocks are a matrix of local by served ranks, which it turns between two spaces. Each message must be a
 * run of rows. */
static void act_as_agent(dn_schedule *schedule, dn_count block)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    int first = first_served(nodes, nodes->own_index), end = first_served(nodes, nodes->own_index + 1);
    int local = dn_placement_size(nodes, nodes->own_node);
    int served = dn_placement_start(nodes, end) - dn_placement_start(nodes, first);
    dn_buffer one = dn_schedule_bytes(schedule, block * local * served);
    dn_buffer other = dn_schedule_bytes(schedule, one.count);
    dn_slices by_local = dn_cut_evenly(one, local);
    dn_slices incoming = dn_cut_evenly(one, served), outgoing = dn_cut_evenly(other, served);

    meet_local_ranks(schedule, &by_local, dn_schedule_receive);
    dn_schedule_wait(schedule);
    add_transposition(schedule, one, other, local, served);
    for (int node = first; node < end; node++) {
        int agent = agent_for_this_node(nodes, node);
        dn_schedule_receive(schedule, of_nodes(nodes, &incoming, first, node, node + 1), agent);
        dn_schedule_send(schedule, of_nodes(nodes, &outgoing, first, node, node + 1), agent);
    }
    dn_schedule_wait(schedule);

    /* A node's message has a row for each local rank. Turned, the messages join into one matrix. */
    for (int node = first; node < end; node++)
        add_transposition(schedule, of_nodes(nodes, &incoming, first, node, node + 1),
                          of_nodes(nodes, &outgoing, first, node, node + 1), local,
                          dn_placement_size(nodes, node));
    add_transposition(schedule, other, one, served, local);
    meet_local_ranks(schedule, &by_local, dn_schedule_send);
}

void dn_alltoall_by_nodes(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    const dn_placement *nodes = dn_schedule_nodes(schedule);
    dn_count block = dn_size_of(send->first);
    dn_slices outgoing = dn_cut_evenly(dn_schedule_bytes(schedule, block * nodes->size), nodes->size);
    dn_slices incoming = dn_cut_like(outgoing, dn_schedule_bytes(schedule, block * nodes->size));
    dn_schedule_arrange(schedule, send, &outgoing, true);
    meet_agents(schedule, &outgoing, dn_schedule_send);
    if (nodes->own_index < agents_on(nodes, nodes->own_node))
        act_as_agent(schedule, block);
    meet_agents(schedule, &incoming, dn_schedule_receive);
    dn_schedule_wait(schedule);
    dn_schedule_arrange(schedule, receive, &incoming, false);
}
