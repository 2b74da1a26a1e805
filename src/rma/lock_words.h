/* rma/lock_words.h: the words that keep order in one rank's part of a window. Zeroed, they are ready.
 *
 * They lie beside the memory that they protect, shared if it is, so no process needs the owner's help. */
#pragma once

#include "base/compiler.h"

typedef struct {
    /* The lock of MPI_Win_lock: see rma/lock.h. */
    _Alignas(DN_APART) _Atomic uint64_t lock; /* who has it, and how many wait */
    atomic_uint next_ticket, now_serving;     /* the queue of writers */
    _Atomic int64_t gate;                     /* until when new readers are held back */
    atomic_int waiters;                       /* queued or not */
    atomic_int awaited;                       /* how many locks, at any rank, the owner's process waits for */

    /* What makes accumulates atomic: see rma/update.h. */
    _Alignas(DN_APART) atomic_bool updating;
    _Alignas(DN_APART) _Atomic dn_count zone_start, zone_end;
} dn_lock_words;
