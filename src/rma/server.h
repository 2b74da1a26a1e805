/* rma/server.h: carrying out the commands that other ranks send to this one.
 *
 * Most are served as they arrive, where they lie in the queue. One that must wait, for a lock or a message,
 * *stalls* its origin and no other: that origin's later commands are kept, and a progress hook goes on with
 * them. So a window costs progress nothing while no origin is stalled. */
#pragma once

#include "rma/command.h"

/* With dn_am_lock held, for a command that dn_command_read has passed. Fails if it makes no sense. */
int dn_server_take(dn_target *origin, const dn_command *command, const char *data);

/* For when all origins have ended their epochs: the last of a long get may not have left yet. */
int dn_server_await_idle(dn_window *window);
