/* rma/origin.c: issues active messages, and follows them until they are complete. */
#include "base/memory.h"
#include "base/status.h"
#include "coll/state.h"
#include "datatype/rebuild.h"
#include "rma/active_message.h"
#include "rma/remote.h"

enum {
    /* An active message weighs about the memory that it can take up at either side: its records, and its own
     * bytes or a payload that is small enough to arrive before its receive. */
    AM_WEIGHT = 512,
    EARLY_PAYLOAD_BYTES = 32 * DN_KiB,
    WEIGHT_IN_FLIGHT = 2 * DN_MiB,
};

/* One active message in flight, or one transfer by RMA, which has an empty active message and uses only
 * `sending`. */
typedef struct {
    dn_list_link link;
    size_t weight;
    uint64_t issued; /* its target queue's count, with this one */
    dn_request sending, payload, reply;
    dn_buffer source, destination; /* of the payload and the reply */
    dn_buffer result;              /* where a reply that arrives in `bytes` is unpacked to */
    dn_request *request;
    dn_am am;
    char bytes[]; /* a packed payload, then a packed reply */
} transfer;

_Static_assert(offsetof(transfer, bytes) == offsetof(transfer, am) + sizeof(dn_am),
               "a command and its payload are one message");

/* The transfers of one target queue, oldest first. It holds a reference to the window. */
typedef struct dn_outbox {
    dn_progress_hook hook;
    dn_window *window;
    int rank;
    dn_list transfers;
} outbox;

void dn_remote_open(dn_window *window)
{
    size_t bytes = sizeof(dn_remote) + (size_t)window->comm->size * sizeof(dn_target_queue);
    window->remote = dn_allocate_apart(bytes);
    dn_target *own = dn_window_own_target(window);
    if (!own->lock_words)
        own->lock_words = &window->remote->lock_words;
    if (own->size > 0 && dn_comm_placement(window->comm))
        window->remote->memory_region =
            dn_memory_register(own->base, (size_t)own->size, &own->entrance.place);
    own->entrance.is_registered = window->remote->memory_region != NULL;
    own->entrance.handle = dn_handle_publish(&window->scope.object, DN_KIND_WINDOW);
    dn_server_retain();
}

void dn_remote_close(dn_window *window)
{
    for (int rank = 0; rank < window->comm->size; rank++) {
        dn_type_cache_discard(&window->remote->target_queues[rank].described);
        dn_type_cache_discard(&window->remote->target_queues[rank].types);
    }
    dn_handle_retire(&window->scope.object);
    dn_memory_deregister(window->remote->memory_region);
    free(window->remote);
    dn_server_release();
}

/* Its payload and reply start out in its own bytes, where it has that much room for each. */
static transfer *new_transfer(dn_am am, size_t payload, size_t reply)
{
    transfer *it = dn_allocate(sizeof *it + payload + reply);
    it->weight = AM_WEIGHT + dn_max(payload + reply, dn_min(am.payload, EARLY_PAYLOAD_BYTES));
    it->am = am;
    it->source = dn_bytes(it->bytes, am.payload);
    it->destination = dn_bytes(it->bytes + payload, am.bytes);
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
           (dn_am_holds_payload(&it->am) || dn_request_is_complete(&it->payload)) &&
           (!it->am.wants_reply || dn_request_is_complete(&it->reply));
}

static void finish(transfer *it, dn_target_queue *target_queue, int rank)
{
    bool refused = it->am.wants_reply && dn_status_bytes(&it->reply.status) == 0;
    if (refused && it->request)
        dn_request_fail(it->request, dn_error_not_attached(rank));
    else if (refused)
        target_queue->was_refused = true;
    else if (it->result.count > 0)
        dn_unpack(&it->result, it->am.first, it->destination.base, it->am.bytes);

    dn_type_release(it->source.type);
    dn_type_release(it->destination.type);
    dn_type_release(it->result.type);
    if (it->request)
        dn_request_complete(it->request);
    /* Release: a flush that sees this also sees the result. */
    atomic_store_explicit(&target_queue->completed, it->issued, memory_order_release);
    free(it);
}

static dn_hook_state advance_outbox(dn_progress_hook *hook)
{
    outbox *box = dn_container_of(hook, outbox, hook);
    dn_remote *remote = box->window->remote;
    dn_target_queue *target_queue = &remote->target_queues[box->rank];
    dn_hook_state state = DN_HOOK_IDLE;

    dn_lock_acquire(&remote->lock);
    dn_list_each (link, &box->transfers) {
        transfer *it = dn_container_of(link, transfer, link);
        if (!is_complete(it))
            break;
        dn_list_remove(&box->transfers, link);
        finish(it, target_queue, box->rank);
        state = DN_HOOK_MOVED;
    }
    if (dn_list_is_empty(&box->transfers)) {
        target_queue->outbox = NULL;
        state = DN_HOOK_DONE;
    }
    dn_lock_release(&remote->lock);

    if (state == DN_HOOK_DONE) {
        dn_scope_release(&box->window->scope);
        free(box);
    }
    return state;
}

