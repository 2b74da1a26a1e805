/* A schedule's sends, receives, copies and reductions, and its judgement of what arrives. */
#include "base/status.h"
#include "coll/schedule.h"

/* ---- addressing ----
 *
 * A message is matched by its context alone, since its source and tag carry the fingerprint. So the context
 * is the communicator's, plus multiples of the call's number and of the sender's rank. One bit marks the
 * traffic within one group of an intercommunicator, where senders are ranks of that group. */

enum { LOCAL_BIT = DN_SUBCONTEXT_COUNT, PER_SENDER = 2 * LOCAL_BIT, PER_CALL = PER_SENDER << DN_RANK_BITS };

void dn_schedule_among(dn_schedule *schedule, const dn_circle *circle)
{
    schedule->rank = circle ? circle->rank : schedule->comm->rank;
    schedule->size = circle ? circle->size : schedule->comm->peer_count;
    schedule->ranks = circle ? circle->ranks : NULL;
    schedule->leaders_of = circle ? circle->leaders_of : NULL;
}

dn_comm *dn_schedule_address(dn_schedule *schedule, dn_comm *comm)
{
    dn_comm *previous = schedule->comm;
    schedule->context = previous
                            ? schedule->context ^ LOCAL_BIT
                            : (comm->context | DN_SUBCONTEXT_COLLECTIVE) + comm->coll.sequence * PER_CALL;
    schedule->comm = comm;
    dn_schedule_among(schedule, NULL);
    return previous;
}

dn_partner dn_schedule_partner(const dn_schedule *schedule, int rank)
{
    if (schedule->ranks)
        rank = schedule->ranks[rank];
    else if (schedule->leaders_of)
        rank = dn_placement_rank(schedule->leaders_of, rank, 0);
    return (dn_partner){schedule->comm, schedule->context, rank};
}

/* The sum may carry into the bits of the VCI, so those are put back. */
static dn_context context_of(dn_partner partner, int sender)
{
    return dn_context_on_vci(partner.context + (dn_context)sender * PER_SENDER,
                             dn_context_vci(partner.comm->context));
}

static dn_envelope envelope_from(dn_partner sender)
{
    return (dn_envelope){context_of(sender, sender.rank), MPI_ANY_SOURCE, MPI_ANY_TAG};
}

static dn_fingerprint fingerprint_in(const MPI_Status *status)
{
    return (uint64_t)status->MPI_SOURCE << 32 | (uint32_t)status->MPI_TAG;
}

/* ---- messages in flight ----
 *
 * They form a list, whose links are used again after each wait. Those from `*unended` up to `*unused` have
 * not been seen to end. */

typedef struct dn_flight {
    struct dn_flight *next;
    bool is_receive;
    dn_request request; /* whose `state` is the peer, since a receive keeps none */
} flight;

static dn_request *new_flight(dn_schedule *schedule, dn_peer *peer, bool is_receive)
{
    flight *self = *schedule->unused;
    if (!self) {
        self = *schedule->unused = dn_schedule_array(schedule, flight, 1);
        self->next = NULL;
    }
    self->request.state = peer;
    self->is_receive = is_receive;
    schedule->unused = &self->next;
    return &self->request;
}

/* The part of a broadcast's buffer that the root has filled. */
static DN_COLD dn_buffer filled_part(dn_schedule *schedule, dn_buffer data)
{
    size_t room = dn_buffer_size(&data), bytes = room - schedule->shortfall;
    if (bytes % (size_t)data.type->size == 0)
        return dn_slice(data, 0, (dn_count)bytes / data.type->size);
    if (!schedule->packed_prefix)
        schedule->packed_prefix = dn_schedule_allocate(schedule, room);
    if (schedule->unused == &schedule->flights) /* else an earlier send has packed it, and is reading it */
        dn_pack(&data, 0, schedule->packed_prefix, bytes);
    return dn_bytes(schedule->packed_prefix, bytes);
}

