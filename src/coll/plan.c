#include "coll/plan.h"

#include "base/copy.h"
#include "base/memory.h"
#include "base/status.h"

typedef enum { SEND, RECEIVE, WAIT, COPY, REDUCE, BOARD } action;

typedef struct dn_step {
    action action;
    dn_buffer data; /* that is sent, received, or written by a copy or a reduction */
    union {
        dn_buffer source;
        dn_collective *nested;
        struct {
            dn_peer *peer;
            dn_envelope envelope;
        };
    };
} step;

/* A plan and its small allocations share the first of these. */
typedef struct dn_allocation {
    struct dn_allocation *older;
    size_t used, size;
    _Alignas(max_align_t) char bytes[];
} allocation;

enum { ALLOCATION_SIZE = 4096, FIRST_STEPS = 16 };

/* A message is matched by its context alone, since its source and tag carry the fingerprint. So the context
 * is the communicator's, plus steps for the plan's number and for the sender's rank. One bit marks the
 * traffic within one group of an intercommunicator, where senders are ranks of that group. */
enum { LOCAL_BIT = DN_LANE_COUNT, SENDER_STEP = 2 * LOCAL_BIT, PLAN_STEP = SENDER_STEP << DN_RANK_BITS };

/* ---- memory ---- */

static dn_spare spare; /* of ALLOCATION_SIZE */

