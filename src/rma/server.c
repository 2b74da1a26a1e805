/* rma/server.c: one progress hook that serves the active messages for all of this process's windows.
 *
 * Each active message becomes a job at the end of its target queue. Only a target queue's first job is worked
 * on, so one that waits for a lock or a payload holds up its own origin and no other. */
#include "base/memory.h"
#include "base/status.h"
#include "datatype/rebuild.h"
#include "rma/admission.h"
#include "rma/update.h"

#include <pthread.h>

/* How many active messages one round of progress takes, so that a flood cannot keep its caller for ever. */
enum { AMS_PER_ROUND = 64 };

/* A job holds a reference to its window. */
typedef struct {
    dn_list_link link;
    dn_window *window;
    dn_am am;
    enum { JOB_NEW, JOB_WAITING, JOB_REPLYING } stage;
    bool refused;
    dn_buffer memory;
    dn_claim claim;
    dn_request message; /* the payload, then the reply */
    char *bytes;        /* a packed payload, then a packed reply */
} job;

typedef struct {
    dn_progress_hook hook;
    dn_list busy_target_queues;
    dn_request receive;
    union {
        dn_am am;
        char bytes[DN_AM_LIMIT];
    } shared_queue;
} server;

/* A plain mutex, since a window's last reference may be dropped on any thread at any level. */
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static atomic_int windows;
static bool running;

static bool is_access(const dn_am *am)
{
    return am->kind <= DN_AM_SWAP;
}

