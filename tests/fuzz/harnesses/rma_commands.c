/* One-sided commands and the datatypes that they describe. Each step is a whole dn_command and its data.
 *
 * The harness plays the origin, and serves one command at a time on a window whose ends a sanitizer guards.
 */
#include "harness.h"

#include "base/memory.h"
#include "base/status.h"
#include "datatype/rebuild.h"
#include "p2p/p2p.h"
#include "rma/admission.h"

enum { WINDOW_SIZE = DN_COMMAND_DATA + 1024, LONGEST_DATA = 2 * WINDOW_SIZE };
enum { PLAIN_WINDOW, DYNAMIC_WINDOW, WINDOWS };

static char *memory;
static dn_window *windows[WINDOWS];
static bool was_refused;

static bool take_answer(dn_name sender, const char *bytes, size_t size)
{
    dn_command answer;
    REQUIRE(sender == dn_this_peer->name && dn_command_read(bytes, size, &answer) == MPI_SUCCESS);
    REQUIRE(answer.kind == DN_COMMAND_ANSWER);
    was_refused |= answer.refusals != 0;
    return true;
}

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
    dn_am_register(DN_AM_WINDOW, take_answer);
}

/* A lock that could never be granted would stall for ever, and a long description that is bad ends the job.
 */
static bool can_be_finished(const dn_command *command, const char *data, const dn_target *origin)
{
    const int *locks = origin->service.locks;
    if (command->kind == DN_COMMAND_LOCK)
        return !locks[true] && !(command->exclusive && locks[false]);
    if (command->kind != DN_COMMAND_DESCRIBE || command->bytes <= DN_COMMAND_DATA)
        return true;
    dn_type *type;
    if (dn_type_deserialize(data, command->bytes, &type) != MPI_SUCCESS)
        return false;
    dn_type_release(type);
    return true;
}

/* Sends or receives the long data for which a command has stalled. */
static void move_long_data(const dn_command *command, const char *data, const dn_window *window)
{
    static char reply[LONGEST_DATA];
    dn_request message;
    bool is_get = command->kind == DN_COMMAND_GET;
    dn_buffer buffer = is_get ? dn_bytes(reply, sizeof reply) : dn_bytes(data, command->bytes);
    if (is_get)
        dn_receive_start(&message, &buffer, dn_window_envelope(window, 0, DN_TAG_REPLY));
    else
        dn_send_start(&message, &buffer, dn_this_peer, dn_window_envelope(window, 0, DN_TAG_PAYLOAD));
    while (dn_progress())
        continue;
    REQUIRE(dn_request_is_complete(&message));
    was_refused |= is_get && dn_status_bytes(&message.status) == 0;
}

/* False if the command is malformed, or brings a refusal. */
static bool serve(dn_window *window, dn_command command, const char *data)
{
    command.window = window->comm->context;
    size_t header = dn_command_size(&command), bytes = dn_command_data_size(&command);
    char *message = dn_allocate(header + bytes);
    memcpy(message, &command, header);
    memcpy(message + header, data, bytes);
    was_refused = false;
    dn_am_lock();
    int code = dn_command_take(dn_this_peer->name, message, header + bytes);
    dn_am_unlock();
    free(message);

    if (window->own->service.stall)
        move_long_data(&command, data, window);
    while (dn_progress())
        continue;
    REQUIRE(!window->own->service.stall);
    return code == MPI_SUCCESS && !was_refused;
}

static bool take_command(dn_window *window, input bytes)
{
    static char data[LONGEST_DATA];
    dn_command command;
    TAKE(&bytes, command);
    if (command.kind <= DN_COMMAND_DESCRIBE && command.short_bytes)
        command.bytes = command.short_bytes;
    if (command.bytes > sizeof data)
        return false;
    take_bytes(&bytes, data, dn_max(command.bytes, dn_command_data_size(&command)));
    if (window == windows[DYNAMIC_WINDOW] && command.kind <= DN_COMMAND_GET)
        command.displacement = (dn_count)((uintptr_t)memory + (uintptr_t)command.displacement);
    return can_be_finished(&command, data, window->own) && serve(window, command, data);
}

