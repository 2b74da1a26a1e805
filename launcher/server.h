/* server.h: answers the ranks, in the PMI wire protocol and with the commands of boot/ticket.h. */
#pragma once

#include "job.h"

/* Serves a line, or an order to spawn, from a rank on any host. */
void server_serve(rank *asker, const char *line);
void server_spawn(rank *asker, const char *order, size_t size);

/* ---- connection.c ---- */

/* Where a process whose inherited connection is of no use can call. It listens from the first call on. */
uint64_t server_address(void);

/* Sends a line to a rank on any host, if it is still connected. */
__attribute__((format(printf, 2, 3))) void rank_tell(rank *self, const char *pattern, ...);

/* Asks a rank of this host what it is doing. It never blocks, though a busy rank leaves questions unread. */
void rank_question(const rank *self);

/* Takes over `descriptor`. `owner` is NULL until the caller has claimed one. */
void connection_open(int descriptor, rank *owner);

/* Serves what has arrived, without waiting. Both take NULL. */
void connection_drain(connection *self);
void connection_close(connection *self);
