/* The life of a schedule: its memory, and running it in each of the three forms. */
#include "coll/schedule.h"

#include <string.h>

#include "base/lock.h"
#include "base/memory.h"
#include "memory/device/pool.h"

/* ---- memory ----
 *
 * A schedule and its small allocations lie in one space: on the caller's stack, or for a request in a block
 * of REQUEST_SPACE. Further blocks follow as needed. One block of each size is kept for the next schedule. */

enum { REQUEST_SPACE = 1024, BLOCK_SIZE = 4096 };

static dn_spare spare_block;

/* A dn_spare's atomic exchanges would add a tenth to a small nonblocking call. This lock needs none without
 * threads, but so it must not be used where a garbage collector's thread may free a request. */
static void *swap_spare_space(void *space)
{
    static dn_lock lock;
    static void *spare;
    dn_lock_acquire(&lock);
    void *previous = spare;
    spare = space;
    dn_lock_release(&lock);
    return previous;
}

typedef struct dn_allocation {
    struct dn_allocation *older;
    size_t size; /* 0 if the bytes are the address of a dn_device_block */
    _Alignas(max_align_t) char bytes[];
} allocation;

typedef struct dn_held_type {
    struct dn_held_type *older;
    dn_type *type;
} held_type;

void *dn_schedule_allocate_more(dn_schedule *schedule, size_t bytes)
{
    size_t size = dn_max(bytes, BLOCK_SIZE);
    allocation *block = size == BLOCK_SIZE ? dn_spare_take(&spare_block, sizeof *block + size)
                                           : dn_allocate(sizeof *block + size);
    *block = (allocation){schedule->allocations, size};
    schedule->allocations = block;
    if (bytes < size) {
        schedule->free_space = block->bytes + bytes;
        schedule->space_end = block->bytes + size;
    }
    return block->bytes;
}

dn_buffer dn_schedule_bytes(dn_schedule *schedule, dn_count bytes)
{
    return dn_bytes(dn_schedule_allocate(schedule, (size_t)bytes), (size_t)bytes);
}

dn_buffer dn_schedule_scratch(dn_schedule *schedule, dn_buffer like)
{
    dn_count lead;
    char *room = dn_schedule_allocate(schedule, dn_buffer_room(&like, &lead));
    return (dn_buffer){dn_displace(room, lead), like.count, like.type};
}

void *dn_schedule_take_block(dn_schedule *schedule, dn_device *device, dn_memory_kind kind, size_t bytes)
{
    dn_device_block *block = dn_device_block_take(device, kind, bytes);
    if (!block)
        return NULL;
    allocation *record = dn_allocate(sizeof *record + sizeof(void *));
    *record = (allocation){schedule->allocations, 0};
    memcpy(record->bytes, &block, sizeof(void *));
    schedule->allocations = record;
    return block->start;
}

void dn_schedule_retain_type(dn_schedule *schedule, dn_type *type)
{
    if (schedule->held_types && schedule->held_types->type == type)
        return;
    held_type *held = dn_schedule_array(schedule, held_type, 1);
    *held = (held_type){schedule->held_types, type};
    schedule->held_types = held;
    dn_type_retain(type);
}

static void free_allocations(dn_schedule *schedule)
{
    for (allocation *block = schedule->allocations, *older; block; block = older) {
        older = block->older;
        if (block->size == 0)
            dn_device_block_give(*(dn_device_block **)(void *)block->bytes);
        if (block->size == BLOCK_SIZE)
            dn_spare_give(&spare_block, block);
        else
            free(block);
    }
}

/* The fields are set one by one, since zeroing the whole record first would show in a small call's time. */
dn_schedule *dn_schedule_new(dn_schedule_space *space, dn_comm *comm, dn_op *op, dn_form form)
{
    static const size_t everything = DN_ALL_BYTES;
    char *bytes = form.request ? swap_spare_space(NULL) : space->bytes;
    if (dn_unlikely(!bytes))
        bytes = dn_allocate(REQUEST_SPACE);
    dn_schedule *schedule = (dn_schedule *)(void *)bytes;
    schedule->free_space = bytes + dn_round_up(sizeof *schedule, _Alignof(max_align_t));
    schedule->space_end = bytes + (form.request ? REQUEST_SPACE : sizeof space->bytes);
    schedule->op = op;
    schedule->fingerprint = comm->coll.fingerprint;
    schedule->form = form;
    schedule->takes_short_blocks = schedule->has_unwaited = false;
    schedule->comm = NULL;
    dn_schedule_address(schedule, comm);
    dn_schedule_note_awaited(schedule, NULL);
    schedule->main.first = NULL;
    schedule->main.input = &everything;
    schedule->end = &schedule->main.first;
    schedule->pipeline = NULL;
    schedule->flights = NULL;
    schedule->unended = schedule->unused = &schedule->flights;
    schedule->packed_prefix = NULL;
    schedule->streams = NULL;
    schedule->held_types = NULL;
    schedule->allocations = NULL;
    return schedule;
}

