/* tools/check/handles.c: where each handle was made, the buffers of requests, and what is never freed. */
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "base/memory.h"
#include "p2p/p2p.h"
#include "tools/check/parts.h"

/* Only the thread that may use a handle touches its record. */
typedef struct {
    dn_handle handle; /* an older one's record is out of date */
    const dn_caller *maker;
    dn_seal reading;
    dn_claim *writing;
    dn_buffer sent, received; /* of a persistent request, which holds their types */
} record;

static record **records; /* by the handle's place in its table */
static _Atomic uint32_t highest;

static record *record_at(dn_handle handle)
{
    uint32_t place = handle % DN_HANDLE_LIMIT;
    if (!records[place])
        records[place] = dn_new(record, 1);
    for (uint32_t known = highest; known < place && !atomic_compare_exchange_weak(&highest, &known, place);)
        continue;
    return records[place];
}

void dn_handles_start(void)
{
    records = dn_new(record *, DN_HANDLE_LIMIT);
}

static record *renew(const dn_object *object)
{
    record *self = record_at(object->handle);
    self->handle = object->handle;
    self->maker = dn_checked_call_now()->caller;
    self->reading.caller = NULL;
    self->writing = NULL;
    self->sent.type = self->received.type = NULL;
    return self;
}

static record *find(const dn_request *request)
{
    record *self = request ? records[request->object.handle % DN_HANDLE_LIMIT] : NULL;
    return self && self->handle == request->object.handle ? self : NULL;
}

void dn_check_made(const void *object)
{
    const dn_object *made = object;
    if (!made || !made->handle || dn_object_is_predefined(made))
        return;
    /* Several threads may be given one handle at once, as by MPI_Comm_group. */
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    renew(made);
    pthread_mutex_unlock(&mutex);
}

void dn_check_made_request(const dn_request *request, const dn_buffer *sent, const dn_buffer *received)
{
    dn_checked_call *call = dn_checked_call_now();
    record *self = renew(&request->object);
    if (request->kind->start) {
        self->sent = sent ? *sent : (dn_buffer){0};
        self->received = received ? *received : (dn_buffer){0};
        return;
    }
    if (sent)
        dn_seal_set(&self->reading, sent, call->caller);
    self->writing = call->claim;
    call->claim = NULL;
}

void dn_requests_restart(int count, dn_request *const *requests, const dn_caller *caller)
{
    for (int i = 0; i < count; i++) {
        record *self = find(requests[i]);
        if (!self || requests[i]->active || self->reading.caller || self->writing)
            continue;
        dn_buffer_await_program(&self->sent);
        dn_seal_set(&self->reading, &self->sent, caller);
        self->writing = self->received.type ? dn_claim_to_write(&self->received, self->maker) : NULL;
    }
}

void dn_request_collected(const dn_request *request, bool is_complete)
{
    record *self = dn_checking ? find(request) : NULL;
    if (!self)
        return;
    if (self->reading.caller)
        dn_seal_break(&self->reading, is_complete ? dn_checked_call_now()->caller : NULL);
    if (self->writing)
        dn_claim_drop(self->writing);
    self->writing = NULL;
}

/* ---- Leaks ---- */

enum { MOST_LEAKS = 16 }; /* places that one report lists */

typedef struct {
    int64_t handles, ranks, kind;
    dn_use first;
} leak;

typedef struct {
    leak items[MOST_LEAKS];
} leaks;

static void add_leak(leaks *all, const leak *more, bool is_other_rank)
{
    for (leak *each = all->items; each < all->items + MOST_LEAKS; each++) {
        if (each->handles == 0) {
            *each = *more;
            return;
        }
        if (each->kind == more->kind &&
            memcmp(&each->first.origin, &more->first.origin, sizeof(dn_origin)) == 0) {
            each->handles += more->handles;
            each->ranks += is_other_rank * more->ranks;
            return;
        }
    }
}

static void find_leaks(leaks *found)
{
    for (uint32_t place = DN_HANDLE_PREDEFINED_LIMIT; place <= highest; place++) {
        const record *self = records[place];
        uint64_t key = atomic_load(&dn_handles[place].key);
        dn_kind kind = (dn_kind)(key >> 32);
        if (!self || !kind || (dn_handle)key != self->handle ||
            (kind == DN_KIND_TYPE && ((const dn_type *)dn_handles[place].object)->predefined))
            continue;
        leak one = {.handles = 1, .ranks = 1, .kind = kind};
        dn_use_fill(&one.first, self->maker, (dn_signature){0});
        add_leak(found, &one, false);
    }
}

static void print_leak(const leak *self)
{
    static const char *const nouns[] = {
        [DN_KIND_COMM] = "communicator", [DN_KIND_GROUP] = "group",
        [DN_KIND_TYPE] = "datatype",     [DN_KIND_OP] = "operation",
        [DN_KIND_INFO] = "info object",  [DN_KIND_ERRHANDLER] = "error handler",
        [DN_KIND_REQUEST] = "request",   [DN_KIND_MESSAGE] = "message",
        [DN_KIND_WINDOW] = "window",     [DN_KIND_FILE] = "file",
        [DN_KIND_SESSION] = "session",   [DN_KIND_KEYVAL] = "key"};
    bool is_one = self->handles == 1;
    dn_finding_start("warning", "%" PRId64 " %s%s on %" PRId64 " rank%s %s never %s", self->handles,
                     nouns[self->kind], is_one ? "" : "s", self->ranks, self->ranks == 1 ? "" : "s",
                     is_one ? "was" : "were", self->kind == DN_KIND_REQUEST ? "completed or freed" : "freed");
    dn_finding_add(&self->first, is_one ? "made it" : "made one");
    dn_finding_print();
}

/* Up a binary tree, so that a place is listed once for the whole job. */
void dn_leaks_report(dn_comm *world)
{
    leaks *all = dn_new(leaks, 2), *theirs = all + 1;
    find_leaks(all);
    for (int child = 2 * world->rank + 1; child <= 2 * world->rank + 2 && child < world->size; child++) {
        dn_buffer data = dn_bytes(theirs, sizeof *theirs);
        dn_receive(&data, child, DN_TAG_LEAKS, world, NULL);
        for (int i = 0; i < MOST_LEAKS && theirs->items[i].handles; i++)
            add_leak(all, &theirs->items[i], true);
    }
    dn_buffer data = dn_bytes(all, sizeof *all);
    if (world->rank > 0)
        dn_send(&data, (world->rank - 1) / 2, DN_TAG_LEAKS, world);
    for (int i = 0; world->rank == 0 && i < MOST_LEAKS && all->items[i].handles; i++)
        print_leak(&all->items[i]);
    free(all);
}
