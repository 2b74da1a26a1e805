#include "rma/server.h"

#include "base/memory.h"
#include "datatype/rebuild.h"
#include "p2p/p2p.h"
#include "rma/admission.h"
#include "rma/lock.h"
#include "rma/update.h"

#include <string.h>

typedef struct {
    dn_list_link link;
    dn_command command;
    char data[];
} kept_command;

typedef struct dn_stall {
    dn_progress_hook hook;
    dn_list_link link; /* among the window's */
    dn_target *origin;
    dn_list kept;

    /* What `command` waits for. A handler may not start a message, so it leaves that to the hook. */
    enum { FOR_NOTHING, FOR_LOCK, FOR_START, FOR_MESSAGE } waits;
    dn_command command;
    dn_claim claim;
    dn_buffer data; /* of the message */
    dn_request message;
} dn_stall;

static dn_hook_state advance_stall(dn_progress_hook *hook);

static dn_stall *stall_on(dn_target *origin, const dn_command *command)
{
    dn_stall *stall = origin->service.stall;
    if (!stall) {
        stall = origin->service.stall = dn_new(dn_stall, 1);
        stall->hook.advance = advance_stall;
        stall->origin = origin;
        dn_list_append(&origin->window->stalls, &stall->link);
        dn_progress_hook_add(&stall->hook);
    }
    stall->waits = command->kind == DN_COMMAND_LOCK ? FOR_LOCK : FOR_START;
    stall->command = *command;
    return stall;
}

static void answer(dn_target *origin, dn_buffer data, bool is_refused)
{
    dn_command command = {.kind = DN_COMMAND_ANSWER,
                          .refusals = (is_refused ? DN_REFUSED_THIS : 0) |
                                      (origin->service.has_refused ? DN_REFUSED_EARLIER : 0)};
    origin->service.has_refused = false;
    dn_command_send(origin->window, origin->rank, &command, &data, 0, is_refused ? 0 : dn_buffer_size(&data));
}

static void serve_get(dn_target *origin, const dn_command *command, const dn_admitted *access)
{
    if (access->bytes > DN_COMMAND_DATA)
        stall_on(origin, command)->data = access->memory;
    else
        answer(origin, access->memory, access->is_refused);
}

static void serve_fetch(dn_target *origin, const dn_command *command, const dn_admitted *access,
                        const char *data)
{
    static char before[DN_COMMAND_DATA]; /* under dn_am_lock */
    const dn_target *own = origin->window->own;
    if (!access->is_refused && command->kind == DN_COMMAND_SWAP)
        dn_update_swap(own, &access->memory, access->bytes, data, before);
    else if (!access->is_refused)
        dn_update(own, &access->memory, command->first, access->bytes, &dn_predefined_ops[command->op], data,
                  before);
    answer(origin, dn_bytes(before, access->bytes), access->is_refused);
}

static void serve_store(dn_target *origin, const dn_command *command, const dn_admitted *access,
                        const char *data)
{
    origin->service.has_refused |= access->is_refused;
    if (access->bytes > DN_COMMAND_DATA)
        stall_on(origin, command)->data = access->memory;
    else if (!access->is_refused && command->kind == DN_COMMAND_PUT)
        dn_unpack(&access->memory, 0, data, access->bytes);
    else if (!access->is_refused)
        dn_update(origin->window->own, &access->memory, command->first, access->bytes,
                  &dn_predefined_ops[command->op], data, NULL);
    if (command->wants_answer)
        answer(origin, dn_bytes(NULL, 0), false);
}

static int serve_access(dn_target *origin, const dn_command *command, const char *data)
{
    dn_admitted access;
    dn_try(dn_command_admit(command, origin, &access));
    if (command->kind == DN_COMMAND_PUT || command->kind == DN_COMMAND_ACCUMULATE)
        serve_store(origin, command, &access, data);
    else if (command->kind == DN_COMMAND_GET)
        serve_get(origin, command, &access);
    else
        serve_fetch(origin, command, &access, data);
    return MPI_SUCCESS;
}

static int learn_type(dn_target *origin, const dn_command *command, const void *description)
{
    dn_type *type;
    dn_type_cache_store(&origin->service.types, command->type, NULL); /* so that both need not fit at once */
    dn_try(dn_type_deserialize(description, command->bytes, &type));
    dn_type_cache_store(&origin->service.types, command->type, type);
    return MPI_SUCCESS;
}

static int serve_description(dn_target *origin, const dn_command *command, const char *data)
{
    if (command->bytes <= DN_COMMAND_DATA)
        return learn_type(origin, command, data);
    stall_on(origin, command)->data = dn_bytes(dn_allocate(command->bytes), command->bytes);
    return MPI_SUCCESS;
}

/* False while the claim waits. */
static bool press_claim(dn_target *origin, dn_claim *claim)
{
    if (dn_claim_press(claim) == DN_CLAIM_WAITING)
        return false;
    bool is_granted = claim->stage == DN_CLAIM_GRANTED;
    origin->service.locks[claim->exclusive] += is_granted;
    answer(origin, dn_bytes(&is_granted, sizeof is_granted), false);
    return true;
}

