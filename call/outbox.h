/* call/outbox.h: sends that have been started, and the memory that they read. Entries end in order, so memory
 * outlives all the sends before it. */
#pragma once

#include "bytes.h"

#include <mpi.h>

/* Memory of the library's, or of somebody who wants to be told when it is free, or both. */
typedef struct {
    dn_bytes memory;
    void (*release)(void *owner);
    void *owner;
} dn_backing;

enum { DN_MOST_SPARES = 8 };

/* Starts as {0}. */
typedef struct {
    dn_bytes entries; /* oldest first */
    size_t done;      /* the bytes of `entries` that are over */
    uint64_t added, ended;
    size_t memory;
    dn_bytes spares[DN_MOST_SPARES];
} dn_outbox;

/* The place for a send's request. */
MPI_Request *dn_outbox_add(dn_outbox *outbox);

/* Takes the backing, and lets go of it when all sends added so far are over. */
void dn_outbox_keep(dn_outbox *outbox, dn_backing *backing);

/* Lets go of it now. */
void dn_outbox_recycle(dn_outbox *outbox, dn_backing *backing);

/* Gives bytes that have no memory some with room for that size, if such is at hand. */
void dn_outbox_take_spare(dn_outbox *outbox, size_t size, dn_bytes *bytes);

DN_INLINE bool dn_outbox_is_busy(const dn_outbox *outbox)
{
    return outbox->ended < outbox->added;
}

/* Ends what has left. If `bounded`, it waits while too much is left. */
void dn_outbox_tidy(dn_outbox *outbox, bool bounded);

/* Waits for the entries up to this value of `added`. */
void dn_outbox_wait(dn_outbox *outbox, uint64_t mark);

/* Sends that are not over are left to MPI, and their memory is never let go of. */
void dn_outbox_free(dn_outbox *outbox);
