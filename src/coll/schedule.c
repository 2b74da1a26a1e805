#include "coll/schedule.h"

#include "base/memory.h"
#include "base/status.h"
#include "memory/copy.h"

typedef enum { SEND, RECEIVE, WAIT, COPY, REDUCE, SEGMENT } action;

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

/* A schedule and its small allocations share the first of these. */
typedef struct dn_allocation {
    struct dn_allocation *older;
    size_t used, size;
    _Alignas(max_align_t) char bytes[];
} allocation;

enum { ALLOCATION_SIZE = 4096, FIRST_STEPS = 16 };

/* A message is matched by its context alone, since its source and tag carry the fingerprint. So the context
 * is the communicator's, plus steps for the schedule's number and for the sender's rank. One bit marks the
 * traffic within one group of an intercommunicator, where senders are ranks of that group. */
enum {
    LOCAL_BIT = DN_SUBCONTEXT_COUNT,
    SENDER_STEP = 2 * LOCAL_BIT,
    SCHEDULE_STEP = SENDER_STEP << DN_RANK_BITS
};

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

void *dn_schedule_allocate(dn_schedule *schedule, size_t bytes)
{
    return allocate(&schedule->allocations, bytes);
}

dn_buffer dn_schedule_bytes(dn_schedule *schedule, dn_count bytes)
{
    return dn_bytes(dn_schedule_allocate(schedule, (size_t)bytes), (size_t)bytes);
}

dn_buffer dn_schedule_scratch(dn_schedule *schedule, dn_buffer like)
{
    dn_count low, high;
    if (!dn_type_span(like.type, like.count, &low, &high))
        dn_fatal("%lld items of this datatype span more than 2^63 bytes", (long long)like.count);

    /* A user's operation may treat items as C structures: aligned, and with their padding. */
    low -= low & (dn_count)(_Alignof(max_align_t) - 1);
    high += like.type->alignment;
    return (dn_buffer){dn_displace(dn_schedule_allocate(schedule, (size_t)(high - low)), -low), like.count,
                       like.type};
}

/* ---- writing ---- */

dn_schedule *dn_schedule_new(dn_comm *comm, dn_op *op)
{
    allocation *memory = NULL;
    dn_schedule *schedule = allocate(&memory, sizeof *schedule);
    *schedule = (dn_schedule){.collective.fingerprint = comm->coll.fingerprint,
                              .op = op,
                              .context = (comm->context | DN_SUBCONTEXT_COLLECTIVE) +
                                         ++comm->coll.sequence * SCHEDULE_STEP,
                              .allocations = memory};
    dn_schedule_address(schedule, comm);
    if (op)
        dn_op_retain(op);
    return schedule;
}

void dn_schedule_among(dn_schedule *schedule, const dn_circle *circle)
{
    schedule->rank = circle ? circle->rank : schedule->comm->rank;
    schedule->size = circle ? circle->size : schedule->comm->peer_count;
    schedule->ranks = circle ? circle->ranks : NULL;
}

dn_comm *dn_schedule_address(dn_schedule *schedule, dn_comm *comm)
{
    dn_comm *previous = schedule->comm;
    schedule->comm = comm;
    dn_schedule_among(schedule, NULL);
    if (previous)
        schedule->context ^= LOCAL_BIT;
    return previous;
}

static step *add_step(dn_schedule *schedule, action action, dn_buffer data)
{
    if (schedule->step_count == schedule->step_room) {
        schedule->step_room = dn_max(2 * schedule->step_room, FIRST_STEPS);
        step *steps = dn_schedule_allocate(schedule, (size_t)schedule->step_room * sizeof *steps);
        dn_copy(steps, schedule->steps, (size_t)schedule->step_count * sizeof *steps);
        schedule->steps = steps;
    }
    dn_type_retain(data.type);
    step *added = &schedule->steps[schedule->step_count++];
    added->action = action;
    added->data = data;
    return added;
}