/* ---- running ---- */

DN_INLINE dn_hook_state advance(dn_schedule *schedule, dn_stage *stage)
{
    schedule->stage = stage;
    for (bool moved = false; stage->current; stage->current = stage->current->next, moved = true) {
        dn_step *step = stage->current;
        if (dn_unlikely(schedule->has_given_up) && !step->is_owed)
            continue;
        dn_hook_state state = step->take(schedule, step);
        if (state != DN_HOOK_DONE)
            return moved ? DN_HOOK_MOVED : state;
    }
    return DN_HOOK_DONE;
}

dn_hook_state dn_stage_advance(dn_schedule *schedule, dn_stage *stage)
{
    return advance(schedule, stage);
}

static void begin(dn_schedule *schedule)
{
    schedule->error = MPI_SUCCESS;
    schedule->has_given_up = false;
    schedule->shortfall = 0;
    schedule->main.current = schedule->main.first;
}

static DN_COLD dn_wait_reason reason_of(const dn_schedule *schedule, const dn_comm *comm)
{
    return dn_reason_collective(schedule->awaited, schedule->fingerprint, comm);
}

static int run_blocking(dn_schedule *schedule)
{
    dn_progress_now_and_then();
    begin(schedule);
    dn_wait_stepping(reason_of(schedule, schedule->comm), advance(schedule, &schedule->main));
    free_allocations(schedule);
    return schedule->error;
}

/* ---- requests ---- */

static dn_hook_state advance_request(dn_progress_hook *hook)
{
    dn_schedule *schedule = dn_container_of(hook, dn_schedule, hook);
    dn_hook_state state = advance(schedule, &schedule->main);
    /* At once, while this thread still has the error's words. */
    if (dn_unlikely(schedule->error) && schedule->error != schedule->request->error)
        dn_request_fail(schedule->request, schedule->error);
    if (state == DN_HOOK_DONE)
        dn_request_complete(schedule->request);
    return state;
}

static int start(dn_request *request)
{
    dn_schedule *schedule = request->state;
    begin(schedule);
    if (advance_request(&schedule->hook) == DN_HOOK_DONE)
        return MPI_SUCCESS;
    const dn_op *op = schedule->op;
    schedule->hook.needs_program = op && (!op->predefined || !dn_background_computes_alike());
    dn_progress_hook_add(&schedule->hook);
    return MPI_SUCCESS;
}

static int destroy(dn_request *request)
{
    dn_schedule *schedule = request->state;
    for (held_type *held = schedule->held_types; held; held = held->older)
        dn_type_release(held->type);
    if (schedule->op)
        dn_op_release(schedule->op);
    free_allocations(schedule);
    void *unwanted = schedule->ends_in_wait ? swap_spare_space(schedule) : schedule;
    if (unwanted)
        free(unwanted);
    return MPI_SUCCESS;
}

static int abandon(dn_request *request)
{
    if (!dn_request_is_complete(request))
        return dn_error(MPI_ERR_REQUEST, "the request of a collective cannot be freed before it is complete");
    ((dn_schedule *)request->state)->ends_in_wait = false;
    return dn_request_discard(request);
}

static dn_wait_reason reason(const dn_request *request)
{
    return reason_of(request->state, dn_container_of(request->scope, dn_comm, scope));
}

static const dn_request_kind nonblocking = {.destroy = destroy, .abandon = abandon, .reason = reason};
static const dn_request_kind persistent = {
    .start = start, .destroy = destroy, .abandon = abandon, .reason = reason};

/* The request keeps the communicator alive, and with it the hierarchy and the streams. */
int dn_schedule_run(dn_schedule *schedule)
{
    dn_form form = schedule->form;
    if (!form.request)
        return run_blocking(schedule);
    dn_comm *owner = schedule->comm->coll.owner ? schedule->comm->coll.owner : schedule->comm;
    dn_request *request = dn_request_new(form.persistent ? &persistent : &nonblocking, &owner->scope);
    if (schedule->op)
        dn_op_retain(schedule->op);
    request->state = schedule;
    schedule->ends_in_wait = !form.persistent;
    schedule->request = *form.request = request;
    schedule->hook.advance = advance_request;
    return form.persistent ? MPI_SUCCESS : start(request);
}
