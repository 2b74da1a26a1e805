/* Ports, at which groups that share no communicator connect.
 *
 * A port is an abstract Unix socket, at which both ends check that the other is of the same user. It is also
 * on the network if its owner has remote peers, or the user asks for that. Any thread may call these. */
#pragma once

#include "object/comm.h"

/* `name` has room for MPI_MAX_PORT_NAME characters. */
int dn_port_open(const dn_info *info, char *name);
int dn_port_open_for_children(bool may_be_remote, char *name);
int dn_port_close(const char *name);

/* MPI_Comm_accept or MPI_Comm_connect. `name` and `info` matter at the root only. The key "timeout" limits
 * the wait, in seconds. */
int dn_port_meet(bool accepting, const char *name, const dn_info *info, int root, dn_comm *comm,
                 dn_comm **result);

/* Gives NULL if `socket` is a Unix socket to a process of another user or network namespace. */
int dn_comm_join(int socket, dn_comm **result);