static dn_envelope envelope_with(dn_context context, dn_fingerprint print)
{
    return (dn_envelope){context, (int)(print >> 32), (int)print};
}

static void add_message(dn_schedule *schedule, action action, dn_buffer data, int rank)
{
    if (rank == MPI_PROC_NULL)
        return;
    if (schedule->ranks)
        rank = schedule->ranks[rank];
    step *added = add_step(schedule, action, data);
    added->peer = dn_comm_peer(schedule->comm, rank);
    dn_context context =
        schedule->context + (dn_context)(action == SEND ? schedule->comm->rank : rank) * SENDER_STEP;
    context = dn_context_on_vci(context, dn_context_vci(schedule->comm->context)); /* undoes a carry */
    added->envelope = action == SEND ? envelope_with(context, schedule->collective.fingerprint)
                                     : (dn_envelope){context, MPI_ANY_SOURCE, MPI_ANY_TAG};
    schedule->unwaited++;
    schedule->most_unwaited = dn_max(schedule->most_unwaited, schedule->unwaited);
}

void dn_schedule_send(dn_schedule *schedule, dn_buffer data, int rank)
{
    add_message(schedule, SEND, data, rank);
}

void dn_schedule_receive(dn_schedule *schedule, dn_buffer data, int rank)
{
    add_message(schedule, RECEIVE, data, rank);
}

void dn_schedule_wait(dn_schedule *schedule)
{
    if (schedule->unwaited > 0)
        add_step(schedule, WAIT, dn_no_data());
    schedule->unwaited = 0;
}

static void add_local_step(dn_schedule *schedule, action action, dn_buffer source, dn_buffer target)
{
    if (dn_size_of(source) == 0)
        return;
    dn_type_retain(source.type);
    add_step(schedule, action, target)->source = source;
}

void dn_schedule_copy(dn_schedule *schedule, dn_buffer from, dn_buffer to)
{
    if (!dn_same_place(&from, &to))
        add_local_step(schedule, COPY, from, to);
}

void dn_schedule_reduce(dn_schedule *schedule, dn_buffer left, dn_buffer right)
{
    add_local_step(schedule, REDUCE, left, right);
}

