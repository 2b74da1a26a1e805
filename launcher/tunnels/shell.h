/* tunnels/shell.h: the commands by which a launcher starts agents on other hosts.
 *
 * A remote shell, such as ssh or srun, carries a tunnel on its standard input and output. A starter, such as
 * pbs_tmrsh, only starts agents, which then wait for a call (call.h). */
#pragma once

#include "support/text.h"
#include "tunnels/tunnel.h"

#include <sys/types.h>

typedef struct shell shell;

/* Both take over the words. Unless `secret` is NULL, the command has it in SECRET_VARIABLE.
 *
 * A shell runs as soon as few enough others are logging in, and is of no use once its listener has heard of
 * its loss. `failed` is called if a starter ends with another status than 0. */
shell *shell_open(strings words, const char *secret, tunnel_listener listener);
void starter_run(strings words, const char *secret, void (*failed)(const char *reason));

/* NULL once it is closed. */
tunnel *shell_tunnel(const shell *self);

/* Ends it, and tells its listener. Not from within a listener. */
void shell_give_up(shell *self, const char *reason);

/* Gives up the shells that have not answered yet. */
void shells_stop_starting(void);

/* False if the child was neither a shell nor a starter. */
bool shells_child_ended(pid_t child, int how);

/* Tells all agents to exit, and waits a moment for their shells and starters to follow. */
void shells_close(void);
