#include "rma/admission.h"

#include "rma/access.h"

static int malformed(const char *fault)
{
    return dn_error(MPI_ERR_INTERN, "a one-sided command has arrived %s", fault);
}

static bool has_sound_sizes(const dn_command *command)
{
    switch (command->kind) {
    case DN_COMMAND_PUT:
        return command->payload == command->bytes && command->first == 0 && !command->wants_reply;
    case DN_COMMAND_GET:
        return command->payload == 0 && command->first == 0 && command->wants_reply;
    case DN_COMMAND_ACCUMULATE:
        return command->op < DN_OP_USER && command->bytes <= DN_PIECE_BYTES &&
               command->payload == (command->op == DN_OP_NO_OP ? 0 : command->bytes);
    case DN_COMMAND_SWAP:
        return command->bytes <= sizeof(__int128) && command->payload == 2 * command->bytes &&
               command->first == 0 && command->wants_reply;
    case DN_COMMAND_DESCRIBE:
        return command->payload > 0 && !command->wants_reply;
    case DN_COMMAND_LOCK:
        return command->payload == 0 && command->wants_reply && command->exclusive <= 1 &&
               command->timeout >= 0 && command->timeout <= (command->exclusive ? 0 : INT64_MAX / 2);
    case DN_COMMAND_UNLOCK:
        return command->payload == 0 && !command->wants_reply && command->exclusive <= 1;
    case DN_COMMAND_CONFIRM:
        return command->payload == 0 && command->bytes == 1;
    default:
        return false;
    }
}

int dn_command_find_window(const dn_command *command, size_t size, dn_window **window)
{
    if (size < sizeof *command || !has_sound_sizes(command) ||
        size - sizeof *command != (dn_command_holds_payload(command) ? command->payload : 0))
        return malformed("whose sizes do not fit its kind");
    if (command->slot >= DN_SHELF_SLOTS)
        return malformed("with an unknown datatype");
    *window = dn_handle_find(command->window, DN_KIND_WINDOW);
    if (!*window || !(*window)->remote)
        return malformed("for a window that does not exist");
    if (command->origin < 0 || command->origin >= (*window)->comm->size)
        return malformed("from a rank that is not in its window");
    return MPI_SUCCESS;
}

static bool has_whole_elements(const dn_command *command, const dn_type *type)
{
    if (command->kind == DN_COMMAND_SWAP)
        return type->predefined && type->dense && command->bytes == (size_t)type->size;
    if (command->kind != DN_COMMAND_ACCUMULATE)
        return true;
    return dn_op_check_accumulate(&dn_predefined_ops[command->op], type) == MPI_SUCCESS &&
           command->first % (size_t)type->basic->size == 0 && command->bytes % (size_t)type->basic->size == 0;
}

int dn_command_find_memory(const dn_command *command, dn_window *window, dn_type *described,
                           dn_buffer *memory)
{
    dn_type *type = described;
    if (command->type)
        type =
            command->type < DN_HANDLE_PREDEFINED_LIMIT ? dn_handle_find(command->type, DN_KIND_TYPE) : NULL;
    if (!type)
        return malformed("with an unknown datatype");

    dn_count size;
    if (command->count < 0 || __builtin_mul_overflow(command->count, type->size, &size) ||
        command->bytes == 0 || command->bytes > (size_t)size ||
        command->first > (size_t)size - command->bytes ||
        (command->kind == DN_COMMAND_GET && command->bytes != (size_t)size) ||
        !has_whole_elements(command, type))
        return malformed("whose sizes do not fit its datatype");
    *memory =
        (dn_buffer){dn_displace(dn_window_own_target(window)->base, command->offset), command->count, type};
    return MPI_SUCCESS;
}

bool dn_command_is_in_range(const dn_command *command, dn_window *window, const dn_buffer *memory)
{
    /* A large put is received as a message, which may fill the whole buffer. */
    bool may_fill = command->kind == DN_COMMAND_PUT && !dn_command_holds_payload(command);
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        return dn_regions_hold(&window->regions, memory, command->first,
                               may_fill ? dn_buffer_size(memory) : command->bytes);
    dn_count low, high;
    return dn_access_span(command->offset, memory->count, memory->type, &low, &high) && low >= 0 &&
           high <= window->size;
}