void dn_schedule_segment(dn_schedule *schedule, const dn_segment_job *job, dn_stream *stream)
{
    add_step(schedule, SEGMENT, job->send)->nested =
        dn_segment_call_new(job, stream, schedule->collective.fingerprint);
    schedule->uses_segments = true;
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
static void give_up(dn_schedule *schedule)
{
    for (int i = schedule->ended; i < schedule->started; i++)
        if (is_receive(&schedule->requests[i]))
            dn_receive_cancel(&schedule->requests[i]);
    schedule->given_up = true;
}

static DN_COLD int judge(dn_schedule *schedule, const dn_request *receive)
{
    dn_fingerprint mine = schedule->collective.fingerprint, theirs = fingerprint_of(receive);
    size_t bytes = (size_t)dn_status_bytes(&receive->status);
    if (schedule->takes_short_blocks && !receive->error && dn_is_whole_block(mine, theirs, bytes)) {
        schedule->collective.shortfall = dn_buffer_size(&receive->buffer) - bytes;
        return MPI_SUCCESS;
    }
    const dn_peer *sender = receive->state;
    int rank = dn_name_rank(sender->name);
    int code = dn_fingerprints_compare(mine, theirs, rank);
    if (code != MPI_SUCCESS && !dn_fingerprints_keep_step(mine, theirs))
        give_up(schedule);
    if (code != MPI_SUCCESS || receive->error == MPI_SUCCESS)
        return code;
    return dn_error(receive->error, "in %s, rank %d sent %zu bytes, but this rank has room for %zu",
                    dn_fingerprint_describe(mine).text, rank, receive->message_size,
                    dn_buffer_size(&receive->buffer));
}

static bool messages_have_ended(dn_schedule *schedule)
{
    for (; schedule->ended < schedule->started; schedule->ended++) {
        const dn_request *request = &schedule->requests[schedule->ended];
        if (!dn_request_is_complete(request)) {
            dn_collective_note_awaited(&schedule->collective, request->state);
            return false;
        }
        if (is_receive(request) && !schedule->collective.error &&
            dn_unlikely(request->error || fingerprint_of(request) != schedule->collective.fingerprint))
            schedule->collective.error = judge(schedule, request);
    }
    schedule->started = schedule->ended = 0;
    return true;
}

static void copy(dn_schedule *schedule, const dn_buffer *from, const dn_buffer *to)
{
    size_t bytes = dn_buffer_size(from), room = dn_buffer_size(to);
    if (bytes > room && !schedule->collective.error)
        schedule->collective.error =
            dn_error(MPI_ERR_TRUNCATE, "this rank sends itself %zu bytes, but has room for %zu", bytes, room);
    dn_buffer_copy(to, from, dn_min(bytes, room));
}

static dn_request *request_for(dn_schedule *schedule, const step *message)
{
    dn_request *request = &schedule->requests[schedule->started++];
    request->state = message->peer; /* for reports, since a receive keeps no peer */
    return request;
}

/* A broadcast that came short, or wrong, must not be passed on as if it had filled the buffer. */
static bool forwards_flaw(const dn_schedule *schedule)
{
    return dn_unlikely(schedule->collective.shortfall || schedule->collective.error) &&
           dn_fingerprint_name(schedule->collective.fingerprint) == DN_BCAST;
}

/* It has the root's size, or after an error none, which every reader refuses. */
static dn_fingerprint forwarded_fingerprint(const dn_schedule *schedule, const dn_buffer *data)
{
    dn_count bytes = (dn_count)(dn_buffer_size(data) - schedule->collective.shortfall);
    return dn_fingerprint_with_size(schedule->collective.fingerprint,
                                    schedule->collective.error ? DN_NO_SIZE : bytes);
}

static void send(dn_schedule *schedule, const step *message, const dn_buffer *data, dn_envelope envelope)
{
    if (!dn_send_now(data, message->peer, envelope))
        dn_send_start(request_for(schedule, message), data, message->peer, envelope);
}

static DN_COLD void forward_flaw(dn_schedule *schedule, const step *message)
{
    dn_buffer data = message->data;
    size_t room = dn_buffer_size(&data), bytes = room - schedule->collective.shortfall;
    if (bytes < room && bytes % (size_t)data.type->size == 0) {
        data.count = (dn_count)bytes / data.type->size;
    } else if (bytes < room) {
        if (!schedule->packed_prefix)
            schedule->packed_prefix = dn_schedule_allocate(schedule, room);
        if (schedule->started == 0) /* else an earlier send is reading it */
            dn_pack(&data, 0, schedule->packed_prefix, bytes);
        data = dn_bytes(schedule->packed_prefix, bytes);
    }
    send(schedule, message, &data,
         envelope_with(message->envelope.context, forwarded_fingerprint(schedule, &message->data)));
}

static dn_hook_state advance_nested(dn_schedule *schedule, const step *segment)
{
    dn_collective *nested = segment->nested;
    if (forwards_flaw(schedule)) {
        nested->fingerprint = forwarded_fingerprint(schedule, &segment->data);
        nested->shortfall = schedule->collective.shortfall;
    }
    dn_hook_state state = nested->kind->advance(nested);
    dn_collective_note_awaited(&schedule->collective, nested->awaited);
    if (state != DN_HOOK_DONE || schedule->collective.error)
        return state;
    schedule->collective.error = nested->error;
    if (schedule->takes_short_blocks)
        schedule->collective.shortfall = nested->shortfall;
    else if (dn_unlikely(nested->shortfall) && !nested->error)
        schedule->collective.error =
            dn_error(MPI_ERR_COUNT, "this rank called %s, but the root sent %zu bytes fewer",
                     dn_fingerprint_describe(nested->fingerprint).text, nested->shortfall);
    return state;
}

static dn_hook_state take_step(dn_schedule *schedule, const step *next)
{
    switch (next->action) {
    case SEND:
        if (forwards_flaw(schedule))
            forward_flaw(schedule, next);
        else
            send(schedule, next, &next->data, next->envelope);
        break;
    case RECEIVE:
        dn_receive_start(request_for(schedule, next), &next->data, next->envelope);
        break;
    case WAIT:
        return messages_have_ended(schedule) ? DN_HOOK_DONE : DN_HOOK_IDLE;
    case COPY:
        copy(schedule, &next->source, &next->data);
        break;
    case REDUCE:
        dn_op_apply(schedule->op, next->source.base, next->data.base, next->data.count, next->data.type);
        break;
    case SEGMENT:
        return advance_nested(schedule, next);
    }
    return DN_HOOK_DONE;
}

static void begin(dn_collective *collective)
{
    dn_schedule *schedule = dn_container_of(collective, dn_schedule, collective);
    schedule->next_step = 0;
    schedule->given_up = false;
    collective->shortfall = 0;
    /* They take their turns now, since pending schedules may reach these steps in another order on each rank.
     */
    for (int i = 0; schedule->uses_segments && i < schedule->step_count; i++)
        if (schedule->steps[i].action == SEGMENT) {
            dn_collective *nested = schedule->steps[i].nested;
            nested->error = MPI_SUCCESS;
            nested->fingerprint = collective->fingerprint;
            nested->kind->begin(nested);
        }
}

static dn_hook_state advance(dn_collective *collective)
{
    dn_schedule *schedule = dn_container_of(collective, dn_schedule, collective);
    int first = schedule->next_step;
    for (; schedule->next_step < schedule->step_count; schedule->next_step++) {
        const step *next = &schedule->steps[schedule->next_step];
        /* A turn on the segments that was not used would hold up every later one. */
        if (dn_unlikely(schedule->given_up) && next->action != SEGMENT)
            continue;
        dn_hook_state state = take_step(schedule, next);
        if (state != DN_HOOK_DONE)
            return schedule->next_step > first ? DN_HOOK_MOVED : state;
    }
    return DN_HOOK_DONE;
}

static void destroy(dn_collective *collective)
{
    dn_schedule *schedule = dn_container_of(collective, dn_schedule, collective);
    for (int i = 0; i < schedule->step_count; i++) {
        dn_type_release(schedule->steps[i].data.type);
        if (schedule->steps[i].action == COPY || schedule->steps[i].action == REDUCE)
            dn_type_release(schedule->steps[i].source.type);
        if (schedule->steps[i].action == SEGMENT)
            schedule->steps[i].nested->kind->destroy(schedule->steps[i].nested);
    }
    if (schedule->op)
        dn_op_release(schedule->op);
    for (allocation *block = schedule->allocations, *older; block; block = older) {
        older = block->older;
        if (block->size == ALLOCATION_SIZE)
            dn_spare_give(&spare, block);
        else
            free(block);
    }
}

static const dn_collective_kind schedule_kind = {begin, advance, destroy};

int dn_schedule_run(dn_schedule *schedule, dn_form form)
{
    schedule->requests =
        dn_schedule_allocate(schedule, (size_t)schedule->most_unwaited * sizeof *schedule->requests);
    for (int i = 0; form.persistent && i < schedule->step_count; i++)
        if (schedule->steps[i].action == SEGMENT)
            dn_segment_call_persist(schedule->steps[i].nested);
    if (form.request) {
        dn_collective_submit(&schedule->collective, &schedule_kind, schedule->comm, form);
        return MPI_SUCCESS;
    }
    int code = dn_collective_complete(&schedule->collective, &schedule_kind, schedule->comm);
    destroy(&schedule->collective);
    return code;
}
