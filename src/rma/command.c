#include "rma/command.h"

#include "rma/admission.h"
#include "rma/in_flight.h"
#include "rma/lock_tree.h"
#include "rma/registry.h"
#include "rma/server.h"

/* The target of an active epoch may not look at a short access before the epoch's end, which waits. So does
 * whoever needs a confirmation, and MPI_Win_complete ends its burst. */
static bool is_deferrable(const dn_window *window, const dn_command *command)
{
    if (command->kind > DN_COMMAND_GET)
        return command->kind == DN_COMMAND_CONFIRM || command->kind == DN_COMMAND_COMPLETED;
    dn_epoch epoch = atomic_load_explicit(&window->epoch, memory_order_relaxed);
    return (epoch == DN_EPOCH_FENCE || epoch == DN_EPOCH_START) && command->bytes <= DN_COMMAND_DATA;
}

static void shorten(dn_command *command)
{
    if (command->first == 0 && command->count <= INT8_MAX && command->bytes <= UINT8_MAX) {
        command->short_count = command->count & INT8_MAX;
        command->short_bytes = (uint8_t)command->bytes;
    }
}

void dn_command_send(dn_window *window, int rank, dn_command *command, const dn_buffer *data, size_t first,
                     size_t bytes)
{
    command->window = window->comm->context;
    if (command->kind <= DN_COMMAND_DESCRIBE)
        shorten(command);
    dn_am_send_locked(dn_comm_peer(window->comm, rank),
                      &(dn_am){DN_AM_WINDOW, command, dn_command_size(command), data, first, bytes,
                               is_deferrable(window, command)});
}

static DN_COLD int take_from_stranger(const dn_command *command)
{
    if (dn_registry_find(command->window))
        return dn_command_malformed("from a rank that is not in its window");
    /* Nobody waits for this one kind to arrive, so it may come after the window is freed. */
    if (command->kind == DN_COMMAND_WRITER_WAITS)
        return MPI_SUCCESS;
    return dn_command_malformed("for a window that does not exist");
}

int dn_command_take(dn_name sender, const char *message, size_t size)
{
    dn_command command;
    dn_try(dn_command_read(message, size, &command));
    dn_target *other = dn_registry_find_sender(command.window, sender);
    if (!other)
        return take_from_stranger(&command);
    size_t header = dn_command_size(&command);
    if (command.kind == DN_COMMAND_ANSWER)
        return dn_in_flight_take_answer(other, command.refusals, message + header, size - header);
    if (command.kind >= DN_COMMAND_BORROW)
        return dn_lock_tree_take(other, &command);
    return dn_server_take(other, &command, message + header);
}

/* The network decides what becomes of a remote sender of nonsense, which may be a stranger. */
static bool handle(dn_name sender, const char *message, size_t size)
{
    if (dn_likely(dn_command_take(sender, message, size) == MPI_SUCCESS))
        return true;
    const dn_peer *peer = dn_peer_find(sender);
    if (peer && dn_peer_is_local(peer))
        dn_fatal("%s", dn_error_detail());
    return false;
}

static DN_CONSTRUCTOR void register_handler(void)
{
    dn_am_register(DN_AM_WINDOW, handle);
}
