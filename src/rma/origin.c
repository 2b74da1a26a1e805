/* rma/origin.c: issues commands, and follows them until they are complete. */
#include "base/memory.h"
#include "base/status.h"
#include "coll/state.h"
#include "datatype/rebuild.h"
#include "rma/command.h"
#include "rma/remote.h"

enum {
    /* A command weighs about the memory that it can take up at either side: its records, and its own bytes
     * or a payload that is small enough to arrive before its receive. */
    COMMAND_WEIGHT = 512,
    EARLY_PAYLOAD_BYTES = 32 * DN_KiB,
    WEIGHT_IN_FLIGHT = 2 * DN_MiB,
};

/* One command in flight, or one transfer by RMA, which has an empty command and uses only `sending`. */
typedef struct {
    dn_link link;
    size_t weight;
    uint64_t issued; /* its conduit's count, with this one */
    dn_request sending, payload, reply;
    dn_buffer source, destination; /* of the payload and the reply */
    dn_buffer result;              /* where a reply that arrives in `bytes` is unpacked to */
    dn_request *request;
    dn_command command;
    char bytes[]; /* a packed payload, then a packed reply */
} transfer;

_Static_assert(offsetof(transfer, bytes) == offsetof(transfer, command) + sizeof(dn_command),
               "a command and its payload are one message");

/* The transfers of one conduit, oldest first. It holds a reference to the window. */
typedef struct dn_outbox {
    dn_task task;
    dn_window *window;
    int rank;
    dn_list transfers;
} outbox;

void dn_remote_open(dn_window *window)
{
    size_t bytes = sizeof(dn_remote) + (size_t)window->comm->size * sizeof(dn_conduit);
    window->remote = dn_allocate_apart(bytes);
    dn_target *own = dn_window_own_target(window);
    if (!own->guard)
        own->guard = &window->remote->guard;
    if (own->size > 0 && dn_comm_placement(window->comm))
        window->remote->exposure = dn_expose(own->base, (size_t)own->size, &own->entrance.place);
    own->entrance.is_exposed = window->remote->exposure != NULL;
    own->entrance.handle = dn_handle_publish(&window->scope.object, DN_KIND_WINDOW);
    dn_server_retain();
}

void dn_remote_close(dn_window *window)
{
    for (int rank = 0; rank < window->comm->size; rank++) {
        dn_shelf_discard(&window->remote->conduits[rank].described);
        dn_shelf_discard(&window->remote->conduits[rank].types);
    }
    dn_handle_retire(&window->scope.object);
    dn_conceal(window->remote->exposure);
    free(window->remote);
    dn_server_release();
}

/* Its payload and reply start out in its own bytes, where it has that much room for each. */
static transfer *new_transfer(dn_command command, size_t payload, size_t reply)
{
    transfer *it = dn_allocate(sizeof *it + payload + reply);
    it->weight = COMMAND_WEIGHT + dn_max(payload + reply, dn_min(command.payload, EARLY_PAYLOAD_BYTES));
    it->command = command;
    it->source = dn_bytes(it->bytes, command.payload);
    it->destination = dn_bytes(it->bytes + payload, command.bytes);
    it->result = dn_bytes(NULL, 0);
    it->request = NULL;
    return it;
}

static void use_buffer(dn_buffer *place, const dn_buffer *buffer)
{
    *place = *buffer;
    dn_type_retain(buffer->type);
}

static bool is_complete(const transfer *it)
{
    return dn_request_is_complete(&it->sending) &&
           (dn_command_holds_payload(&it->command) || dn_request_is_complete(&it->payload)) &&
           (!it->command.wants_reply || dn_request_is_complete(&it->reply));
}