static void *allocate(allocation **newest, size_t bytes)
{
    bytes = dn_round_up(bytes, _Alignof(max_align_t));
    allocation *block = *newest;
    if (!block || block->size - block->used < bytes) {
        size_t size = dn_max(bytes, ALLOCATION_SIZE);
        block = size == ALLOCATION_SIZE ? dn_spare_take(&spare, sizeof *block + size)
                                        : dn_allocate(sizeof *block + size);
        *block = (allocation){.older = *newest, .size = size};
        *newest = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

void *dn_plan_allocate(dn_plan *plan, size_t bytes)
{
    return allocate(&plan->allocations, bytes);
}

dn_buffer dn_plan_bytes(dn_plan *plan, dn_count bytes)
{
    return dn_bytes(dn_plan_allocate(plan, (size_t)bytes), (size_t)bytes);
}

dn_buffer dn_plan_scratch(dn_plan *plan, dn_buffer like)
{
    dn_count low, high;
    if (!dn_type_span(like.type, like.count, &low, &high))
        dn_fatal("%lld items of this datatype span more than 2^63 bytes", (long long)like.count);

    /* A user's operation may treat items as C structures: aligned, and with their padding. */
    low -= low & (dn_count)(_Alignof(max_align_t) - 1);
    high += like.type->alignment;
    return (dn_buffer){dn_displace(dn_plan_allocate(plan, (size_t)(high - low)), -low), like.count,
                       like.type};
}

/* ---- writing ---- */

dn_plan *dn_plan_new(dn_comm *comm, dn_op *op)
{
    allocation *memory = NULL;
    dn_plan *plan = allocate(&memory, sizeof *plan);
    *plan = (dn_plan){.collective.fingerprint = comm->coll.fingerprint,
                      .op = op,
                      .context = (comm->context | DN_LANE_COLLECTIVE) + ++comm->coll.sequence * PLAN_STEP,
                      .allocations = memory};
    dn_plan_address(plan, comm);
    if (op)
        dn_op_retain(op);
    return plan;
}

void dn_plan_among(dn_plan *plan, const dn_circle *circle)
{
    plan->rank = circle ? circle->rank : plan->comm->rank;
    plan->size = circle ? circle->size : plan->comm->peer_count;
    plan->ranks = circle ? circle->ranks : NULL;
}

dn_comm *dn_plan_address(dn_plan *plan, dn_comm *comm)
{
    dn_comm *previous = plan->comm;
    plan->comm = comm;
    dn_plan_among(plan, NULL);
    if (previous)
        plan->context ^= LOCAL_BIT;
    return previous;
}

static step *add_step(dn_plan *plan, action action, dn_buffer data)
{
    if (plan->step_count == plan->step_room) {
        plan->step_room = dn_max(2 * plan->step_room, FIRST_STEPS);
        step *steps = dn_plan_allocate(plan, (size_t)plan->step_room * sizeof *steps);
        dn_copy(steps, plan->steps, (size_t)plan->step_count * sizeof *steps);
        plan->steps = steps;
    }
    dn_type_retain(data.type);
    step *added = &plan->steps[plan->step_count++];
    added->action = action;
    added->data = data;
    return added;
}

static dn_envelope envelope_with(dn_context context, dn_fingerprint print)
{
    return (dn_envelope){context, (int)(print >> 32), (int)print};
}

static void add_message(dn_plan *plan, action action, dn_buffer data, int rank)
{
    if (rank == MPI_PROC_NULL)
        return;
    if (plan->ranks)
        rank = plan->ranks[rank];
    step *added = add_step(plan, action, data);
    added->peer = dn_comm_peer(plan->comm, rank);
    dn_context context = plan->context + (dn_context)(action == SEND ? plan->comm->rank : rank) * SENDER_STEP;
    context = dn_context_on_channel(context, dn_context_channel(plan->comm->context)); /* undoes a carry */
    added->envelope = action == SEND ? envelope_with(context, plan->collective.fingerprint)
                                     : (dn_envelope){context, MPI_ANY_SOURCE, MPI_ANY_TAG};
    plan->unwaited++;
    plan->most_unwaited = dn_max(plan->most_unwaited, plan->unwaited);
}

void dn_plan_send(dn_plan *plan, dn_buffer data, int rank)
{
    add_message(plan, SEND, data, rank);
}

void dn_plan_receive(dn_plan *plan, dn_buffer data, int rank)
{
    add_message(plan, RECEIVE, data, rank);
}

void dn_plan_wait(dn_plan *plan)
{
    if (plan->unwaited > 0)
        add_step(plan, WAIT, dn_no_data());
    plan->unwaited = 0;
}

static void add_local_step(dn_plan *plan, action action, dn_buffer source, dn_buffer target)
{
    if (dn_size_of(source) == 0)
        return;
    dn_type_retain(source.type);
    add_step(plan, action, target)->source = source;
}

void dn_plan_copy(dn_plan *plan, dn_buffer from, dn_buffer to)
{
    if (!dn_same_place(&from, &to))
        add_local_step(plan, COPY, from, to);
}

void dn_plan_reduce(dn_plan *plan, dn_buffer left, dn_buffer right)
{
    add_local_step(plan, REDUCE, left, right);
}

void dn_plan_board(dn_plan *plan, const dn_board_job *job, dn_stream *stream)
{
    add_step(plan, BOARD, job->send)->nested = dn_board_call_new(job, stream, plan->collective.fingerprint);
    plan->uses_boards = true;
}

/* ---- running ---- */

/* Only a receive has a wildcard: see add_message. */
static bool is_receive(const dn_request *request)
{
    return request->entry.envelope.tag == MPI_ANY_TAG;
}

static dn_fingerprint fingerprint_of(const dn_request *receive)
{
    return (uint64_t)receive->status.MPI_SOURCE << 32 | (uint32_t)receive->status.MPI_TAG;
}

/* Ranks that are out of step would wait for each other in vain. */
static void give_up(dn_plan *plan)
{
    for (int i = plan->ended; i < plan->started; i++)
        if (is_receive(&plan->requests[i]))
            dn_receive_cancel(&plan->requests[i]);
    plan->given_up = true;
}

static DN_COLD int judge(dn_plan *plan, const dn_request *receive)
{
    dn_fingerprint mine = plan->collective.fingerprint, theirs = fingerprint_of(receive);
    size_t bytes = (size_t)dn_status_bytes(&receive->status);
    if (plan->takes_short_blocks && !receive->error && dn_is_whole_block(mine, theirs, bytes)) {
        plan->collective.shortfall = dn_buffer_size(&receive->buffer) - bytes;
        return MPI_SUCCESS;
    }
    const dn_peer *sender = receive->state;
    int rank = dn_name_rank(sender->name);
    int code = dn_fingerprints_compare(mine, theirs, rank);
    if (code != MPI_SUCCESS && !dn_fingerprints_keep_step(mine, theirs))
        give_up(plan);
    if (code != MPI_SUCCESS || receive->error == MPI_SUCCESS)
        return code;
    return dn_error(receive->error, "in %s, rank %d sent %zu bytes, but this rank has room for %zu",
                    dn_fingerprint_describe(mine).text, rank, receive->message_size,
                    dn_buffer_size(&receive->buffer));
}

static bool messages_have_ended(dn_plan *plan)
{
    for (; plan->ended < plan->started; plan->ended++) {
        const dn_request *request = &plan->requests[plan->ended];
        if (!dn_request_is_complete(request)) {
            dn_collective_note_awaited(&plan->collective, request->state);
            return false;
        }
        if (is_receive(request) && !plan->collective.error &&
            dn_unlikely(request->error || fingerprint_of(request) != plan->collective.fingerprint))
            plan->collective.error = judge(plan, request);
    }
    plan->started = plan->ended = 0;
    return true;
}

static void copy(dn_plan *plan, const dn_buffer *from, const dn_buffer *to)
{
    size_t bytes = dn_buffer_size(from), room = dn_buffer_size(to);
    if (bytes > room && !plan->collective.error)
        plan->collective.error =
            dn_error(MPI_ERR_TRUNCATE, "this rank sends itself %zu bytes, but has room for %zu", bytes, room);
    dn_buffer_copy(to, from, dn_min(bytes, room));
}

static dn_request *request_for(dn_plan *plan, const step *message)
{
    dn_request *request = &plan->requests[plan->started++];
    request->state = message->peer; /* for reports, since a receive keeps no peer */
    return request;
}

/* A broadcast that came short, or wrong, must not be passed on as if it had filled the buffer. */
static bool relays_flaw(const dn_plan *plan)
{
    return dn_unlikely(plan->collective.shortfall || plan->collective.error) &&
           dn_fingerprint_name(plan->collective.fingerprint) == DN_BCAST;
}

/* It has the root's size, or after an error none, which every reader refuses. */
static dn_fingerprint relayed_fingerprint(const dn_plan *plan, const dn_buffer *data)
{
    dn_count bytes = (dn_count)(dn_buffer_size(data) - plan->collective.shortfall);
    return dn_fingerprint_with_size(plan->collective.fingerprint,
                                    plan->collective.error ? DN_NO_SIZE : bytes);
}

static void send(dn_plan *plan, const step *message, const dn_buffer *data, dn_envelope envelope)
{
    if (!dn_send_now(data, message->peer, envelope))
        dn_send_start(request_for(plan, message), data, message->peer, envelope);
}

static DN_COLD void relay_flaw(dn_plan *plan, const step *message)
{
    dn_buffer data = message->data;
    size_t room = dn_buffer_size(&data), bytes = room - plan->collective.shortfall;
    if (bytes < room && bytes % (size_t)data.type->size == 0) {
        data.count = (dn_count)bytes / data.type->size;
    } else if (bytes < room) {
        if (!plan->packed_prefix)
            plan->packed_prefix = dn_plan_allocate(plan, room);
        if (plan->started == 0) /* else an earlier send is reading it */
            dn_pack(&data, 0, plan->packed_prefix, bytes);
        data = dn_bytes(plan->packed_prefix, bytes);
    }
    send(plan, message, &data,
         envelope_with(message->envelope.context, relayed_fingerprint(plan, &message->data)));
}

static dn_task_state advance_nested(dn_plan *plan, const step *board)
{
    dn_collective *nested = board->nested;
    if (relays_flaw(plan)) {
        nested->fingerprint = relayed_fingerprint(plan, &board->data);
        nested->shortfall = plan->collective.shortfall;
    }
    dn_task_state state = nested->kind->advance(nested);
    dn_collective_note_awaited(&plan->collective, nested->awaited);
    if (state != DN_TASK_DONE || plan->collective.error)
        return state;
    plan->collective.error = nested->error;
    if (plan->takes_short_blocks)
        plan->collective.shortfall = nested->shortfall;
    else if (dn_unlikely(nested->shortfall) && !nested->error)
        plan->collective.error =
            dn_error(MPI_ERR_COUNT, "this rank called %s, but the root sent %zu bytes fewer",
                     dn_fingerprint_describe(nested->fingerprint).text, nested->shortfall);
    return state;
}

static dn_task_state take_step(dn_plan *plan, const step *next)
{
    switch (next->action) {
    case SEND:
        if (relays_flaw(plan))
            relay_flaw(plan, next);
        else
            send(plan, next, &next->data, next->envelope);
        break;
    case RECEIVE:
        dn_receive_start(request_for(plan, next), &next->data, next->envelope);
        break;
    case WAIT:
        return messages_have_ended(plan) ? DN_TASK_DONE : DN_TASK_IDLE;
    case COPY:
        copy(plan, &next->source, &next->data);
        break;
    case REDUCE:
        dn_op_apply(plan->op, next->source.base, next->data.base, next->data.count, next->data.type);
        break;
    case BOARD:
        return advance_nested(plan, next);
    }
    return DN_TASK_DONE;
}

static void begin(dn_collective *collective)
{
    dn_plan *plan = dn_container_of(collective, dn_plan, collective);
    plan->next_step = 0;
    plan->given_up = false;
    collective->shortfall = 0;
    /* They take their turns now, since pending plans may reach these steps in another order on each rank. */
    for (int i = 0; plan->uses_boards && i < plan->step_count; i++)
        if (plan->steps[i].action == BOARD) {
            dn_collective *nested = plan->steps[i].nested;
            nested->error = MPI_SUCCESS;
            nested->fingerprint = collective->fingerprint;
            nested->kind->begin(nested);
        }
}

static dn_task_state advance(dn_collective *collective)
{
    dn_plan *plan = dn_container_of(collective, dn_plan, collective);
    int first = plan->next_step;
    for (; plan->next_step < plan->step_count; plan->next_step++) {
        const step *next = &plan->steps[plan->next_step];
        /* A turn on the boards that was not used would hold up every later one. */
        if (dn_unlikely(plan->given_up) && next->action != BOARD)
            continue;
        dn_task_state state = take_step(plan, next);
        if (state != DN_TASK_DONE)
            return plan->next_step > first ? DN_TASK_MOVED : state;
    }
    return DN_TASK_DONE;
}

static void destroy(dn_collective *collective)
{
    dn_plan *plan = dn_container_of(collective, dn_plan, collective);
    for (int i = 0; i < plan->step_count; i++) {
        dn_type_release(plan->steps[i].data.type);
        if (plan->steps[i].action == COPY || plan->steps[i].action == REDUCE)
            dn_type_release(plan->steps[i].source.type);
        if (plan->steps[i].action == BOARD)
            plan->steps[i].nested->kind->destroy(plan->steps[i].nested);
    }
    if (plan->op)
        dn_op_release(plan->op);
    for (allocation *block = plan->allocations, *older; block; block = older) {
        older = block->older;
        if (block->size == ALLOCATION_SIZE)
            dn_spare_give(&spare, block);
        else
            free(block);
    }
}

static const dn_collective_kind plan_kind = {begin, advance, destroy};

int dn_plan_run(dn_plan *plan, dn_form form)
{
    plan->requests = dn_plan_allocate(plan, (size_t)plan->most_unwaited * sizeof *plan->requests);
    for (int i = 0; form.persistent && i < plan->step_count; i++)
        if (plan->steps[i].action == BOARD)
            dn_board_call_persist(plan->steps[i].nested);
    if (form.request) {
        dn_collective_submit(&plan->collective, &plan_kind, plan->comm, form);
        return MPI_SUCCESS;
    }
    int code = dn_collective_complete(&plan->collective, &plan_kind, plan->comm);
    destroy(&plan->collective);
    return code;
}
