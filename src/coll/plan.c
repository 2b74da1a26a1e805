#include "coll/plan.h"

#include "base/copy.h"
#include "base/memory.h"

typedef enum { SEND, RECEIVE, WAIT, COPY, REDUCE } action;

typedef struct dn_step {
    action action;
    dn_buffer data; /* that is sent, received, or written by a copy or a reduction */
    union {
        dn_buffer source;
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

/* The lowest bit of a tag marks the traffic within one group of an intercommunicator, where sources are
 * ranks of that group. Persistent plans have tags of their own, since they last while the count wraps. */
enum { LOCAL_TAG = 1, PERSISTENT_TAG = 2, TAG_STEP = 4, SEQUENCES = 1 << 29 };

/* ---- memory ---- */

static void *allocate(allocation **newest, size_t bytes)
{
    bytes = dn_round_up(bytes, _Alignof(max_align_t));
    allocation *block = *newest;
    if (!block || block->size - block->used < bytes) {
        size_t size = dn_max(bytes, ALLOCATION_SIZE);
        block = dn_allocate(sizeof *block + size);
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

dn_plan *dn_plan_new(dn_comm *comm, dn_op *op, dn_form form)
{
    allocation *memory = NULL;
    dn_plan *plan = allocate(&memory, sizeof *plan);
    int sequence = (int)(comm->coll.sequence++ % SEQUENCES);
    *plan = (dn_plan){.op = op,
                      .context = comm->context | DN_LANE_COLLECTIVE,
                      .tag = sequence * TAG_STEP + (form.persistent ? PERSISTENT_TAG : 0),
                      .allocations = memory};
    dn_plan_address(plan, comm);
    if (op)
        dn_op_retain(op);
    return plan;
}

dn_comm *dn_plan_address(dn_plan *plan, dn_comm *comm)
{
    dn_comm *previous = plan->comm;
    plan->comm = comm;
    plan->rank = comm->rank;
    plan->size = comm->peer_count;
    if (previous)
        plan->tag ^= LOCAL_TAG;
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

static void add_message(dn_plan *plan, action action, dn_buffer data, int rank)
{
    if (rank == MPI_PROC_NULL)
        return;
    step *added = add_step(plan, action, data);
    added->peer = dn_comm_peer(plan->comm, rank);
    added->envelope = (dn_envelope){
        .context = plan->context, .source = action == SEND ? plan->rank : rank, .tag = plan->tag};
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

/* ---- running ---- */

static bool messages_have_ended(dn_plan *plan)
{
    for (; plan->ended < plan->started; plan->ended++) {
        const dn_request *request = &plan->requests[plan->ended];
        if (!dn_request_is_complete(request))
            return false;
        if (!plan->collective.error)
            plan->collective.error = dn_request_outcome(request);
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

/* False if the step must be tried again. */
static bool take_step(dn_plan *plan, const step *next)
{
    switch (next->action) {
    case SEND:
        if (!dn_send_now(&next->data, next->peer, next->envelope))
            dn_send_start(&plan->requests[plan->started++], &next->data, next->peer, next->envelope);
        break;
    case RECEIVE:
        dn_receive_start(&plan->requests[plan->started++], &next->data, next->envelope);
        break;
    case WAIT:
        return messages_have_ended(plan);
    case COPY:
        copy(plan, &next->source, &next->data);
        break;
    case REDUCE:
        dn_op_apply(plan->op, next->source.base, next->data.base, next->data.count, next->data.type);
        break;
    }
    return true;
}

static void begin(dn_collective *collective)
{
    dn_container_of(collective, dn_plan, collective)->next_step = 0;
}

static dn_task_state advance(dn_collective *collective)
{
    dn_plan *plan = dn_container_of(collective, dn_plan, collective);
    int first = plan->next_step;
    for (; plan->next_step < plan->step_count; plan->next_step++)
        if (!take_step(plan, &plan->steps[plan->next_step]))
            return plan->next_step > first ? DN_TASK_MOVED : DN_TASK_IDLE;
    return DN_TASK_DONE;
}

static void destroy(dn_collective *collective)
{
    dn_plan *plan = dn_container_of(collective, dn_plan, collective);
    for (int i = 0; i < plan->step_count; i++) {
        dn_type_release(plan->steps[i].data.type);
        if (plan->steps[i].action == COPY || plan->steps[i].action == REDUCE)
            dn_type_release(plan->steps[i].source.type);
    }
    if (plan->op)
        dn_op_release(plan->op);
    for (allocation *block = plan->allocations, *older; block; block = older) {
        older = block->older;
        free(block);
    }
}

static const dn_collective_kind plan_kind = {begin, advance, destroy};

int dn_plan_run(dn_plan *plan, dn_form form)
{
    plan->requests = dn_plan_allocate(plan, (size_t)plan->most_unwaited * sizeof *plan->requests);
    if (form.request) {
        dn_collective_submit(&plan->collective, &plan_kind, plan->comm, form);
        return MPI_SUCCESS;
    }
    int code = dn_collective_complete(&plan->collective, &plan_kind);
    destroy(&plan->collective);
    return code;
}
