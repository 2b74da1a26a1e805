#include "rma/origin.h"

#include "base/counters.h"
#include "base/memory.h"
#include "datatype/rebuild.h"
#include "p2p/active_message.h"
#include "rma/epoch.h"
#include "rma/in_flight.h"
#include "rma/update.h"
#include "transport/shm/direct.h"

/* The kernel's copy takes 1.1 microseconds, and a command a twentieth of that. But a flush of commands waits
 * for the target's turn on a core, which took 5 with three ranks on each. */
enum { MOST_KERNEL_COPIES_IN_BURST = 4 };

/* A loop that watches remote memory by such copies then yields every 9 microseconds. */
enum { CALLS_FOR_KERNEL_COPY = 16 };

static int contact_member(dn_target *target)
{
    const dn_domain *domain = &target->window->domain;
    const dn_lock_words *part = target->lock_words;
    target->size = part->size;
    target->unit = part->unit;
    target->place.address = part->address;
    if (domain->has_parts)
        dn_try(dn_domain_map(domain, target));
    target->reach = domain->has_parts ? DN_REACH_MAPPED : part->address ? DN_REACH_KERNEL : DN_REACH_COMMANDS;
    return MPI_SUCCESS;
}

static int contact(dn_target *target)
{
    const dn_window *window = target->window;
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        target->reach = DN_REACH_BLIND;
        return MPI_SUCCESS;
    }
    if (target->lock_words)
        return contact_member(target);
    bool is_known = window->common_size >= 0 && window->common_unit >= 0;
    target->size = window->common_size;
    target->unit = window->common_unit;
    target->reach = is_known ? DN_REACH_COMMANDS : DN_REACH_BLIND;
    if (!is_known || !dn_peer_is_local(dn_target_peer(target)))
        dn_in_flight_measure(target);
    return MPI_SUCCESS;
}

int dn_origin_contact(dn_target *target)
{
    dn_lock_acquire(&target->window->issuing);
    int error = target->reach == DN_REACH_UNTRIED ? contact(target) : MPI_SUCCESS;
    dn_lock_release(&target->window->issuing);
    return error;
}

