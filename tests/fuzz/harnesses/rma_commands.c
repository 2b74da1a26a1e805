/* One-sided active messages and the datatypes that they describe. Each step is an active message and its
 * payload.
 *
 * The server ends the job at an active message that makes no sense. So the harness applies the server's
 * checks first, and lets it carry out those that pass, on a window whose ends a sanitizer lock words. */
#include "harness.h"

#include "base/memory.h"
#include "base/status.h"
#include "datatype/rebuild.h"
#include "op/op.h"
#include "rma/admission.h"

enum { WINDOW_SIZE = 2 * DN_AM_LIMIT, LONGEST_PAYLOAD = 2 * WINDOW_SIZE };
enum { PLAIN_WINDOW, DYNAMIC_WINDOW, WINDOWS };

static char *memory;
static dn_window *windows[WINDOWS];

void harness_start(void)
{
    MPI_Win made[WINDOWS];
    MPI_Init(NULL, NULL);
    memory = dn_allocate_zeroed(1, WINDOW_SIZE);
    MPI_Win_create(memory, WINDOW_SIZE, 1, MPI_INFO_NULL, MPI_COMM_SELF, &made[PLAIN_WINDOW]);
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_SELF, &made[DYNAMIC_WINDOW]);
    MPI_Win_attach(made[DYNAMIC_WINDOW], memory, WINDOW_SIZE);
    for (int i = 0; i < WINDOWS; i++)
        windows[i] = dn_handle_find((uintptr_t)made[i], DN_KIND_WINDOW);
}

static size_t size_of(const dn_am *am)
{
    return sizeof *am + (dn_am_holds_payload(am) ? am->payload : 0);
}

/* A lock that could never be granted is left out as well. */
static bool is_admitted(const dn_am *am, const char *payload)
{
    dn_window *window;
    dn_type *type;
    if (dn_am_find_window(am, size_of(am), &window) != MPI_SUCCESS)
        return false;
    const dn_target_queue *target_queue = window->remote->target_queues;
    switch (am->kind) {
    case DN_AM_DESCRIBE:
        if (dn_type_deserialize(payload, am->payload, &type) != MPI_SUCCESS)
            return false;
        dn_type_release(type);
        return true;
    case DN_AM_LOCK:
        return !target_queue->locks[true] && !(am->exclusive && target_queue->locks[false]);
    case DN_AM_UNLOCK:
        return target_queue->locks[am->exclusive] > 0;
    case DN_AM_CONFIRM:
        return true;
    default:
        type = dn_type_cache_at(&target_queue->types, am->slot);
        return dn_am_find_memory(am, window, type, &(dn_buffer){0}) == MPI_SUCCESS;
    }
}

static void start_sending(dn_request *request, const void *bytes, size_t size, dn_envelope envelope)
{
    dn_buffer data = dn_bytes((void *)bytes, size);
    dn_send_start(request, &data, dn_this_peer, envelope);
}

/* The payload follows the active message in memory. False if the reply is a refusal. */
static bool serve(const dn_am *am, const dn_window *window)
{
    static char reply[LONGEST_PAYLOAD];
    dn_request requests[3];
    int count = 0;
    if (am->wants_reply) {
        dn_buffer room = dn_bytes(reply, sizeof reply);
        dn_receive_start(&requests[count++], &room, dn_window_envelope(window, 0, DN_TAG_REPLY));
    }
    start_sending(&requests[count++], am, size_of(am), dn_am_envelope());
    if (!dn_am_holds_payload(am))
        start_sending(&requests[count++], am + 1, am->payload, dn_window_envelope(window, 0, DN_TAG_PAYLOAD));
    while (dn_progress())
        continue;
    for (int i = 0; i < count; i++)
        REQUIRE(dn_request_is_complete(&requests[i]));
    REQUIRE(dn_list_is_empty(&window->remote->target_queues->jobs));
    return !am->wants_reply || dn_status_bytes(&requests[0].status) > 0;
}

static bool take_am(dn_window *window, input bytes)
{
    static struct {
        dn_am am;
        char payload[LONGEST_PAYLOAD];
    } message;
    dn_am *am = &message.am;
    TAKE(&bytes, *am);
    if (am->payload > sizeof message.payload)
        return false;
    take_bytes(&bytes, message.payload, am->payload);
    am->window = window->scope.object.handle;
    if (window == windows[DYNAMIC_WINDOW])
        am->offset = (dn_count)((uintptr_t)memory + (uintptr_t)am->offset);
    return is_admitted(am, message.payload) && serve(am, window);
}

static void reset(dn_window *window)
{
    dn_target_queue *target_queue = window->remote->target_queues;
    dn_am unlock = {.window = window->scope.object.handle, .kind = DN_AM_UNLOCK};
    for (; unlock.exclusive <= 1; unlock.exclusive++)
        while (target_queue->locks[unlock.exclusive] > 0)
            serve(&unlock, window);
    for (int slot = 0; slot < DN_TYPE_CACHE_SLOTS; slot++)
        dn_type_cache_store(&target_queue->types, slot, NULL);
    target_queue->has_refused = false;
}

