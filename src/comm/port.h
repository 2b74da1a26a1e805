/* Ports, at which groups that share no communicator connect.
 *
 * A port is an abstract Unix socket. Its name, "dunlin-ADDRESS:SECRET", holds the socket's address, which any
 * process of the machine can see, and a secret, which a caller must show. Both ends also check that the other
 * is of the same user. Any thread may call these. */
#pragma once

#include "object/comm.h"

/* `name` has room for MPI_MAX_PORT_NAME characters. */
int dn_port_open(char *name);
int dn_port_close(const char *name);

/* `name` and `info` matter at the root only. The key "timeout" limits the wait, in seconds. */
int dn_comm_accept(const char *name, const dn_info *info, int root, dn_comm *comm, dn_comm **result);
int dn_comm_connect(const char *name, const dn_info *info, int root, dn_comm *comm, dn_comm **result);

/* Either of the two, for the library's own use. */
int dn_port_meet(bool accepting, const char *name, const dn_info *info, int root, dn_comm *comm,
                 dn_comm **result);

/* Whether the user has ever accepted, connected or joined, and so may know a job of another launcher. */
bool dn_ports_were_used(void);

/* Gives NULL if the process at the other end of `socket` is of another machine or user. */
int dn_comm_join(int socket, dn_comm **result);

int dn_comm_disconnect(dn_comm *comm);
