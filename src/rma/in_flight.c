#include "rma/in_flight.h"

#include "base/memory.h"
#include "base/status.h"
#include "p2p/p2p.h"

#include <string.h>

enum {
    /* A command weighs about the memory that it can take up at either side: a record, and its data. Data in a
     * message may arrive before its receive, and counts for as much as a command can hold. */
    RECORD_WEIGHT = 512,
    MOST_WEIGHT = 2 * DN_MiB,
    MOST_TRANSFERS = MOST_WEIGHT / RECORD_WEIGHT,
};

typedef struct {
    dn_list_link link;
    uint64_t issued; /* the weight up to and with it */
    dn_command_kind kind;
    dn_expected expected;
} open_question;

typedef struct {
    dn_list_link link;
    dn_request moving;
    bool is_receive;
    dn_type *type; /* held for `moving` */
    void *owned;
    dn_request *request;
} data_transfer;

static open_question *spare_question; /* under dn_am_lock; most programs have one open at a time */

static const char serve_action[] = "serve an access";

int dn_error_out_of_range(const dn_target *target)
{
    if (target->window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return dn_error(MPI_ERR_RMA_RANGE, "an access is to memory that rank %d has not attached",
                        target->rank);
    return dn_error(MPI_ERR_RMA_RANGE, "an access is outside the window of rank %d", target->rank);
}

/* Each count changes only under one lock. Release: a flush that sees one also sees the results. */
static void set(_Atomic uint64_t *count, uint64_t value)
{
    atomic_store_explicit(count, value, memory_order_release);
}

static void list_as_unflushed(dn_target *target)
{
    if (!target->in_flight.is_listed)
        dn_list_append(&target->window->unflushed, &target->in_flight.link);
    target->in_flight.is_listed = true;
}

static void conclude(dn_target *target, dn_request *request, bool is_refused)
{
    if (is_refused && request)
        dn_request_fail(request, dn_error_out_of_range(target));
    else if (is_refused)
        target->in_flight.was_refused = true;
    if (request)
        dn_request_complete(request);
}

/* ---- Commands and answers ---- */

static void confirm(dn_target *target)
{
    dn_in_flight_issue(target, &(dn_command){.kind = DN_COMMAND_CONFIRM}, NULL, &(dn_expected){0});
}

static void expect(dn_in_flight *in_flight, dn_command_kind kind, const dn_expected *expected)
{
    open_question *question = spare_question ? spare_question : dn_allocate(sizeof *question);
    spare_question = NULL;
    *question = (open_question){.issued = in_flight->issued, .kind = kind, .expected = *expected};
    if (expected->result.type) {
        dn_type_retain(expected->result.type);
        set(&in_flight->fetched, question->issued);
    }
    dn_list_append(&in_flight->questions, &question->link);
    set(&in_flight->asked, question->issued);
}

/* No flush waits for an answer to what weighs nothing. A long get is complete when its transfer is. A lock is
 * no access, and its holder may be waiting for the thread that flushes. */
static uint64_t weight_of(const dn_command *command, const dn_expected *expected)
{
    if (command->kind == DN_COMMAND_LOCK || (command->kind == DN_COMMAND_GET && !expected))
        return 0;
    return RECORD_WEIGHT + dn_max(expected ? expected->bytes : 0, dn_min(command->bytes, DN_COMMAND_DATA));
}

void dn_in_flight_issue(dn_target *target, dn_command *command, const dn_buffer *data,
                        const dn_expected *expected)
{
    dn_in_flight *in_flight = &target->in_flight;
    dn_am_lock();
    dn_command_send(target->window, target->rank, command, data, command->first,
                    dn_command_data_size(command));
    set(&in_flight->issued, in_flight->issued + weight_of(command, expected));
    if (expected)
        expect(in_flight, command->kind, expected);
    dn_am_unlock();

    list_as_unflushed(target);
    if (in_flight->issued - in_flight->asked > MOST_WEIGHT / 2)
        confirm(target); /* its answer makes room before that runs out */
}

void dn_in_flight_measure(dn_target *target)
{
    dn_in_flight_issue(target, &(dn_command){.kind = DN_COMMAND_MEASURE}, NULL,
                       &(dn_expected){.bytes = sizeof(dn_part_shape)});
}

static void learn_shape(dn_target *target, const char *data)
{
    dn_part_shape shape;
    memcpy(&shape, data, sizeof shape);
    if (target->reach == DN_REACH_BLIND) { /* else other threads may be reading these */
        target->size = shape.size;
        target->unit = shape.unit;
    }
    target->place = shape.place;
    bool has_rma = shape.is_registered && !dn_peer_is_local(dn_target_peer(target));
    target->reach = has_rma ? DN_REACH_NETWORK : DN_REACH_COMMANDS;
}

int dn_in_flight_take_answer(dn_target *target, unsigned refusals, const char *data, size_t bytes)
{
    dn_in_flight *in_flight = &target->in_flight;
    if (dn_list_is_empty(&in_flight->questions))
        return dn_command_malformed("that answers no question");
    open_question *question = dn_container_of(in_flight->questions.first, open_question, link);
    const dn_expected *expected = &question->expected;
    bool is_refused = refusals & DN_REFUSED_THIS;
    if (bytes != (is_refused ? 0 : expected->bytes))
        return dn_command_malformed("whose size does not fit its question");

    if (bytes > 0 && question->kind == DN_COMMAND_MEASURE)
        learn_shape(target, data);
    else if (bytes > 0)
        dn_unpack(&expected->result, expected->first, data, bytes);
    if (expected->result.type)
        dn_type_release(expected->result.type);
    if (refusals & DN_REFUSED_EARLIER)
        in_flight->was_refused = true;
    conclude(target, expected->request, is_refused);
    set(&in_flight->answered, question->issued);
    dn_list_remove(&in_flight->questions, &question->link);
    if (spare_question)
        free(spare_question);
    spare_question = question;
    atomic_store_explicit(&target->window->has_had_answer, true, memory_order_relaxed);
    return MPI_SUCCESS;
}

/* ---- Transfers ---- */

static dn_hook_state advance_transfers(dn_progress_hook *hook)
{
    dn_target *target = dn_container_of(hook, dn_target, in_flight.hook);
    dn_in_flight *in_flight = &target->in_flight;
    dn_hook_state state = DN_HOOK_IDLE;
    dn_lock_acquire(&target->window->issuing);
    dn_list_each (link, &in_flight->transfers) {
        data_transfer *transfer = dn_container_of(link, data_transfer, link);
        if (!dn_request_is_complete(&transfer->moving))
            break;
        dn_list_remove(&in_flight->transfers, link);
        conclude(target, transfer->request,
                 transfer->is_receive && dn_status_bytes(&transfer->moving.status) == 0);
        dn_type_release(transfer->type);
        free(transfer->owned);
        free(transfer);
        set(&in_flight->finished, in_flight->finished + 1);
        state = dn_list_is_empty(&in_flight->transfers) ? DN_HOOK_DONE : DN_HOOK_MOVED;
    }
    dn_lock_release(&target->window->issuing);
    return state;
}

static data_transfer *new_transfer(dn_type *type, dn_request *request)
{
    data_transfer *transfer = dn_new(data_transfer, 1);
    dn_type_retain(type);
    transfer->type = type;
    transfer->request = request;
    return transfer;
}

static void follow(dn_target *target, data_transfer *transfer)
{
    dn_in_flight *in_flight = &target->in_flight;
    if (dn_list_is_empty(&in_flight->transfers)) {
        in_flight->hook = (dn_progress_hook){.advance = advance_transfers};
        dn_progress_hook_add(&in_flight->hook);
    }
    dn_list_append(&in_flight->transfers, &transfer->link);
    set(&in_flight->started, in_flight->started + 1);
    list_as_unflushed(target);
}

void dn_in_flight_send(dn_target *target, const dn_buffer *data, void *owned, dn_request *request)
{
    const dn_window *window = target->window;
    data_transfer *transfer = new_transfer(data->type, request);
    transfer->owned = owned;
    dn_send_start(&transfer->moving, data, dn_target_peer(target),
                  dn_window_envelope(window, window->comm->rank, DN_TAG_PAYLOAD));
    follow(target, transfer);
}

void dn_in_flight_receive(dn_target *target, const dn_buffer *result, dn_request *request)
{
    data_transfer *transfer = new_transfer(result->type, request);
    transfer->is_receive = true;
    dn_receive_start(&transfer->moving, result,
                     dn_window_envelope(target->window, target->rank, DN_TAG_REPLY));
    follow(target, transfer);
}

bool dn_in_flight_use_rma(dn_target *target, dn_rma_direction direction, void *here, dn_count offset,
                          size_t bytes, dn_request *request)
{
    data_transfer *transfer = new_transfer(dn_byte_type(), request);
    dn_peer *peer = dn_target_peer(target);
    dn_remote_place there = {target->place.address + (uint64_t)offset, target->place.key};
    if (!(direction == DN_RMA_WRITE ? dn_remote_write_start(&transfer->moving, peer, there, here, bytes)
                                    : dn_remote_read_start(&transfer->moving, peer, here, there, bytes))) {
        free(transfer);
        return false;
    }
    follow(target, transfer);
    set(&target->in_flight.last_rma, target->in_flight.started);
    return true;
}

/* ---- Bursts ---- */

bool dn_in_flight_count_access(dn_target *target)
{
    dn_in_flight *in_flight = &target->in_flight;
    unsigned burst = in_flight->burst + 1;
    atomic_store_explicit(&in_flight->burst, burst, memory_order_relaxed);
    if (burst == 1) { /* so that a flush of all ends the burst, even if it issues nothing */
        dn_lock_acquire(&target->window->issuing);
        list_as_unflushed(target);
        dn_lock_release(&target->window->issuing);
    }
    return burst == in_flight->last_burst && in_flight->last_ending == DN_ENDED_BY_FLUSH;
}

bool dn_in_flight_burst_is_within(const dn_target *target, unsigned accesses)
{
    return target->in_flight.burst <= accesses && target->in_flight.last_burst <= accesses;
}

void dn_in_flight_end_burst(dn_target *target, dn_burst_ending ending)
{
    dn_in_flight *in_flight = &target->in_flight;
    unsigned burst = in_flight->burst;
    if (burst == 0)
        return;
    atomic_store_explicit(&in_flight->last_burst, burst, memory_order_relaxed);
    atomic_store_explicit(&in_flight->last_ending, ending, memory_order_relaxed);
    atomic_store_explicit(&in_flight->burst, 0, memory_order_relaxed);
}

/* ---- Waiting ---- */

DN_INLINE int await_count(const dn_target *target, const _Atomic uint64_t *count, uint64_t goal)
{
    return dn_wait_for(dn_reason_action(dn_target_peer(target), serve_action), *count >= goal);
}

static bool has_room(const dn_in_flight *in_flight)
{
    return in_flight->answered + MOST_WEIGHT >= in_flight->issued &&
           in_flight->finished + MOST_TRANSFERS >= in_flight->started;
}

static DN_NOINLINE int await_room(const dn_target *target)
{
    return dn_wait_for(dn_reason_action(dn_target_peer(target), serve_action), has_room(&target->in_flight));
}

int dn_in_flight_await_room(const dn_target *target)
{
    return dn_likely(has_room(&target->in_flight)) ? MPI_SUCCESS : await_room(target);
}

static bool has_questions(const dn_target *target)
{
    dn_am_lock();
    bool has_any = !dn_list_is_empty(&target->in_flight.questions);
    dn_am_unlock();
    return has_any;
}

int dn_in_flight_await_answers(const dn_target *target, const char *action)
{
    return dn_wait_for(dn_reason_action(dn_target_peer(target), action), !has_questions(target));
}

int dn_in_flight_await_rma(const dn_target *target)
{
    return await_count(target, &target->in_flight.finished, target->in_flight.last_rma);
}

static void start_flush(dn_target *target, bool locally)
{
    dn_in_flight_end_burst(target, locally ? DN_ENDED_LOCALLY : DN_ENDED_BY_FLUSH);
    if (!locally && target->in_flight.asked < target->in_flight.issued)
        confirm(target);
}

static int finish_flush(dn_target *target, bool locally)
{
    dn_in_flight *in_flight = &target->in_flight;
    dn_try(await_count(target, &in_flight->answered, locally ? in_flight->fetched : in_flight->asked));
    dn_try(await_count(target, &in_flight->finished, in_flight->started));

    dn_lock_acquire(&target->window->issuing);
    /* Looked at first, so that no target leaves the list with a refusal that comes in between. */
    bool is_quiet = dn_in_flight_is_quiet(target);
    bool was_refused = in_flight->was_refused && atomic_exchange(&in_flight->was_refused, false);
    if (is_quiet && in_flight->is_listed) {
        dn_list_remove(&target->window->unflushed, &in_flight->link);
        in_flight->is_listed = false;
    }
    dn_lock_release(&target->window->issuing);
    return was_refused ? dn_error_out_of_range(target) : MPI_SUCCESS;
}

int dn_in_flight_flush(dn_target *target, bool locally)
{
    dn_lock_acquire(&target->window->issuing);
    start_flush(target, locally);
    dn_lock_release(&target->window->issuing);
    return finish_flush(target, locally);
}

/* It works through a copy of the list, which other threads may change meanwhile. */
int dn_in_flight_flush_all(dn_window *window, bool locally)
{
    enum { FEW_TARGETS = 32 };
    size_t count = 0;
    dn_lock_acquire(&window->issuing);
    dn_list_each (link, &window->unflushed) {
        start_flush(dn_container_of(link, dn_target, in_flight.link), locally);
        count++;
    }
    dn_target *few[FEW_TARGETS], **targets = count > FEW_TARGETS ? dn_allocate(count * sizeof *few) : few;
    dn_list_link *link = window->unflushed.first;
    for (size_t i = 0; i < count; i++, link = link->next)
        targets[i] = dn_container_of(link, dn_target, in_flight.link);
    dn_lock_release(&window->issuing);

    int error = MPI_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        int its = finish_flush(targets[i], locally);
        error = its ? its : error; /* the last, whose words the thread still has */
    }
    if (targets != few)
        free(targets);
    return error;
}