void dn_schedule_start_send(dn_schedule *schedule, const dn_buffer *data, dn_partner to)
{
    dn_buffer sent = dn_unlikely(schedule->shortfall) ? filled_part(schedule, *data) : *data;
    dn_fingerprint print = dn_schedule_outgoing_fingerprint(schedule);
    dn_envelope envelope = {context_of(to, to.comm->rank), (int)(print >> 32), (int)print};
    dn_peer *peer = dn_comm_peer(to.comm, to.rank);
    if (!dn_send_now(&sent, peer, envelope))
        dn_send_start(new_flight(schedule, peer, false), &sent, peer, envelope);
    dn_sources_flush(); /* others wait for it, so it is no part of a burst */
}

void dn_schedule_start_receive(dn_schedule *schedule, const dn_buffer *data, dn_partner from)
{
    dn_receive_start(new_flight(schedule, dn_comm_peer(from.comm, from.rank), true), data,
                     envelope_from(from));
}

/* ---- judging ---- */

/* The first error stands, but any other says more than a block that was too small. */
static bool has_room_for_error(const dn_schedule *schedule)
{
    return !schedule->error || schedule->error == MPI_ERR_COUNT;
}

void dn_schedule_judge(dn_schedule *schedule, dn_name sender, dn_fingerprint theirs, size_t bytes,
                       size_t room)
{
    dn_fingerprint mine = schedule->fingerprint;
    if (schedule->takes_short_blocks && bytes <= room && dn_is_whole_block(mine, theirs, bytes)) {
        if (dn_fingerprint_name(mine) == DN_BCAST)
            schedule->shortfall = room - bytes;
        return;
    }
    if (!has_room_for_error(schedule))
        return;
    int rank = dn_name_rank(sender), code = dn_fingerprints_compare(mine, theirs, rank);
    if (code == MPI_SUCCESS && bytes > room)
        code = dn_error(MPI_ERR_TRUNCATE, "in %s, rank %d sent %zu bytes, but this rank has room for %zu",
                        dn_fingerprint_describe(mine).text, rank, bytes, room);
    if (code != MPI_SUCCESS)
        schedule->error = code;
}

/* Ranks that are in different collectives would wait for each other in vain. */
static DN_COLD void judge_message(dn_schedule *schedule, const dn_peer *sender, dn_fingerprint theirs,
                                  size_t bytes, size_t room)
{
    dn_schedule_judge(schedule, sender->name, theirs, bytes, room);
    if (!schedule->error || dn_fingerprints_keep_step(schedule->fingerprint, theirs))
        return;
    for (flight **link = schedule->unended; link != schedule->unused; link = &(*link)->next)
        if ((*link)->is_receive)
            dn_receive_cancel(&(*link)->request);
    schedule->has_given_up = true;
}

dn_message *dn_schedule_probe(dn_schedule *schedule, dn_partner from, size_t *bytes)
{
    MPI_Status status;
    dn_peer *sender = dn_comm_peer(from.comm, from.rank);
    dn_message *message = dn_message_take(envelope_from(from), &status);
    dn_schedule_note_awaited(schedule, sender);
    if (!message)
        return NULL;
    *bytes = (size_t)dn_status_bytes(&status);
    if (!dn_fingerprints_keep_step(schedule->fingerprint, fingerprint_in(&status)))
        judge_message(schedule, sender, fingerprint_in(&status), *bytes, *bytes);
    return message;
}

dn_hook_state dn_schedule_await_messages(dn_schedule *schedule, dn_step *step)
{
    (void)step;
    for (; schedule->unended != schedule->unused; schedule->unended = &(*schedule->unended)->next) {
        const flight *next = *schedule->unended;
        const dn_request *request = &next->request;
        if (!dn_request_is_complete(request)) {
            dn_schedule_note_awaited(schedule, request->state);
            return DN_HOOK_IDLE;
        }
        dn_fingerprint theirs = fingerprint_in(&request->status);
        if (next->is_receive && dn_unlikely(request->error || theirs != schedule->fingerprint) &&
            !schedule->has_given_up)
            judge_message(schedule, request->state, theirs,
                          request->error ? request->message_size : (size_t)dn_status_bytes(&request->status),
                          dn_buffer_size(&request->buffer));
    }
    schedule->unended = schedule->unused = &schedule->flights;
    return DN_HOOK_DONE;
}

