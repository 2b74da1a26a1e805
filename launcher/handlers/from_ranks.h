/* handlers/from_ranks.h: answers the ranks, in PMI and in the commands of boot/ticket.h. */
#pragma once

#include "jobs/pmi_socket.h"
#include "tunnels/tunnel.h"

/* These make a pmi_listener. */
void serve_socket_line(pmi_socket *self, const char *line);
void serve_socket_end(rank *owner);
void serve_socket_failure(int reason);

/* Serves a line, or a spawn spec, from a rank on any host. */
void serve_pmi_line(rank *asker, const char *line);
void serve_spawn(rank *asker, const char *text, size_t size);

/* Serve what ranks of this host, or of hosts below it, have said: a FRAME_ADDRESSES, and how many have
 * entered the barrier. */
void serve_addresses(frame head, const char *lines, size_t size);
void serve_barrier_entries(int key, int ranks);

/* Lets this host's ranks out of it. */
void open_barrier(job *owner);
