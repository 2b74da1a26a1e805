/* rma/server.c: one task that serves the commands for all of this process's windows.
 *
 * Each command becomes a job at the end of its conduit. Only a conduit's first job is worked on, so one that
 * waits for a lock or a payload holds up its own origin and no other. */
#include "base/memory.h"
#include "base/status.h"
#include "datatype/rebuild.h"
#include "rma/admission.h"
#include "rma/update.h"

#include <pthread.h>

/* How many commands one round of progress takes, so that a flood cannot keep its caller for ever. */
enum { COMMANDS_PER_ROUND = 64 };

/* A job holds a reference to its window. */
typedef struct {
    dn_link link;
    dn_window *window;
    dn_command command;
    enum { JOB_NEW, JOB_WAITING, JOB_REPLYING } stage;
    bool refused;
    dn_buffer memory;
    dn_claim claim;
    dn_request message; /* the payload, then the reply */
    char *bytes;        /* a packed payload, then a packed reply */
} job;

typedef struct {
    dn_task task;
    dn_list busy_conduits;
    dn_request receive;
    union {
        dn_command command;
        char bytes[DN_COMMAND_LIMIT];
    } inbox;
} server;

/* A plain mutex, since a window's last reference may be dropped on any thread at any level. */
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static atomic_int windows;
static bool running;

static bool is_access(const dn_command *command)
{
    return command->kind <= DN_COMMAND_SWAP;
}

/* Only a fault of the library, or a process that is not what it claims to be, gets here with an error. */
static void require(int code)
{
    if (code != MPI_SUCCESS)
        dn_fatal("%s", dn_error_detail());
}

/* A large put goes straight into the window. Other payloads get their memory only now, one job at a time. */
static void start(job *it, const dn_conduit *conduit)
{
    const dn_command *command = &it->command;
    if (is_access(command)) {
        dn_type *described = dn_shelf_at(&conduit->types, command->slot);
        require(dn_command_find_memory(command, it->window, described, &it->memory));
        it->refused = !dn_command_is_in_range(command, it->window, &it->memory);
    }
    bool packs_reply = command->wants_reply && is_access(command) && command->kind != DN_COMMAND_GET;
    bool whole = dn_command_holds_payload(command);
    if (packs_reply || (!whole && command->kind != DN_COMMAND_PUT))
        it->bytes = dn_reallocate(it->bytes, command->payload + (packs_reply ? command->bytes : 0));

    if (whole) {
        dn_request_complete(&it->message);
        return;
    }
    dn_buffer destination =
        command->kind == DN_COMMAND_PUT ? it->memory : dn_bytes(it->bytes, command->payload);
    if (it->refused)
        destination.count = 0;
    dn_receive_start(&it->message, &destination,
                     dn_window_envelope(it->window, command->origin, DN_TAG_PAYLOAD));
}

static void take_description(const job *it, dn_shelf *shelf)
{
    dn_type *type;
    dn_shelf_store(shelf, it->command.slot, NULL); /* so that two large types need not fit at once */
    require(dn_type_deserialize(it->bytes, it->command.payload, &type));
    dn_shelf_store(shelf, it->command.slot, type);
}

/* Gives the reply, which is significant if one is wanted. */
static dn_buffer perform(job *it, dn_conduit *conduit)
{
    const dn_command *command = &it->command;
    dn_window *window = it->window;
    char *reply = command->wants_reply && it->bytes ? it->bytes + command->payload : NULL;
    if (it->refused) {
        conduit->has_refused |= !command->wants_reply;
        return dn_bytes(NULL, 0);
    }
    switch (command->kind) {
    case DN_COMMAND_PUT:
        if (dn_command_holds_payload(command))
            dn_unpack(&it->memory, 0, it->bytes, command->bytes);
        break;
    case DN_COMMAND_GET:
        return it->memory;
    case DN_COMMAND_ACCUMULATE:
        dn_update(dn_window_own_target(window), &it->memory, command->first, command->bytes,
                  &dn_predefined_ops[command->op], it->bytes, reply);
        break;
    case DN_COMMAND_SWAP:
        dn_update_swap(dn_window_own_target(window), it->memory.base, command->bytes, it->bytes, reply);
        break;
    case DN_COMMAND_DESCRIBE:
        take_description(it, &conduit->types);
        break;
    case DN_COMMAND_LOCK: {
        bool granted = it->claim.stage == DN_CLAIM_GRANTED;
        conduit->locks[command->exclusive] += granted;
        return dn_bytes(granted ? "\1" : "\0", 1);
    }
    case DN_COMMAND_UNLOCK:
        if (conduit->locks[command->exclusive]-- == 0)
            dn_fatal("rank %d of a window has released a lock that it does not hold", command->origin);
        dn_target_unlock(window, window->comm->rank, command->exclusive);
        break;
    case DN_COMMAND_CONFIRM: {
        dn_buffer verdict = dn_bytes("", conduit->has_refused ? 0 : 1);
        conduit->has_refused = false;
        return verdict;
    }
    }
    return dn_bytes(reply, command->bytes);
}

