/* The link between the two roots that meet at a port: a Unix socket, or messages through the network.
 *
 * On both, the caller shows the secret, is welcomed, and confirms that it has not given up meanwhile. A
 * deadline is on dn_now's clock. Every wait here makes progress. */
#pragma once

#include "base/error.h"
#include "comm/introduce.h"
#include "comm/port_name.h"

#define DN_NEVER INT64_MAX

typedef struct {
    dn_leader_link leader_link;

    int connection;    /* or -1 */
    bool speaks_first; /* if both did, long messages could fill the socket in both directions */

    dn_peer *peer; /* with a reference, or NULL */
    dn_context context;
} dn_port_link;

/* ---- port_socket.c ---- */

dn_port_link dn_port_link_over(int connection, bool speaks_first);

/* Waits up to `milliseconds` for a caller. It is no error if none comes, and `link` is then left alone. */
int dn_port_link_answer_socket(int listener, const dn_port_key *key, int milliseconds, dn_port_link *link);
int dn_port_link_call_socket(const dn_port_key *key, int64_t deadline, dn_port_link *link);

/* ---- port_network.c ---- */

/* Takes a caller that is waiting, if there is one. */
void dn_port_link_answer_network(const dn_port_key *key, dn_port_link *link);
int dn_port_link_call_network(const dn_port_facts *port, int64_t deadline, dn_port_link *link);

static inline int dn_error_not_accepted(void)
{
    return dn_error(MPI_ERR_PORT, "the server has not accepted in time (see DUNLIN_CONNECT_SECONDS)");
}
