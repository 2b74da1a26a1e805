/* transport/shm/fastbox.h: which endpoints this process's fastboxes serve. Private to shm/.
 *
 * A fastbox changes its reader only while it is empty, which keeps packets in order. The old reader is not
 * told. It may go on polling for its next sequence number, but that one is skipped, and counts never repeat.
 */
#pragma once

#include "transport/shm/memory.h"

typedef struct dn_fastbox {
    dn_list_link link; /* among those of its VCI */
    dn_queue *queue;
    int number;
    dn_endpoint *user;  /* or NULL */
    uint64_t last_seen; /* its user's count of slots at the latest search */
    uint64_t busy_at;   /* the latest search that found that count changed */
} dn_fastbox;

/* For an endpoint that is about to write to the shared queue: a fastbox without a user, if the endpoint
 * should move to one now, or else NULL. */
dn_fastbox *dn_fastbox_find_for(dn_endpoint *endpoint);

/* The count of slots from which the next user and its reader start. */
uint64_t dn_fastbox_next_start(const dn_fastbox *fastbox);

/* For the fastbox just found, once there is room to tell the reader of it. */
void dn_fastbox_enter(dn_endpoint *endpoint, dn_fastbox *fastbox);

/* Moves the endpoint back to the shared queue, unless there are packets in its fastbox. */
bool dn_fastbox_try_to_leave(dn_endpoint *endpoint);