/* Whether the job has what it waits for: its lock, or its payload. */
static bool is_ready(job *it)
{
    if (it->command.kind == DN_COMMAND_LOCK)
        return dn_claim_press(it->window, &it->claim) != DN_CLAIM_WAITING;
    return dn_request_is_complete(&it->message);
}

static dn_task_state advance_job(job *it, dn_conduit *conduit)
{
    dn_comm *comm = it->window->comm;
    dn_task_state unfinished = DN_TASK_IDLE;
    if (it->stage == JOB_NEW) {
        start(it, conduit);
        it->stage = JOB_WAITING;
        unfinished = DN_TASK_MOVED;
    }
    if (it->stage == JOB_WAITING && is_ready(it)) {
        dn_buffer reply = perform(it, conduit);
        if (it->command.wants_reply)
            dn_send_start(&it->message, &reply, dn_comm_peer(comm, it->command.origin),
                          dn_window_envelope(it->window, comm->rank, DN_TAG_REPLY));
        it->stage = JOB_REPLYING;
        unfinished = DN_TASK_MOVED;
    }
    return it->stage == JOB_REPLYING && dn_request_is_complete(&it->message) ? DN_TASK_DONE : unfinished;
}

static bool advance_conduit(server *self, dn_conduit *conduit)
{
    bool moved = false;
    dn_list_each (link, &conduit->jobs) {
        job *it = dn_container_of(link, job, link);
        dn_task_state state = advance_job(it, conduit);
        moved |= state != DN_TASK_IDLE;
        if (state != DN_TASK_DONE)
            break;
        dn_list_remove(&conduit->jobs, link);
        if (dn_list_is_empty(&conduit->jobs))
            dn_list_remove(&self->busy_conduits, &conduit->busy);
        dn_scope_release(&it->window->scope);
        free(it->bytes);
        free(it);
    }
    return moved;
}

static void await_command(server *self)
{
    dn_buffer inbox = dn_bytes(&self->inbox, sizeof self->inbox);
    dn_receive_start(&self->receive, &inbox, dn_command_envelope());
}

static void take_command(server *self)
{
    const dn_command *command = &self->inbox.command;
    job *it = dn_allocate(sizeof *it);
    *it = (job){.command = *command};
    require(dn_command_find_window(command, (size_t)dn_status_bytes(&self->receive.status), &it->window));
    dn_scope_retain(&it->window->scope);
    if (command->payload > 0 && dn_command_holds_payload(command))
        it->bytes = dn_duplicate(self->inbox.bytes + sizeof *command, command->payload);
    if (command->kind == DN_COMMAND_LOCK)
        it->claim = (dn_claim){
            .rank = it->window->comm->rank, .exclusive = command->exclusive, .timeout = command->timeout};

    dn_conduit *conduit = &it->window->remote->conduits[command->origin];
    if (dn_list_is_empty(&conduit->jobs))
        dn_list_append(&self->busy_conduits, &conduit->busy);
    dn_list_append(&conduit->jobs, &it->link);
}

static bool stops(server *self)
{
    pthread_mutex_lock(&starting);
    bool stopped = windows == 0 && dn_receive_cancel(&self->receive);
    running = !stopped;
    pthread_mutex_unlock(&starting);
    return stopped;
}

static dn_task_state serve(dn_task *task)
{
    server *self = dn_container_of(task, server, task);
    bool moved = false;
    for (int i = 0; i < COMMANDS_PER_ROUND && dn_request_is_complete(&self->receive); i++) {
        take_command(self);
        await_command(self);
        moved = true;
    }
    dn_list_each (link, &self->busy_conduits)
        moved |= advance_conduit(self, dn_container_of(link, dn_conduit, busy));
    if (windows == 0 && stops(self)) {
        free(self);
        return DN_TASK_DONE;
    }
    return moved ? DN_TASK_MOVED : DN_TASK_IDLE;
}

void dn_server_retain(void)
{
    pthread_mutex_lock(&starting);
    windows++;
    if (!running) {
        running = true;
        server *self = dn_new(server, 1);
        self->task.advance = serve;
        await_command(self);
        dn_task_add(&self->task);
    }
    pthread_mutex_unlock(&starting);
}

void dn_server_release(void)
{
    windows--;
}