static void reset(dn_window *window)
{
    dn_service *service = &window->own->service;
    for (dn_command unlock = {.kind = DN_COMMAND_UNLOCK}; unlock.exclusive <= 1; unlock.exclusive++)
        while (service->locks[unlock.exclusive] > 0)
            serve(window, unlock, "");
    for (int slot = 0; slot < DN_TYPE_CACHE_SLOTS; slot++)
        dn_type_cache_store(&service->types, slot, NULL);
    service->has_refused = false;
}

bool harness_run(input bytes)
{
    bool is_sound = true;
    uint8_t action;
    for (input message; take_step(&bytes, &action, &message);)
        is_sound &= take_command(windows[action % WINDOWS], message);
    for (int i = 0; i < WINDOWS; i++)
        reset(windows[i]);
    memset(memory, 0, WINDOW_SIZE);
    return is_sound;
}

/* ---- Seeds. Data that a step lacks is zeroes. ---- */

static void seed_command(int window, dn_command command)
{
    seed_step(window, &command, sizeof command);
}

static void seed_accesses(int window, dn_handle type, dn_count count, size_t bytes)
{
    static const uint8_t kinds[] = {DN_COMMAND_PUT, DN_COMMAND_GET, DN_COMMAND_ACCUMULATE, DN_COMMAND_FETCH};
    for (size_t i = 0; i < dn_length_of(kinds); i++) {
        size_t piece = kinds[i] == DN_COMMAND_PUT ? bytes : dn_min(bytes, DN_COMMAND_DATA);
        seed_command(
            window,
            (dn_command){.type = type, .kind = kinds[i], .op = DN_OP_SUM, .count = count, .bytes = piece});
    }
}

static void seed_type(const char *name, bool fits, MPI_Datatype handle)
{
    struct {
        dn_command command;
        char description[512];
    } message = {.command.kind = DN_COMMAND_DESCRIBE};
    const dn_type *type = dn_handle_find((uintptr_t)handle, DN_KIND_TYPE);
    void *description;
    REQUIRE(dn_type_serialize(type, &description, &message.command.bytes) == MPI_SUCCESS);
    memcpy(message.description, description, message.command.bytes);
    free(description);
    for (int window = 0; window < WINDOWS; window++) {
        seed_step(window, &message, sizeof message.command + message.command.bytes);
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
    const dn_command confirm = {.kind = DN_COMMAND_CONFIRM};
    seed_command(PLAIN_WINDOW, (dn_command){.kind = DN_COMMAND_MEASURE});
    seed_command(PLAIN_WINDOW, (dn_command){.kind = DN_COMMAND_LOCK, .exclusive = 1});
    seed_accesses(PLAIN_WINDOW, word, 2, 8);
    seed_accesses(DYNAMIC_WINDOW, word, WINDOW_SIZE / 4, WINDOW_SIZE);
    seed_command(PLAIN_WINDOW, (dn_command){.type = word, .kind = DN_COMMAND_SWAP, .count = 1, .bytes = 4});
    seed_command(PLAIN_WINDOW, (dn_command){.kind = DN_COMMAND_UNLOCK, .exclusive = 1});
    seed_command(PLAIN_WINDOW, confirm);
    seed_end("named type", true);

    seed_accesses(PLAIN_WINDOW, word, WINDOW_SIZE / 4 + 1, WINDOW_SIZE + 4);
    seed_command(PLAIN_WINDOW, confirm);
    seed_end("past the end", false);

    seed_command(PLAIN_WINDOW, (dn_command){.kind = DN_COMMAND_BORROW});
    seed_command(PLAIN_WINDOW, (dn_command){.kind = DN_COMMAND_ANSWER});
    seed_end("out of turn", false);

    seed_types();

    const struct {
        dn_command command;
        dn_count named[4], header[3], numbers[12], index;
    } vast = {{.kind = DN_COMMAND_DESCRIBE, .bytes = sizeof vast - sizeof vast.command},
              {MPI_COMBINER_NAMED, 1, 0, word},
              {MPI_COMBINER_DARRAY, 12, 1},
              {4, 0, 2, [9] = 2, INT64_MAX, MPI_ORDER_C},
              0};
    seed_step(PLAIN_WINDOW, &vast, sizeof vast);
    seed_end("grid of more than 64 bits", false);
}