static void finish(transfer *it, dn_conduit *conduit, int rank)
{
    bool refused = it->command.wants_reply && dn_status_bytes(&it->reply.status) == 0;
    if (refused && it->request)
        dn_request_fail(it->request, dn_error_not_attached(rank));
    else if (refused)
        conduit->was_refused = true;
    else if (it->result.count > 0)
        dn_unpack(&it->result, it->command.first, it->destination.base, it->command.bytes);

    dn_type_release(it->source.type);
    dn_type_release(it->destination.type);
    dn_type_release(it->result.type);
    if (it->request)
        dn_request_complete(it->request);
    /* Release: a flush that sees this also sees the result. */
    atomic_store_explicit(&conduit->completed, it->issued, memory_order_release);
    free(it);
}

static dn_task_state advance_outbox(dn_task *task)
{
    outbox *box = dn_container_of(task, outbox, task);
    dn_remote *remote = box->window->remote;
    dn_conduit *conduit = &remote->conduits[box->rank];
    dn_task_state state = DN_TASK_IDLE;

    dn_lock_acquire(&remote->lock);
    dn_list_each (link, &box->transfers) {
        transfer *it = dn_container_of(link, transfer, link);
        if (!is_complete(it))
            break;
        dn_list_remove(&box->transfers, link);
        finish(it, conduit, box->rank);
        state = DN_TASK_MOVED;
    }
    if (dn_list_is_empty(&box->transfers)) {
        conduit->outbox = NULL;
        state = DN_TASK_DONE;
    }
    dn_lock_release(&remote->lock);

    if (state == DN_TASK_DONE) {
        dn_scope_release(&box->window->scope);
        free(box);
    }
    return state;
}

static void follow(dn_window *window, int rank, transfer *it)
{
    dn_conduit *conduit = &window->remote->conduits[rank];
    it->issued = conduit->issued + it->weight;
    atomic_store_explicit(&conduit->issued, it->issued, memory_order_relaxed);
    if (conduit->outbox) {
        dn_list_append(&conduit->outbox->transfers, &it->link);
    } else if (is_complete(it)) {
        finish(it, conduit, rank);
    } else {
        outbox *box = conduit->outbox = dn_new(outbox, 1);
        *box = (outbox){.task.advance = advance_outbox, .window = window, .rank = rank};
        dn_scope_retain(&window->scope);
        dn_list_append(&box->transfers, &it->link);
        dn_task_add(&box->task);
    }
}

/* The caller holds the lock, which keeps payloads and replies in the order of their commands. */
static void issue(dn_window *window, int rank, transfer *it)
{
    dn_conduit *conduit = &window->remote->conduits[rank];
    dn_peer *peer = dn_comm_peer(window->comm, rank);
    dn_command *command = &it->command;
    command->window = window->targets[rank].entrance.handle;
    command->origin = window->comm->rank;

    bool whole = dn_command_holds_payload(command);
    dn_buffer message = dn_bytes(command, sizeof *command + (whole ? command->payload : 0));
    if (command->wants_reply)
        dn_receive_start(&it->reply, &it->destination, dn_window_envelope(window, rank, DN_TAG_REPLY));
    else
        conduit->needs_confirmation = true;
    dn_send_start(&it->sending, &message, peer, dn_command_envelope());
    if (!whole)
        dn_send_start(&it->payload, &it->source, peer,
                      dn_window_envelope(window, command->origin, DN_TAG_PAYLOAD));
    follow(window, rank, it);
}

/* With the lock held. */
static void confirm(dn_window *window, int rank)
{
    dn_conduit *conduit = &window->remote->conduits[rank];
    issue(window, rank,
          new_transfer((dn_command){.kind = DN_COMMAND_CONFIRM, .wants_reply = true, .bytes = 1}, 0, 1));
    conduit->confirmation = conduit->issued;
    conduit->needs_confirmation = false;
}