static void follow(dn_window *window, int rank, transfer *it)
{
    dn_target_queue *target_queue = &window->remote->target_queues[rank];
    it->issued = target_queue->issued + it->weight;
    atomic_store_explicit(&target_queue->issued, it->issued, memory_order_relaxed);
    if (target_queue->outbox) {
        dn_list_append(&target_queue->outbox->transfers, &it->link);
    } else if (is_complete(it)) {
        finish(it, target_queue, rank);
    } else {
        outbox *box = target_queue->outbox = dn_new(outbox, 1);
        *box = (outbox){.hook.advance = advance_outbox, .window = window, .rank = rank};
        dn_scope_retain(&window->scope);
        dn_list_append(&box->transfers, &it->link);
        dn_progress_hook_add(&box->hook);
    }
}

/* The caller holds the lock, which keeps payloads and replies in the order of their active messages. */
static void issue(dn_window *window, int rank, transfer *it)
{
    dn_target_queue *target_queue = &window->remote->target_queues[rank];
    dn_peer *peer = dn_comm_peer(window->comm, rank);
    dn_am *am = &it->am;
    am->window = window->targets[rank].entrance.handle;
    am->origin = window->comm->rank;

    bool whole = dn_am_holds_payload(am);
    dn_buffer message = dn_bytes(am, sizeof *am + (whole ? am->payload : 0));
    if (am->wants_reply)
        dn_receive_start(&it->reply, &it->destination, dn_window_envelope(window, rank, DN_TAG_REPLY));
    else
        target_queue->needs_confirmation = true;
    dn_send_start(&it->sending, &message, peer, dn_am_envelope());
    if (!whole)
        dn_send_start(&it->payload, &it->source, peer,
                      dn_window_envelope(window, am->origin, DN_TAG_PAYLOAD));
    follow(window, rank, it);
}

/* With the lock held. */
static void confirm(dn_window *window, int rank)
{
    dn_target_queue *target_queue = &window->remote->target_queues[rank];
    issue(window, rank, new_transfer((dn_am){.kind = DN_AM_CONFIRM, .wants_reply = true, .bytes = 1}, 0, 1));
    target_queue->confirmation = target_queue->issued;
    target_queue->needs_confirmation = false;
}

