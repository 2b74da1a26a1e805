/* tools/check/collectives.c: whether the ranks of a collective agree.
 *
 * Each rank sends a note of its call to the next, round a ring, and compares the note that it gets with its
 * own. Where the data differs from pair to pair, notes also go along with the data. Nobody waits for a note:
 * a progress hook compares them as they come, so the program runs as it would have. */
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/status.h"
#include "p2p/p2p.h"
#include "tools/check/parts.h"

#define NOTES \
    dn_context_on_vci(~(dn_context)(DN_SUBCONTEXT_COUNT - 1), DN_MAIN_VCI) /* the context of them all */

enum { NO_OP = -1, ROOTS_SIDE = -2 };
enum { RING, LEADERS, PAIR }; /* a grid's neighbours count on from PAIR */

typedef struct {
    int32_t name, form, root, op;
    uint64_t lengths; /* a hash of a list of blocks, which `use` has as one */
    dn_use use;
} note;

/* A note on its way out, or one that is expected. */
typedef struct {
    dn_list_link link;
    dn_request request;
    int strand; /* -1 on the way out */
    dn_name peer;
    size_t size;
    note mine, theirs;
} pending_note;

static dn_lock lock;
static dn_list pending_notes;
static dn_spare spare;
static bool hook_is_running;

/* ---- Comparing ---- */

static void add_to_finding(const note *self, size_t size, const char *verb)
{
    dn_use use = dn_use_from(&self->use, size - offsetof(note, use));
    dn_finding_add(&use, verb);
}

/* Such as "rank 2 has root 0, MPI_SUM, 4 MPI_INT in MPI_Reduce at ...". */
static void add_with_terms(const note *self, size_t size)
{
    char words[96] = "";
    int length = 0;
    if (self->root >= 0)
        length += sprintf(words, "has root %d,", self->root);
    if (self->op >= 0 && self->op <= DN_OP_USER)
        length += sprintf(words + length, "%s %s,", length ? "" : "has",
                          self->op == DN_OP_USER ? "its own operation" : dn_predefined_ops[self->op].name);
    bool has_data = self->use.data.power;
    if (length && !has_data)
        words[length - 1] = '\0';
    add_to_finding(self, size, length ? words : has_data ? "has" : "is");
}

static const char *difference(const note *a, const note *b)
{
    if (a->name != b->name || a->form != b->form)
        return "which collective to call";
    if (a->root != b->root)
        return "a collective's root";
    if (a->op != b->op && a->op != NO_OP && b->op != NO_OP)
        return "a collective's operation";
    if (a->use.data.bytes != b->use.data.bytes || a->lengths != b->lengths)
        return "the size of a collective's data";
    return dn_signatures_match(a->use.data, b->use.data) ? NULL : "the types of a collective's data";
}

static void compare(const note *theirs, size_t their_size, const note *mine, size_t my_size, bool is_pair)
{
    const char *subject = difference(theirs, mine);
    if (!subject)
        return;
    dn_finding_start("error", "ranks disagree on %s", subject);
    if (is_pair && theirs->root == mine->root) {
        add_to_finding(theirs, their_size, "sends");
        add_to_finding(mine, my_size, "expects");
    } else {
        add_with_terms(theirs, their_size);
        add_with_terms(mine, my_size);
    }
    dn_finding_end_job();
}

static void conclude(pending_note *self)
{
    dn_list_remove(&pending_notes, &self->link);
    if (self->strand >= 0)
        compare(&self->theirs, (size_t)dn_status_bytes(&self->request.status), &self->mine, self->size,
                self->strand >= PAIR);
    dn_spare_give(&spare, self);
}

/* Notes are compared in order, so a late one delays those behind it, at worst until MPI_Finalize. */
static dn_hook_state review(dn_progress_hook *hook)
{
    (void)hook;
    dn_lock_acquire(&lock);
    while (pending_notes.first &&
           dn_request_is_complete(&dn_container_of(pending_notes.first, pending_note, link)->request))
        conclude(dn_container_of(pending_notes.first, pending_note, link));
    bool is_running = hook_is_running = pending_notes.first;
    dn_lock_release(&lock);
    return is_running ? DN_HOOK_IDLE : DN_HOOK_DONE;
}

/* ---- Sending and expecting ---- */

static void keep(pending_note *self)
{
    static dn_progress_hook hook = {.advance = review, .needs_program = true};
    dn_lock_acquire(&lock);
    dn_list_append(&pending_notes, &self->link);
    bool was_running = hook_is_running;
    hook_is_running = true;
    dn_lock_release(&lock);
    if (!was_running)
        dn_progress_hook_add(&hook);
}