static void serve_lock(dn_target *origin, const dn_command *command)
{
    dn_claim claim = {.target = origin->window->own,
                      .claimant = origin->rank,
                      .exclusive = command->exclusive,
                      .timeout = command->timeout};
    if (!press_claim(origin, &claim))
        stall_on(origin, command)->claim = claim;
}

static int serve(dn_target *origin, const dn_command *command, const char *data)
{
    const dn_window *window = origin->window;
    const dn_target *own = window->own;
    switch (command->kind) {
    case DN_COMMAND_DESCRIBE:
        return serve_description(origin, command, data);
    case DN_COMMAND_LOCK:
        serve_lock(origin, command);
        return MPI_SUCCESS;
    case DN_COMMAND_UNLOCK:
        if (origin->service.locks[command->exclusive] == 0)
            return dn_command_malformed("that releases a lock which its sender does not hold");
        origin->service.locks[command->exclusive]--;
        dn_target_unlock_locked(own, origin->rank, command->exclusive);
        /* fallthrough */
    case DN_COMMAND_CONFIRM:
        answer(origin, dn_bytes(NULL, 0), false);
        return MPI_SUCCESS;
    case DN_COMMAND_POSTED:
        dn_epoch_calls_hear(&origin->posts);
        return MPI_SUCCESS;
    case DN_COMMAND_COMPLETED:
        dn_epoch_calls_hear(&origin->completions);
        return MPI_SUCCESS;
    case DN_COMMAND_MEASURE: {
        dn_part_shape shape = {own->size, own->unit, window->memory_region != NULL, own->place};
        answer(origin, dn_bytes(&shape, sizeof shape), false);
        return MPI_SUCCESS;
    }
    default:
        return serve_access(origin, command, data);
    }
}

int dn_server_take(dn_target *origin, const dn_command *command, const char *data)
{
    if (dn_likely(!origin->service.stall) || command->kind == DN_COMMAND_POSTED)
        return serve(origin, command, data);
    size_t bytes = dn_command_data_size(command);
    kept_command *kept = dn_allocate(sizeof *kept + bytes);
    kept->command = *command;
    memcpy(kept->data, data, bytes);
    dn_list_append(&origin->service.stall->kept, &kept->link);
    return MPI_SUCCESS;
}

/* A progress hook has no caller to give an error to. */
static void require(int code)
{
    if (code != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
}

static void start_message(dn_stall *stall)
{
    const dn_target *origin = stall->origin;
    const dn_window *window = origin->window;
    stall->waits = FOR_MESSAGE;
    dn_am_unlock();
    if (stall->command.kind == DN_COMMAND_GET)
        dn_send_start(&stall->message, &stall->data, dn_target_peer(origin),
                      dn_window_envelope(window, window->comm->rank, DN_TAG_REPLY));
    else
        dn_receive_start(&stall->message, &stall->data,
                         dn_window_envelope(window, origin->rank, DN_TAG_PAYLOAD));
    dn_am_lock();
}

/* Takes the command that waits a step further, if it can. */
static bool advance_command(dn_stall *stall)
{
    if (stall->waits == FOR_START) {
        start_message(stall);
        return true;
    }
    if (stall->waits == FOR_LOCK ? !press_claim(stall->origin, &stall->claim)
                                 : !dn_request_is_complete(&stall->message))
        return false;
    stall->waits = FOR_NOTHING;
    if (stall->command.kind == DN_COMMAND_DESCRIBE) {
        require(learn_type(stall->origin, &stall->command, stall->data.base));
        free(stall->data.base);
    }
    return true;
}

static void serve_kept(dn_stall *stall)
{
    while (stall->waits == FOR_NOTHING && !dn_list_is_empty(&stall->kept)) {
        kept_command *kept = dn_container_of(stall->kept.first, kept_command, link);
        dn_list_remove(&stall->kept, &kept->link);
        require(serve(stall->origin, &kept->command, kept->data));
        free(kept);
    }
}

static dn_hook_state advance_stall(dn_progress_hook *hook)
{
    dn_stall *stall = dn_container_of(hook, dn_stall, hook);
    dn_hook_state state = DN_HOOK_IDLE;
    dn_am_lock();
    while (stall->waits != FOR_NOTHING && advance_command(stall)) {
        serve_kept(stall);
        state = DN_HOOK_MOVED;
    }
    if (stall->waits == FOR_NOTHING) {
        stall->origin->service.stall = NULL;
        dn_list_remove(&stall->origin->window->stalls, &stall->link);
        free(stall);
        state = DN_HOOK_DONE;
    }
    dn_am_unlock();
    return state;
}

static const dn_target *first_stalled(const dn_window *window)
{
    dn_am_lock();
    dn_list_link *first = window->stalls.first;
    const dn_target *origin = first ? dn_container_of(first, dn_stall, link)->origin : NULL;
    dn_am_unlock();
    return origin;
}

int dn_server_await_idle(dn_window *window)
{
    const dn_target *origin;
    return dn_wait_for(dn_reason_action(dn_target_peer(origin), "finish an access"),
                       !(origin = first_stalled(window)));
}
