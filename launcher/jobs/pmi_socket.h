/* jobs/pmi_socket.h: the sockets over which ranks speak PMI, and the commands of boot/ticket.h. */
#pragma once

#include "boot/pmi.h"
#include "jobs/job.h"

struct pmi_socket {
    watch watch;
    rank *rank;    /* NULL until the caller has claimed one */
    size_t length; /* of what has arrived in `line` */
    dn_pmi_line line;
};

typedef struct {
    void (*received)(pmi_socket *source, const char *line);
    void (*ended)(rank *owner);
    void (*failed)(int reason); /* to accept a caller */
} pmi_listener;

/* Says who serves the ranks. Call it before any socket is opened. */
void pmi_sockets_prepare(pmi_listener chosen);

/* Where a process whose inherited socket is of no use can call. It listens from the first call on. */
uint64_t pmi_listener_address(void);

/* Takes over `descriptor`. `owner` may be NULL. */
void pmi_socket_open(int descriptor, rank *owner);

/* Serves what has arrived, without waiting. Both take NULL. */
void pmi_socket_drain(pmi_socket *self);
void pmi_socket_close(pmi_socket *self);

#define pmi_socket_answer(self, ...) dn_pmi_send((self)->watch.descriptor, NULL, __VA_ARGS__)

/* Sends a line to a rank on any host, if it is still connected. */
__attribute__((format(printf, 2, 3))) void rank_tell(rank *self, const char *pattern, ...);

/* Asks a rank of this host what it is doing. It never blocks, though a busy rank leaves questions unread. */
void rank_question(const rank *self);