typedef struct {
    const dn_collective_call *call;
    note note;
    size_t size;
} exchange;

static void describe(exchange *self, dn_signature data)
{
    self->size = offsetof(note, use) + dn_use_fill(&self->note.use, dn_checked_call_now()->caller, data);
}

static dn_envelope envelope_of(const exchange *self, const dn_peer *sender, int strand)
{
    uint64_t tag = dn_hash(self->call->comm->context + (uint64_t)strand);
    return (dn_envelope){NOTES, dn_name_rank(sender->name), (int)(tag & INT32_MAX)};
}

static pending_note *new_pending_note(const exchange *self, const dn_peer *peer, int strand)
{
    pending_note *made = dn_spare_take(&spare, sizeof *made);
    made->strand = strand;
    made->peer = peer->name;
    made->size = self->size;
    memcpy(&made->mine, &self->note, self->size);
    return made;
}

/* Another job may not be checking. */
static void tell(const exchange *self, dn_peer *peer, int strand)
{
    if (peer->job != dn_this_peer->job)
        return;
    dn_envelope envelope = envelope_of(self, dn_this_peer, strand);
    dn_buffer data = dn_bytes(&self->note, self->size);
    dn_messages_note(peer);
    if (dn_send_now(&data, peer, envelope))
        return;
    pending_note *later = new_pending_note(self, peer, -1);
    data.base = &later->mine;
    dn_send_start(&later->request, &data, peer, envelope);
    keep(later);
}

static void expect(const exchange *self, dn_peer *peer, int strand)
{
    if (peer->job != dn_this_peer->job)
        return;
    pending_note *later = new_pending_note(self, peer, strand);
    dn_buffer room = dn_bytes(&later->theirs, sizeof later->theirs);
    dn_receive_start(&later->request, &room, envelope_of(self, peer, strand));
    keep(later);
}

/* ---- Who must agree on what ---- */

static bool is_there(const dn_buffer *whole, const dn_parts *parts)
{
    return parts ? parts->type || parts->types : whole && whole->type;
}

static dn_signature block_of(const dn_buffer *whole, const dn_parts *parts, int index)
{
    const dn_type *type = !parts ? whole->type : parts->types ? parts->types[index] : parts->type;
    dn_count count = parts ? dn_integer(parts->counts, index) : whole->count;
    return type ? dn_signature_of(type, count * type->size) : DN_EMPTY_SIGNATURE;
}

static bool sends(const dn_collective_call *call)
{
    return is_there(call->send, call->send_parts);
}

static bool receives(const dn_collective_call *call)
{
    return is_there(call->receive, call->receive_parts);
}

/* A broadcast, a reduction and a call in place describe their data once. */
static dn_signature incoming(const dn_collective_call *call, int index)
{
    return receives(call) ? block_of(call->receive, call->receive_parts, index)
           : sends(call)  ? block_of(call->send, call->send_parts, index)
                          : DN_EMPTY_SIGNATURE;
}

static dn_signature outgoing(const dn_collective_call *call, int index)
{
    return sends(call) ? block_of(call->send, call->send_parts, index) : incoming(call, index);
}

static void tell_block(exchange *self, int index, int rank, int strand)
{
    describe(self, outgoing(self->call, index));
    tell(self, dn_comm_peer(self->call->comm, rank), strand);
}

static void expect_block(exchange *self, int index, int rank, int strand)
{
    describe(self, incoming(self->call, index));
    expect(self, dn_comm_peer(self->call->comm, rank), strand);
}

/* On a grid, what goes down one dimension arrives from above, and two neighbours may be one rank. */
static void pair_neighbors(exchange *self, const dn_topology *topology)
{
    bool is_grid = topology->kind == MPI_CART;
    for (int i = 0; i < topology->destinations.count; i++)
        if (topology->destinations.ranks[i] != MPI_PROC_NULL)
            tell_block(self, i, topology->destinations.ranks[i], PAIR + is_grid * i);
    for (int i = 0; i < topology->sources.count; i++)
        if (topology->sources.ranks[i] != MPI_PROC_NULL)
            expect_block(self, i, topology->sources.ranks[i], PAIR + is_grid * (i ^ 1));
}