/* With the lock held. Gives the slot in which the target will find the type. */
static int describe(dn_window *window, int rank, dn_type *type)
{
    dn_type_cache *type_cache = &window->remote->target_queues[rank].described;
    int slot = dn_type_cache_find(type_cache, type);
    if (slot >= 0)
        return slot;
    slot = dn_type_cache_choose(type_cache);
    dn_type_retain(type);
    dn_type_cache_store(type_cache, slot, type);

    void *description;
    size_t bytes;
    if (dn_type_serialize(type, &description, &bytes) != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
    dn_am am = {.kind = DN_AM_DESCRIBE, .slot = (uint8_t)slot, .payload = bytes};
    transfer *it = new_transfer(am, bytes, 0);
    memcpy(it->bytes, description, bytes);
    free(description);
    issue(window, rank, it);
    return slot;
}

/* Bounds what the target has yet to serve: `completed` does not pass a confirmation until the target has
 * answered it. */
static void await_room(const dn_target_queue *target_queue)
{
    dn_wait_until(target_queue->completed + WEIGHT_IN_FLIGHT >= target_queue->issued);
}

static void issue_access(dn_window *window, const dn_rma_access *access, transfer *it)
{
    dn_remote *remote = window->remote;
    dn_target_queue *target_queue = &remote->target_queues[access->rank];
    await_room(target_queue);
    it->am.offset = access->offset;
    it->am.count = access->count;

    dn_lock_acquire(&remote->lock);
    if (access->type->predefined && dn_object_is_predefined(&access->type->object))
        it->am.type = access->type->object.handle;
    else
        it->am.slot = (uint8_t)describe(window, access->rank, access->type);
    issue(window, access->rank, it);
    if (target_queue->needs_confirmation &&
        target_queue->issued - target_queue->confirmation > WEIGHT_IN_FLIGHT / 2)
        confirm(window, access->rank);
    dn_lock_release(&remote->lock);
}

/* A large payload is sent from where it lies, unless it is only a part of scattered data. */
static transfer *new_carrier(dn_am am, const dn_buffer *origin)
{
    size_t reply = am.wants_reply ? am.bytes : 0;
    if (!dn_am_holds_payload(&am) && am.payload == dn_buffer_size(origin)) {
        transfer *it = new_transfer(am, 0, reply);
        use_buffer(&it->source, origin);
        return it;
    }
    if (!dn_am_holds_payload(&am) && dn_buffer_is_contiguous(origin)) {
        transfer *it = new_transfer(am, 0, reply);
        it->source.base = dn_buffer_start(origin) + am.first;
        return it;
    }
    transfer *it = new_transfer(am, am.payload, reply);
    if (origin)
        dn_pack(origin, am.first, it->bytes, am.payload);
    return it;
}

static transfer *new_put(const dn_rma_access *access)
{
    dn_am am = {.kind = DN_AM_PUT, .bytes = access->bytes, .payload = access->bytes};
    return new_carrier(am, access->origin);
}

static transfer *new_get(const dn_rma_access *access)
{
    dn_am am = {.kind = DN_AM_GET, .wants_reply = true, .bytes = access->bytes};
    transfer *it = new_transfer(am, 0, 0);
    use_buffer(&it->destination, access->result);
    return it;
}

static transfer *new_piece(const dn_rma_access *access, size_t first)
{
    size_t bytes = dn_access_piece(access, first, DN_PIECE_BYTES);
    dn_am am = {.kind = DN_AM_ACCUMULATE,
                .op = (uint8_t)access->op->code,
                .wants_reply = access->result != NULL,
                .first = first,
                .bytes = bytes,
                .payload = access->origin ? bytes : 0};
    transfer *it = new_carrier(am, access->origin);
    if (access->result)
        use_buffer(&it->result, access->result);
    return it;
}

static bool can_go_directly(const dn_window *window, const dn_rma_access *access)
{
    return window->targets[access->rank].entrance.is_registered &&
           !dn_peer_is_local(dn_comm_peer(window->comm, access->rank)) && !access->op &&
           access->type->contiguous &&
           dn_buffer_is_contiguous(access->origin ? access->origin : access->result);
}

static bool start_directly(const dn_window *window, const dn_rma_access *access, dn_request *request)
{
    dn_peer *peer = dn_comm_peer(window->comm, access->rank);
    dn_remote_place place = window->targets[access->rank].entrance.place;
    place.address += (uint64_t)(access->offset + access->type->true_lower_bound);
    if (access->origin)
        return dn_remote_write_start(request, peer, place, dn_buffer_start(access->origin), access->bytes);
    return dn_remote_read_start(request, peer, dn_buffer_start(access->result), place, access->bytes);
}

static bool go_directly(dn_window *window, const dn_rma_access *access)
{
    dn_target_queue *target_queue = &window->remote->target_queues[access->rank];
    await_room(target_queue);
    transfer *it = new_transfer((dn_am){0}, 0, 0);
    it->request = access->request;

    dn_lock_acquire(&window->remote->lock);
    bool started = start_directly(window, access, &it->sending);
    if (started) {
        follow(window, access->rank, it);
        target_queue->last_direct = target_queue->issued;
    } else {
        free(it);
    }
    dn_lock_release(&window->remote->lock);
    return started;
}

void dn_remote_access(dn_window *window, const dn_rma_access *access)
{
    if (can_go_directly(window, access) && go_directly(window, access))
        return;
    for (size_t done = 0; done < access->bytes;) {
        transfer *it = access->op       ? new_piece(access, done)
                       : access->origin ? new_put(access)
                                        : new_get(access);
        done += it->am.bytes;
        if (done == access->bytes)
            it->request = access->request;
        issue_access(window, access, it);
    }
}

void dn_remote_swap(dn_window *window, const dn_rma_access *access, const void *values)
{
    size_t size = access->bytes;
    transfer *it = new_transfer(
        (dn_am){.kind = DN_AM_SWAP, .wants_reply = true, .bytes = size, .payload = 2 * size}, 2 * size, 0);
    memcpy(it->bytes, values, 2 * size);
    use_buffer(&it->destination, access->result);
    issue_access(window, access, it);
}

static void await_issued(const dn_window *window, int rank)
{
    const dn_target_queue *target_queue = &window->remote->target_queues[rank];
    uint64_t issued = target_queue->issued;
    dn_wait_for(dn_reason_action(dn_comm_peer(window->comm, rank), "grant a lock or serve an access"),
                target_queue->completed >= issued);
}

void dn_remote_request_lock(dn_window *window, int rank, bool exclusive, int64_t timeout)
{
    dn_am am = {
        .kind = DN_AM_LOCK, .exclusive = exclusive, .timeout = timeout, .wants_reply = true, .bytes = 1};
    transfer *it = new_transfer(am, 0, 0);
    it->destination.base = &window->remote->target_queues[rank].lock_reply;
    dn_lock_acquire(&window->remote->lock);
    issue(window, rank, it);
    dn_lock_release(&window->remote->lock);
}

bool dn_remote_await_lock(dn_window *window, int rank)
{
    await_issued(window, rank);
    return window->remote->target_queues[rank].lock_reply;
}

void dn_remote_unlock(dn_window *window, int rank, bool exclusive)
{
    const dn_target_queue *target_queue = &window->remote->target_queues[rank];
    dn_wait_until(target_queue->completed >= target_queue->last_direct);
    dn_lock_acquire(&window->remote->lock);
    issue(window, rank, new_transfer((dn_am){.kind = DN_AM_UNLOCK, .exclusive = exclusive}, 0, 0));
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
            if (remote->target_queues[rank].needs_confirmation)
                confirm(window, rank);
        dn_lock_release(&remote->lock);
    }

    int error = MPI_SUCCESS;
    for (rank = first; rank < end; rank++) {
        dn_target_queue *target_queue = &remote->target_queues[rank];
        await_issued(window, rank);
        if (target_queue->was_refused && atomic_exchange(&target_queue->was_refused, false))
            error = dn_error_not_attached(rank);
    }
    return error;
}