/* With the lock held. Gives the slot in which the target will find the type. */
static int describe(dn_window *window, int rank, dn_type *type)
{
    dn_shelf *shelf = &window->remote->conduits[rank].described;
    int slot = dn_shelf_find(shelf, type);
    if (slot >= 0)
        return slot;
    slot = dn_shelf_choose(shelf);
    dn_type_retain(type);
    dn_shelf_store(shelf, slot, type);

    void *description;
    size_t bytes;
    if (dn_type_serialize(type, &description, &bytes) != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
    dn_command command = {.kind = DN_COMMAND_DESCRIBE, .slot = (uint8_t)slot, .payload = bytes};
    transfer *it = new_transfer(command, bytes, 0);
    memcpy(it->bytes, description, bytes);
    free(description);
    issue(window, rank, it);
    return slot;
}

/* A confirmation holds up the count of all that follows it, so what the target has not served is bounded. */
static void await_room(const dn_conduit *conduit)
{
    dn_wait_until(conduit->completed + WEIGHT_IN_FLIGHT >= conduit->issued);
}

static void issue_access(dn_window *window, const dn_access *access, transfer *it)
{
    dn_remote *remote = window->remote;
    dn_conduit *conduit = &remote->conduits[access->rank];
    await_room(conduit);
    it->command.offset = access->offset;
    it->command.count = access->count;

    dn_lock_acquire(&remote->lock);
    if (access->type->predefined && dn_object_is_predefined(&access->type->object))
        it->command.type = access->type->object.handle;
    else
        it->command.slot = (uint8_t)describe(window, access->rank, access->type);
    issue(window, access->rank, it);
    if (conduit->needs_confirmation && conduit->issued - conduit->confirmation > WEIGHT_IN_FLIGHT / 2)
        confirm(window, access->rank);
    dn_lock_release(&remote->lock);
}

/* A large payload is sent from where it lies, unless it is only a part of scattered data. */
static transfer *new_carrier(dn_command command, const dn_buffer *origin)
{
    size_t reply = command.wants_reply ? command.bytes : 0;
    if (!dn_command_holds_payload(&command) && command.payload == dn_buffer_size(origin)) {
        transfer *it = new_transfer(command, 0, reply);
        use_buffer(&it->source, origin);
        return it;
    }
    if (!dn_command_holds_payload(&command) && dn_buffer_is_dense(origin)) {
        transfer *it = new_transfer(command, 0, reply);
        it->source.base = dn_buffer_start(origin) + command.first;
        return it;
    }
    transfer *it = new_transfer(command, command.payload, reply);
    if (origin)
        dn_pack(origin, command.first, it->bytes, command.payload);
    return it;
}

static transfer *new_put(const dn_access *access)
{
    dn_command command = {.kind = DN_COMMAND_PUT, .bytes = access->bytes, .payload = access->bytes};
    return new_carrier(command, access->origin);
}

static transfer *new_get(const dn_access *access)
{
    dn_command command = {.kind = DN_COMMAND_GET, .wants_reply = true, .bytes = access->bytes};
    transfer *it = new_transfer(command, 0, 0);
    use_buffer(&it->destination, access->result);
    return it;
}

static transfer *new_piece(const dn_access *access, size_t first)
{
    size_t bytes = dn_access_piece(access, first, DN_PIECE_BYTES);
    dn_command command = {.kind = DN_COMMAND_ACCUMULATE,
                          .op = (uint8_t)access->op->code,
                          .wants_reply = access->result != NULL,
                          .first = first,
                          .bytes = bytes,
                          .payload = access->origin ? bytes : 0};
    transfer *it = new_carrier(command, access->origin);
    if (access->result)
        use_buffer(&it->result, access->result);
    return it;
}

static bool can_go_directly(const dn_window *window, const dn_access *access)
{
    return window->targets[access->rank].entrance.is_exposed &&
           !dn_peer_is_near(dn_comm_peer(window->comm, access->rank)) && !access->op && access->type->dense &&
           dn_buffer_is_dense(access->origin ? access->origin : access->result);
}

static bool start_directly(const dn_window *window, const dn_access *access, dn_request *request)
{
    dn_peer *peer = dn_comm_peer(window->comm, access->rank);
    dn_remote_place place = window->targets[access->rank].entrance.place;
    place.address += (uint64_t)(access->offset + access->type->true_lower_bound);
    if (access->origin)
        return dn_remote_write_start(request, peer, place, dn_buffer_start(access->origin), access->bytes);
    return dn_remote_read_start(request, peer, dn_buffer_start(access->result), place, access->bytes);
}

static bool go_directly(dn_window *window, const dn_access *access)
{
    dn_conduit *conduit = &window->remote->conduits[access->rank];
    await_room(conduit);
    transfer *it = new_transfer((dn_command){0}, 0, 0);
    it->request = access->request;

    dn_lock_acquire(&window->remote->lock);
    bool started = start_directly(window, access, &it->sending);
    if (started) {
        follow(window, access->rank, it);
        conduit->last_direct = conduit->issued;
    } else {
        free(it);
    }
    dn_lock_release(&window->remote->lock);
    return started;
}

void dn_remote_access(dn_window *window, const dn_access *access)
{
    if (can_go_directly(window, access) && go_directly(window, access))
        return;
    for (size_t done = 0; done < access->bytes;) {
        transfer *it = access->op       ? new_piece(access, done)
                       : access->origin ? new_put(access)
                                        : new_get(access);
        done += it->command.bytes;
        if (done == access->bytes)
            it->request = access->request;
        issue_access(window, access, it);
    }
}

void dn_remote_swap(dn_window *window, const dn_access *access, const void *values)
{
    size_t size = access->bytes;
    transfer *it = new_transfer(
        (dn_command){.kind = DN_COMMAND_SWAP, .wants_reply = true, .bytes = size, .payload = 2 * size},
        2 * size, 0);
    memcpy(it->bytes, values, 2 * size);
    use_buffer(&it->destination, access->result);
    issue_access(window, access, it);
}

static void await_issued(const dn_window *window, int rank)
{
    const dn_conduit *conduit = &window->remote->conduits[rank];
    uint64_t issued = conduit->issued;
    dn_wait_for(dn_need_deed(dn_comm_peer(window->comm, rank), "grant a lock or serve an access"),
                conduit->completed >= issued);
}

void dn_remote_request_lock(dn_window *window, int rank, bool exclusive, int64_t timeout)
{
    dn_command command = {
        .kind = DN_COMMAND_LOCK, .exclusive = exclusive, .timeout = timeout, .wants_reply = true, .bytes = 1};
    transfer *it = new_transfer(command, 0, 0);
    it->destination.base = &window->remote->conduits[rank].lock_reply;
    dn_lock_acquire(&window->remote->lock);
    issue(window, rank, it);
    dn_lock_release(&window->remote->lock);
}

bool dn_remote_await_lock(dn_window *window, int rank)
{
    await_issued(window, rank);
    return window->remote->conduits[rank].lock_reply;
}

void dn_remote_unlock(dn_window *window, int rank, bool exclusive)
{
    const dn_conduit *conduit = &window->remote->conduits[rank];
    dn_wait_until(conduit->completed >= conduit->last_direct);
    dn_lock_acquire(&window->remote->lock);
    issue(window, rank, new_transfer((dn_command){.kind = DN_COMMAND_UNLOCK, .exclusive = exclusive}, 0, 0));
    dn_lock_release(&window->remote->lock);
}

int dn_remote_flush(dn_window *window, int rank, bool locally)
{
    dn_remote *remote = window->remote;
    int first = rank == DN_ALL_TARGETS ? 0 : rank,
        end = rank == DN_ALL_TARGETS ? window->comm->size : rank + 1;
    if (!locally) {
        dn_lock_acquire(&remote->lock);
        for (rank = first; rank < end; rank++)
            if (remote->conduits[rank].needs_confirmation)
                confirm(window, rank);
        dn_lock_release(&remote->lock);
    }

    int error = MPI_SUCCESS;
    for (rank = first; rank < end; rank++) {
        dn_conduit *conduit = &remote->conduits[rank];
        await_issued(window, rank);
        if (conduit->was_refused && atomic_exchange(&conduit->was_refused, false))
            error = dn_error_not_attached(rank);
    }
    return error;
}