/* Only a fault of the library, or a process that is not what it claims to be, gets here with an error. */
static void require(int code)
{
    if (code != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
}

/* A large put goes straight into the window. Other payloads get their memory only now, one job at a time. */
static void start(job *it, const dn_target_queue *target_queue)
{
    const dn_am *am = &it->am;
    if (is_access(am)) {
        dn_type *described = dn_type_cache_at(&target_queue->types, am->slot);
        require(dn_am_find_memory(am, it->window, described, &it->memory));
        it->refused = !dn_am_is_in_range(am, it->window, &it->memory);
    }
    bool packs_reply = am->wants_reply && is_access(am) && am->kind != DN_AM_GET;
    bool whole = dn_am_holds_payload(am);
    if (packs_reply || (!whole && am->kind != DN_AM_PUT))
        it->bytes = dn_reallocate(it->bytes, am->payload + (packs_reply ? am->bytes : 0));

    if (whole) {
        dn_request_complete(&it->message);
        return;
    }
    dn_buffer destination = am->kind == DN_AM_PUT ? it->memory : dn_bytes(it->bytes, am->payload);
    if (it->refused)
        destination.count = 0;
    dn_receive_start(&it->message, &destination, dn_window_envelope(it->window, am->origin, DN_TAG_PAYLOAD));
}

static void take_description(const job *it, dn_type_cache *type_cache)
{
    dn_type *type;
    dn_type_cache_store(type_cache, it->am.slot, NULL); /* so that two large types need not fit at once */
    require(dn_type_deserialize(it->bytes, it->am.payload, &type));
    dn_type_cache_store(type_cache, it->am.slot, type);
}

/* Gives the reply, which is significant if one is wanted. */
static dn_buffer perform(job *it, dn_target_queue *target_queue)
{
    const dn_am *am = &it->am;
    dn_window *window = it->window;
    char *reply = am->wants_reply && it->bytes ? it->bytes + am->payload : NULL;
    if (it->refused) {
        target_queue->has_refused |= !am->wants_reply;
        return dn_bytes(NULL, 0);
    }
    switch (am->kind) {
    case DN_AM_PUT:
        if (dn_am_holds_payload(am))
            dn_unpack(&it->memory, 0, it->bytes, am->bytes);
        break;
    case DN_AM_GET:
        return it->memory;
    case DN_AM_ACCUMULATE:
        dn_update(dn_window_own_target(window), &it->memory, am->first, am->bytes, &dn_predefined_ops[am->op],
                  it->bytes, reply);
        break;
    case DN_AM_SWAP:
        dn_update_swap(dn_window_own_target(window), it->memory.base, am->bytes, it->bytes, reply);
        break;
    case DN_AM_DESCRIBE:
        take_description(it, &target_queue->types);
        break;
    case DN_AM_LOCK: {
        bool granted = it->claim.stage == DN_CLAIM_GRANTED;
        target_queue->locks[am->exclusive] += granted;
        return dn_bytes(granted ? "\1" : "\0", 1);
    }
    case DN_AM_UNLOCK:
        if (target_queue->locks[am->exclusive]-- == 0)
            dn_fatal("rank %d of a window has released a lock that it does not hold", am->origin);
        dn_target_unlock(window, window->comm->rank, am->exclusive);
        break;
    case DN_AM_CONFIRM: {
        dn_buffer verdict = dn_bytes("", target_queue->has_refused ? 0 : 1);
        target_queue->has_refused = false;
        return verdict;
    }
    }
    return dn_bytes(reply, am->bytes);
}

/* Whether the job has what it waits for: its lock, or its payload. */
static bool is_ready(job *it)
{
    if (it->am.kind == DN_AM_LOCK)
        return dn_claim_press(it->window, &it->claim) != DN_CLAIM_WAITING;
    return dn_request_is_complete(&it->message);
}

static dn_hook_state advance_job(job *it, dn_target_queue *target_queue)
{
    dn_comm *comm = it->window->comm;
    dn_hook_state unfinished = DN_HOOK_IDLE;
    if (it->stage == JOB_NEW) {
        start(it, target_queue);
        it->stage = JOB_WAITING;
        unfinished = DN_HOOK_MOVED;
    }
    if (it->stage == JOB_WAITING && is_ready(it)) {
        dn_buffer reply = perform(it, target_queue);
        if (it->am.wants_reply)
            dn_send_start(&it->message, &reply, dn_comm_peer(comm, it->am.origin),
                          dn_window_envelope(it->window, comm->rank, DN_TAG_REPLY));
        it->stage = JOB_REPLYING;
        unfinished = DN_HOOK_MOVED;
    }
    return it->stage == JOB_REPLYING && dn_request_is_complete(&it->message) ? DN_HOOK_DONE : unfinished;
}

static bool advance_target_queue(server *self, dn_target_queue *target_queue)
{
    bool moved = false;
    dn_list_each (link, &target_queue->jobs) {
        job *it = dn_container_of(link, job, link);
        dn_hook_state state = advance_job(it, target_queue);
        moved |= state != DN_HOOK_IDLE;
        if (state != DN_HOOK_DONE)
            break;
        dn_list_remove(&target_queue->jobs, link);
        if (dn_list_is_empty(&target_queue->jobs))
            dn_list_remove(&self->busy_target_queues, &target_queue->busy);
        dn_scope_release(&it->window->scope);
        free(it->bytes);
        free(it);
    }
    return moved;
}

static void await_am(server *self)
{
    dn_buffer shared_queue = dn_bytes(&self->shared_queue, sizeof self->shared_queue);
    dn_receive_start(&self->receive, &shared_queue, dn_am_envelope());
}

static void take_am(server *self)
{
    const dn_am *am = &self->shared_queue.am;
    job *it = dn_allocate(sizeof *it);
    *it = (job){.am = *am};
    require(dn_am_find_window(am, (size_t)dn_status_bytes(&self->receive.status), &it->window));
    dn_scope_retain(&it->window->scope);
    if (am->payload > 0 && dn_am_holds_payload(am))
        it->bytes = dn_duplicate(self->shared_queue.bytes + sizeof *am, am->payload);
    if (am->kind == DN_AM_LOCK)
        it->claim =
            (dn_claim){.rank = it->window->comm->rank, .exclusive = am->exclusive, .timeout = am->timeout};

    dn_target_queue *target_queue = &it->window->remote->target_queues[am->origin];
    if (dn_list_is_empty(&target_queue->jobs))
        dn_list_append(&self->busy_target_queues, &target_queue->busy);
    dn_list_append(&target_queue->jobs, &it->link);
}

static bool stops(server *self)
{
    pthread_mutex_lock(&starting);
    bool stopped = windows == 0 && dn_receive_cancel(&self->receive);
    running = !stopped;
    pthread_mutex_unlock(&starting);
    return stopped;
}

static dn_hook_state serve(dn_progress_hook *hook)
{
    server *self = dn_container_of(hook, server, hook);
    bool moved = false;
    for (int i = 0; i < AMS_PER_ROUND && dn_request_is_complete(&self->receive); i++) {
        take_am(self);
        await_am(self);
        moved = true;
    }
    dn_list_each (link, &self->busy_target_queues)
        moved |= advance_target_queue(self, dn_container_of(link, dn_target_queue, busy));
    if (windows == 0 && stops(self)) {
        free(self);
        return DN_HOOK_DONE;
    }
    return moved ? DN_HOOK_MOVED : DN_HOOK_IDLE;
}

void dn_server_retain(void)
{
    pthread_mutex_lock(&starting);
    windows++;
    if (!running) {
        running = true;
        server *self = dn_new(server, 1);
        self->hook.advance = serve;
        await_am(self);
        dn_progress_hook_add(&self->hook);
    }
    pthread_mutex_unlock(&starting);
}

void dn_server_release(void)
{
    windows--;
}