bool harness_run(input bytes)
{
    bool is_sound = true;
    uint8_t action;
    for (input message; take_step(&bytes, &action, &message);)
        is_sound &= take_am(windows[action % WINDOWS], message);
    for (int i = 0; i < WINDOWS; i++)
        reset(windows[i]);
    memset(memory, 0, WINDOW_SIZE);
    return is_sound;
}

/* ---- Seeds. A payload that a step lacks is zeroes. ---- */

static void seed_am(int window, dn_am am)
{
    seed_step(window, &am, sizeof am);
}

static void seed_accesses(int window, dn_handle type, dn_count count, size_t bytes)
{
    dn_am get = {.type = type, .kind = DN_AM_GET, .wants_reply = 1, .count = count, .bytes = bytes};
    dn_am put = {.type = type, .kind = DN_AM_PUT, .count = count, .bytes = bytes, .payload = bytes};
    dn_am sum = put;
    sum.kind = DN_AM_ACCUMULATE;
    sum.op = DN_OP_SUM;
    sum.wants_reply = 1;
    seed_am(window, put);
    seed_am(window, get);
    seed_am(window, sum);
}

static void seed_type(const char *name, bool fits, MPI_Datatype handle)
{
    struct {
        dn_am am;
        char description[512];
    } message = {.am.kind = DN_AM_DESCRIBE};
    const dn_type *type = dn_handle_find((uintptr_t)handle, DN_KIND_TYPE);
    void *description;
    REQUIRE(dn_type_serialize(type, &description, &message.am.payload) == MPI_SUCCESS);
    memcpy(message.description, description, message.am.payload);
    free(description);
    for (int window = 0; window < WINDOWS; window++) {
        seed_step(window, &message, size_of(&message.am));
        seed_accesses(window, 0, 2, 2 * (size_t)type->size);
    }
    seed_end(name, fits);
    MPI_Type_free(&handle);
}

static void seed_types(void)
{
    const int twos[] = {2, 2}, fours[] = {4, 4}, places[] = {0, 2};
    MPI_Datatype made, inner;
    MPI_Type_vector(3, 2, 4, MPI_DOUBLE, &made);
    seed_type("vector", true, made);
    MPI_Type_indexed(2, twos, places, MPI_INT, &made);
    seed_type("indexed", true, made);
    MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){8, 0}, MPI_SHORT, &inner);
    MPI_Type_create_resized(inner, 0, 16, &made);
    MPI_Type_free(&inner);
    seed_type("resized", true, made);
    MPI_Type_contiguous(3, MPI_INT, &inner);
    MPI_Type_create_struct(2, twos, (MPI_Aint[]){0, 32}, (MPI_Datatype[]){inner, MPI_INT}, &made);
    MPI_Type_free(&inner);
    seed_type("struct", true, made);
    MPI_Type_create_subarray(2, fours, twos, places, MPI_ORDER_C, MPI_FLOAT, &made);
    seed_type("subarray", true, made);
    MPI_Type_create_darray(4, 1, 2, fours, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, twos, twos,
                           MPI_ORDER_FORTRAN, MPI_INT, &made);
    seed_type("darray", true, made);
    MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){0, INT64_MAX / 4 * 3}, MPI_SHORT, &inner);
    MPI_Type_create_resized(inner, 0, INT64_MIN / 2, &made);
    MPI_Type_free(&inner);
    seed_type("span of more than 63 bits", false, made);
}

void harness_seeds(void)
{
    const dn_handle word = (dn_handle)(uintptr_t)MPI_INT;
    const dn_am confirm = {.kind = DN_AM_CONFIRM, .wants_reply = 1, .bytes = 1};
    seed_am(PLAIN_WINDOW, (dn_am){.kind = DN_AM_LOCK, .exclusive = 1, .wants_reply = 1});
    seed_accesses(PLAIN_WINDOW, word, 2, 8);
    seed_accesses(DYNAMIC_WINDOW, word, WINDOW_SIZE / 4, WINDOW_SIZE);
    seed_am(
        PLAIN_WINDOW,
        (dn_am){.type = word, .kind = DN_AM_SWAP, .wants_reply = 1, .count = 1, .bytes = 4, .payload = 8});
    seed_am(PLAIN_WINDOW, (dn_am){.kind = DN_AM_UNLOCK, .exclusive = 1});
    seed_am(PLAIN_WINDOW, confirm);
    seed_end("named type", true);

    seed_accesses(PLAIN_WINDOW, word, WINDOW_SIZE / 4 + 1, WINDOW_SIZE + 4);
    seed_am(PLAIN_WINDOW, confirm);
    seed_end("past the end", false);

    seed_types();

    const struct {
        dn_am am;
        dn_count named[4], header[3], numbers[12], index;
    } vast = {{.kind = DN_AM_DESCRIBE, .payload = sizeof vast - sizeof vast.am},
              {MPI_COMBINER_NAMED, 1, 0, word},
              {MPI_COMBINER_DARRAY, 12, 1},
              {4, 0, 2, [9] = 2, INT64_MAX, MPI_ORDER_C},
              0};
    seed_step(PLAIN_WINDOW, &vast, sizeof vast);
    seed_end("grid of more than 64 bits", false);
}