/* Gives the slot in which the target will find the type. */
static int describe(dn_target *target, dn_type *type)
{
    int slot = dn_type_cache_find(&target->described, type);
    if (slot >= 0)
        return slot;
    slot = dn_type_cache_choose(&target->described);
    dn_type_retain(type);
    dn_type_cache_store(&target->described, slot, type);

    void *description;
    dn_command command = {.kind = DN_COMMAND_DESCRIBE, .type = (dn_handle)slot};
    if (dn_type_serialize(type, &description, &command.bytes) != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
    dn_buffer data = dn_bytes(description, command.bytes);
    dn_in_flight_issue(target, &command, &data, NULL);
    if (command.bytes > DN_COMMAND_DATA)
        dn_in_flight_send(target, &data, description, NULL);
    else
        free(description);
    return slot;
}

static dn_command command_for(const dn_rma_access *access, dn_command_kind kind, size_t first, size_t bytes)
{
    dn_type *type = access->place->type;
    bool is_named = type->predefined && dn_object_is_predefined(&type->object);
    return (dn_command){.kind = kind,
                        .op = access->op ? (uint8_t)access->op->code : 0,
                        .type = is_named ? type->object.handle : (dn_handle)describe(access->target, type),
                        .displacement = access->place->displacement,
                        .count = access->place->count,
                        .first = first,
                        .bytes = bytes};
}

/* Of a put or a get. */
static const dn_buffer *local_buffer(const dn_rma_access *access)
{
    return access->origin ? access->origin : access->result;
}

/* Whether one copy of bytes does all of it. */
static bool is_plain(const dn_rma_access *access)
{
    return !access->op && access->place->type->contiguous && dn_buffer_is_plain(local_buffer(access));
}

/* Where those bytes start in the target's part. */
static dn_count plain_offset(const dn_rma_access *access)
{
    return access->place->displacement * access->target->unit + access->place->type->true_lower_bound;
}

/* A target in an active epoch must get a core anyway. The copy overtakes no command, since programs count on
 * more order than the standard gives. */
static bool prefers_kernel(const dn_rma_access *access)
{
    dn_target *target = access->target;
    return dn_oversubscribed && is_plain(access) && dn_target_is_locked(target->window, target) &&
           dn_in_flight_is_quiet(target) && dn_in_flight_burst_is_within(target, MOST_KERNEL_COPIES_IN_BURST);
}

static bool use_kernel(const dn_rma_access *access)
{
    dn_target *target = access->target;
    dn_single_copy copy = {.is_write = access->origin,
                           .here = dn_buffer_start(local_buffer(access)),
                           .there = target->place.address + (uint64_t)plain_offset(access),
                           .size = access->bytes};
    /* As with a command, it must not fall into the middle of an accumulate that the target serves. */
    dn_updating_start(target->lock_words);
    bool is_copied = dn_peer_single_copy(dn_target_peer(target), copy);
    dn_updating_stop(target->lock_words);
    if (!is_copied)
        return false;
    dn_am_lock(); /* which guards the counters */
    dn_counter_add(DN_COUNT_DIRECT_BYTES, (int64_t)copy.size);
    dn_am_unlock();
    if (access->origin)
        dn_window_note_delivery(target->window);
    dn_window_hasten_poll(target->window, CALLS_FOR_KERNEL_COPY);
    if (access->request)
        dn_request_complete(access->request);
    return true;
}

/* The command that ends such an epoch goes straight behind other commands, but would have to wait a round
 * trip for RMA. */
static bool is_followed_by_command(const dn_target *target)
{
    return target->state == DN_TARGET_STARTED ||
           (target->state >= DN_TARGET_SHARED && target->in_flight.last_ending == DN_ENDED_BY_UNLOCK);
}

static bool prefers_command(const dn_rma_access *access)
{
    return (access->bytes <= DN_COMMAND_DATA && is_followed_by_command(access->target)) ||
           dn_remote_prefers_packet(dn_target_peer(access->target), access->bytes);
}

static bool use_rma(const dn_rma_access *access)
{
    return is_plain(access) && !prefers_command(access) &&
           dn_in_flight_use_rma(access->target, access->origin ? DN_RMA_WRITE : DN_RMA_READ,
                                dn_buffer_start(local_buffer(access)), plain_offset(access), access->bytes,
                                access->request);
}

/* Chooses how a piece's bytes travel: by RMA, in a message, or in its command and answer. */
static void issue_piece(const dn_rma_access *access, size_t first, size_t bytes, bool expects_flush)
{
    dn_target *target = access->target;
    if (access->reach == DN_REACH_NETWORK && use_rma(access))
        return;
    dn_command_kind kind = access->op ? (access->result ? DN_COMMAND_FETCH : DN_COMMAND_ACCUMULATE)
                                      : (access->result ? DN_COMMAND_GET : DN_COMMAND_PUT);
    dn_command command = command_for(access, kind, first, bytes);
    bool is_last = first + bytes == access->bytes;
    dn_request *request = is_last ? access->request : NULL;

    if (bytes > DN_COMMAND_DATA) {
        dn_in_flight_issue(target, &command, NULL, NULL);
        if (access->result)
            dn_in_flight_receive(target, access->result, request);
        else
            dn_in_flight_send(target, access->origin, NULL, request);
    } else if (access->result) {
        dn_in_flight_issue(target, &command, access->origin,
                           &(dn_expected){*access->result, first, bytes, request});
    } else {
        command.wants_answer = is_last && expects_flush;
        dn_in_flight_issue(target, &command, access->origin, command.wants_answer ? &(dn_expected){0} : NULL);
        if (request)
            dn_request_complete(request);
    }
}

int dn_origin_access(const dn_rma_access *access)
{
    bool expects_flush = dn_in_flight_count_access(access->target);
    if (access->reach == DN_REACH_KERNEL && prefers_kernel(access) && use_kernel(access))
        return MPI_SUCCESS;
    for (size_t first = 0, bytes; first < access->bytes; first += bytes) {
        bytes = access->op ? dn_access_piece(access, first, DN_COMMAND_DATA) : access->bytes;
        dn_try(dn_in_flight_await_room(access->target));
        dn_lock_acquire(&access->target->window->issuing);
        issue_piece(access, first, bytes, expects_flush);
        dn_lock_release(&access->target->window->issuing);
    }
    return MPI_SUCCESS;
}

int dn_origin_swap(const dn_rma_access *access, const void *values)
{
    dn_try(dn_in_flight_await_room(access->target));
    dn_buffer data = dn_bytes(values, 2 * access->bytes);
    dn_lock_acquire(&access->target->window->issuing);
    dn_command command = command_for(access, DN_COMMAND_SWAP, 0, access->bytes);
    dn_in_flight_issue(access->target, &command, &data,
                       &(dn_expected){.result = *access->result, .bytes = access->bytes});
    dn_lock_release(&access->target->window->issuing);
    return MPI_SUCCESS;
}

static void ask(dn_target *target, dn_command command, dn_buffer result)
{
    dn_lock_acquire(&target->window->issuing);
    dn_in_flight_issue(target, &command, NULL,
                       &(dn_expected){.result = result, .bytes = (size_t)result.count});
    dn_lock_release(&target->window->issuing);
}

int dn_origin_lock(dn_target *target, bool exclusive, int64_t timeout, bool *is_granted)
{
    dn_try(dn_origin_contact(target));
    ask(target, (dn_command){.kind = DN_COMMAND_LOCK, .exclusive = exclusive, .timeout = timeout},
        dn_bytes(&target->is_granted, sizeof target->is_granted));
    dn_try(dn_in_flight_await_answers(target, "grant a lock"));
    *is_granted = target->is_granted;
    return MPI_SUCCESS;
}

int dn_origin_unlock(dn_target *target, bool exclusive)
{
    dn_in_flight_end_burst(target, DN_ENDED_BY_UNLOCK);
    dn_try(dn_in_flight_await_rma(target));
    ask(target, (dn_command){.kind = DN_COMMAND_UNLOCK, .exclusive = exclusive}, dn_bytes(NULL, 0));
    return MPI_SUCCESS;
}