/* ---- steps ---- */

typedef struct {
    dn_step step;
    dn_buffer data;
    dn_partner partner;
} message_step;

typedef struct {
    dn_step step;
    dn_buffer source, target;
} local_step;

static dn_hook_state send(dn_schedule *schedule, dn_step *step)
{
    const message_step *self = (const message_step *)step;
    dn_schedule_start_send(schedule, &self->data, self->partner);
    return DN_HOOK_DONE;
}

static dn_hook_state receive(dn_schedule *schedule, dn_step *step)
{
    const message_step *self = (const message_step *)step;
    dn_schedule_start_receive(schedule, &self->data, self->partner);
    return DN_HOOK_DONE;
}

void dn_schedule_copy_now(dn_schedule *schedule, const dn_buffer *from, const dn_buffer *to)
{
    size_t bytes = dn_buffer_size(from), room = dn_buffer_size(to);
    if (bytes > room && has_room_for_error(schedule))
        schedule->error =
            dn_error(MPI_ERR_TRUNCATE, "a block has %zu bytes, but this rank has room for %zu", bytes, room);
    dn_buffer_move(*to, *from, 0, dn_min(bytes, room));
}

static dn_hook_state copy(dn_schedule *schedule, dn_step *step)
{
    const local_step *self = (const local_step *)step;
    dn_schedule_copy_now(schedule, &self->source, &self->target);
    return DN_HOOK_DONE;
}

static dn_hook_state reduce(dn_schedule *schedule, dn_step *step)
{
    const local_step *self = (const local_step *)step;
    dn_op_apply(schedule->op, self->source.base, self->target.base, self->target.count, self->target.type);
    return DN_HOOK_DONE;
}

static void add_message(dn_schedule *schedule, dn_step_function *take, dn_buffer data, int rank)
{
    if (rank == MPI_PROC_NULL)
        return;
    message_step *self = dn_schedule_add(schedule, take, sizeof *self);
    self->data = data;
    self->partner = dn_schedule_partner(schedule, rank);
    dn_schedule_hold(schedule, data.type);
    dn_schedule_expect_messages(schedule);
}

static void add_local_step(dn_schedule *schedule, dn_step_function *take, dn_buffer source, dn_buffer target)
{
    if (dn_size_of(source) == 0)
        return;
    local_step *self = dn_schedule_add(schedule, take, sizeof *self);
    self->source = source;
    self->target = target;
    dn_schedule_hold(schedule, source.type);
    dn_schedule_hold(schedule, target.type);
}

void dn_schedule_send(dn_schedule *schedule, dn_buffer data, int rank)
{
    add_message(schedule, send, data, rank);
}

void dn_schedule_receive(dn_schedule *schedule, dn_buffer data, int rank)
{
    add_message(schedule, receive, data, rank);
}

void dn_schedule_wait(dn_schedule *schedule)
{
    if (schedule->has_unwaited) {
        dn_step *step = dn_schedule_add(schedule, dn_schedule_await_messages, sizeof *step);
        step->is_owed = true;
    }
    schedule->has_unwaited = false;
}

void dn_schedule_copy(dn_schedule *schedule, dn_buffer from, dn_buffer to)
{
    if (!dn_same_place(&from, &to))
        add_local_step(schedule, copy, from, to);
}

void dn_schedule_reduce(dn_schedule *schedule, dn_buffer left, dn_buffer right)
{
    add_local_step(schedule, reduce, left, right);
}
