#include "rma/admission.h"

#include <string.h>

static bool has_sound_members(const dn_command *command)
{
    switch (command->kind) {
    case DN_COMMAND_PUT:
        return command->first == 0 && !(command->wants_answer && command->bytes > DN_COMMAND_DATA);
    case DN_COMMAND_ACCUMULATE:
        return command->op < DN_OP_NO_OP && command->bytes <= DN_COMMAND_DATA;
    case DN_COMMAND_FETCH:
        return command->op <= DN_OP_NO_OP && command->bytes <= DN_COMMAND_DATA;
    case DN_COMMAND_SWAP:
        return command->first == 0 && command->bytes <= sizeof(__int128);
    case DN_COMMAND_DESCRIBE:
        return command->type < DN_TYPE_CACHE_SLOTS && command->bytes > 0;
    case DN_COMMAND_LOCK:
        return command->exclusive <= 1 && command->timeout >= 0 &&
               command->timeout <= (command->exclusive ? 0 : INT64_MAX / 2);
    case DN_COMMAND_UNLOCK:
        return command->exclusive <= 1;
    default:
        return command->kind <= DN_COMMAND_ANSWER;
    }
}

int dn_command_read(const void *message, size_t size, dn_command *command)
{
    /* Copies of constant sizes need no call. */
    enum {
        ANSWER = offsetof(dn_command, displacement),
        SHORT = offsetof(dn_command, count),
        WITHOUT_DATA = offsetof(dn_command, first)
    };
    *command = (dn_command){0};
    if (size >= ANSWER)
        memcpy(command, message, ANSWER);
    size_t header = dn_command_size(command);
    if (size < header)
        return dn_command_malformed("that is cut short");
    if (header == SHORT) {
        memcpy(command, message, SHORT);
        command->count = command->short_count;
        command->bytes = command->short_bytes;
    } else if (header == WITHOUT_DATA) {
        memcpy(command, message, WITHOUT_DATA);
    } else if (header == sizeof *command) {
        memcpy(command, message, sizeof *command);
    }

    if (!has_sound_members(command) ||
        (command->kind != DN_COMMAND_ANSWER && size - header != dn_command_data_size(command)))
        return dn_command_malformed("whose sizes do not fit its kind");
    return MPI_SUCCESS;
}

static dn_type *find_type(const dn_command *command, const dn_target *origin)
{
    if (command->type < DN_TYPE_CACHE_SLOTS)
        return dn_type_cache_at(&origin->service.types, command->type);
    return command->type < DN_HANDLE_PREDEFINED_LIMIT ? dn_handle_find(command->type, DN_KIND_TYPE) : NULL;
}

/* `size` is that of the whole buffer at the target. */
static bool fits_type(const dn_command *command, const dn_type *type, size_t size)
{
    if (command->kind == DN_COMMAND_GET)
        return size > 0;
    if (command->bytes == 0 || command->bytes > size || command->first > size - command->bytes)
        return false;
    if (command->kind == DN_COMMAND_PUT)
        return true;
    if (command->kind == DN_COMMAND_SWAP)
        return type->predefined && type->contiguous && command->bytes == (size_t)type->size;
    return dn_op_check_accumulate(&dn_predefined_ops[command->op], type) == MPI_SUCCESS &&
           command->first % (size_t)type->basic->size == 0 && command->bytes % (size_t)type->basic->size == 0;
}

static bool is_in_range(const dn_command *command, dn_window *window, dn_type *type, size_t size)
{
    if (window->flavor != MPI_WIN_FLAVOR_DYNAMIC)
        return dn_target_holds(window->own, command->displacement, command->count, type);
    /* Data that comes as a message may fill the whole buffer. */
    bool is_whole = command->kind == DN_COMMAND_GET || command->bytes > DN_COMMAND_DATA;
    dn_buffer memory = dn_target_memory(window->own, command->displacement, command->count, type);
    return dn_regions_hold(&window->regions, &memory, command->first, is_whole ? size : command->bytes);
}

int dn_command_admit(const dn_command *command, const dn_target *origin, dn_admitted *access)
{
    dn_type *type = find_type(command, origin);
    if (!type)
        return dn_command_malformed("with an unknown datatype");
    dn_count size;
    if (command->count < 0 || __builtin_mul_overflow(command->count, type->size, &size) ||
        !fits_type(command, type, (size_t)size))
        return dn_command_malformed("whose sizes do not fit its datatype");

    dn_window *window = origin->window;
    access->bytes = command->kind == DN_COMMAND_GET ? (size_t)size : command->bytes;
    access->is_refused = !is_in_range(command, window, type, (size_t)size);
    access->memory = access->is_refused
                         ? dn_bytes(NULL, 0)
                         : dn_target_memory(window->own, command->displacement, command->count, type);
    return MPI_SUCCESS;
}