static void pair_ranks(exchange *self)
{
    const dn_collective_call *call = self->call;
    const dn_comm *comm = call->comm;
    bool spreads = call->name == DN_BCAST || call->name == DN_SCATTER || call->name == DN_SCATTERV;
    bool gathers = call->name == DN_REDUCE || call->name == DN_GATHER || call->name == DN_GATHERV;
    bool is_root = dn_comm_is_inter(comm) ? call->root == MPI_ROOT : call->root == comm->rank;
    for (int rank = 0; rank < comm->peer_count; rank++) {
        if (!dn_comm_is_inter(comm) && rank == comm->rank)
            continue;
        if (spreads ? is_root : !gathers || rank == call->root)
            tell_block(self, rank, rank, PAIR);
        if (gathers ? is_root : !spreads || rank == call->root)
            expect_block(self, rank, rank, PAIR);
    }
}

static void compare_own_block(exchange *self)
{
    const dn_collective_call *call = self->call;
    if (!sends(call) || !receives(call) ||
        dn_signatures_match(outgoing(call, call->comm->rank), incoming(call, call->comm->rank)))
        return;
    describe(self, outgoing(call, call->comm->rank));
    note sent = self->note;
    describe(self, incoming(call, call->comm->rank));
    compare(&sent, self->size, &self->note, self->size, true);
}

static void describe_all_blocks(exchange *self)
{
    dn_signature all = DN_EMPTY_SIGNATURE;
    for (int rank = 0; rank < self->call->comm->size; rank++) {
        dn_signature block = incoming(self->call, rank);
        all = dn_signatures_join(all, block);
        self->note.lengths = dn_hash_pair(self->note.lengths, (uint64_t)block.bytes);
    }
    describe(self, all);
}

static void pass_round(const exchange *self)
{
    const dn_group *group = self->call->comm->group;
    if (group->size == 1)
        return;
    tell(self, dn_group_peer(group, (group->rank + 1) % group->size), RING);
    expect(self, dn_group_peer(group, (group->rank + group->size - 1) % group->size), RING);
}

static void check_between_groups(exchange *self)
{
    const dn_collective_call *call = self->call;
    describe(self, (dn_signature){0});
    if (call->root == MPI_ROOT || call->root == MPI_PROC_NULL)
        self->note.root = ROOTS_SIDE;
    pass_round(self);
    self->note.root = DN_NO_ROOT;
    if (call->comm->rank == 0) {
        tell(self, dn_comm_peer(call->comm, 0), LEADERS);
        expect(self, dn_comm_peer(call->comm, 0), LEADERS);
    }
    /* A neighbourhood collective fails here, and its arrays have no entries. */
    if (call->name != DN_BARRIER && call->name != DN_REDUCE_SCATTER &&
        call->name != DN_REDUCE_SCATTER_BLOCK && call->name < DN_NEIGHBOR_ALLGATHER)
        pair_ranks(self);
}

void dn_check_collective(const dn_collective_call *call)
{
    exchange self;
    self.call = call;
    self.note.name = call->name;
    self.note.form = call->form;
    self.note.root = call->root;
    self.note.op = call->op ? (int)call->op->code : NO_OP;
    self.note.lengths = 0;
    if (dn_comm_is_inter(call->comm)) {
        check_between_groups(&self);
        return;
    }
    bool is_local = call->name >= DN_NEIGHBOR_ALLGATHER;
    bool is_uneven = call->name == DN_GATHERV || call->name == DN_SCATTERV || call->name == DN_ALLTOALLV;
    if (!is_local)
        compare_own_block(&self);
    if (is_local || is_uneven || call->name == DN_BARRIER)
        describe(&self, (dn_signature){0});
    else if (call->receive_parts)
        describe_all_blocks(&self);
    else
        describe(&self, incoming(call, 0));
    pass_round(&self);
    if (is_local && call->comm->topology)
        pair_neighbors(&self, call->comm->topology);
    else if (is_uneven)
        pair_ranks(&self);
}

/* ---- At the end ---- */

static void report_alone(const note *call, size_t size, int absent)
{
    dn_finding_start("error", "rank %d never joined a collective, or took another part in it", absent);
    add_with_terms(call, size);
    dn_finding_print();
}

int dn_collectives_report_unmatched(void)
{
    int errors = 0;
    dn_lock_acquire(&lock);
    dn_list_each (link, &pending_notes) {
        pending_note *each = dn_container_of(link, pending_note, link);
        if (each->strand >= 0 && dn_receive_cancel(&each->request)) {
            if (errors++ < DN_MOST_FINDINGS)
                report_alone(&each->mine, each->size, dn_name_rank(each->peer));
            each->strand = -1; /* there is nothing to compare */
        }
        if (dn_request_is_complete(&each->request))
            conclude(each);
    }
    dn_lock_release(&lock);
    return errors;
}
