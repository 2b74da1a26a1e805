/* tools/check/check.h: `mpiexec --check`, which finds the mistakes that a program may get away with.
 *
 * While dn_checking is set, an entry point brackets its work with dn_check_enter and dn_check_leave, and says
 * in between what it is about to do and what it has made. An error ends the job. Any thread may call those.
 */
#pragma once

#include "coll/coll.h"
#include "coll/fingerprint.h"
#include "tools/observing.h"

void dn_check_start(void);

/* Collective over the job, of which `world` is a new group: finds what was left undone. */
void dn_check_finish(dn_group *world);

/* `function` is such as "Send", and lasts. */
void dn_check_enter(const char *function, const void *return_address);
void dn_check_leave(void);

/* ---- Before the work ---- */

void dn_check_send(const dn_comm *comm, const dn_buffer *data);
void dn_check_receive(const dn_buffer *data, int source);
void dn_check_start_requests(int count, dn_request *const *requests);

/* A side that the call does not have is NULL, and one that this rank does not use has no type. */
typedef struct {
    dn_collective_name name;
    int form; /* 0 for blocking, 1 for nonblocking, 2 for persistent */
    dn_comm *comm;
    int root;
    const dn_op *op;
    const dn_buffer *send, *receive;
    const dn_parts *send_parts, *receive_parts;
} dn_collective_call;

void dn_check_collective(const dn_collective_call *call);

/* ---- After work that succeeded ---- */

/* An object, with its handle, that the user should free. It may be NULL. */
void dn_check_made(const void *object);

/* `sent` must not change while the request is pending. `received` is that of a persistent one. Both may be
 * NULL. */
void dn_check_made_request(const dn_request *request, const dn_buffer *sent, const dn_buffer *received);
