/* server.h: answers the ranks, in the PMI wire protocol and with the commands of boot/ticket.h. */
#pragma once

#include "job.h"

/* Where a process whose inherited connection is of no use can call. It listens from the first call on. */
uint64_t server_address(void);

/* Takes over `descriptor`. `owner` is NULL until the caller has claimed one. */
void connection_open(int descriptor, rank *owner);

/* Serves what has arrived, without waiting. Both take NULL. */
void connection_drain(connection *self);
void connection_close(connection *self);
