/* handlers/from_ranks.h: answers the ranks, in PMI and in the commands of boot/ticket.h. */
#pragma once

#include "jobs/pmi_socket.h"

/* These make a pmi_listener. */
void serve_socket_line(pmi_socket *self, const char *line);
void serve_socket_end(rank *owner);
void serve_socket_failure(int reason);

/* Serves a line, or a spawn spec, from a rank on any host. */
void serve_pmi_line(rank *asker, const char *line);
void serve_spawn(rank *asker, const char *text, size_t size);
