/* rma/lock_words.h: the words that keep order in the memory of a domain (rma/domain.h). Zeroed, they are
 * ready.
 *
 * Its members share them, so none needs the owner's help to take a lock. */
#pragma once

#include "base/compiler.h"

/* Those of one rank. */
typedef struct {
    /* The lock of MPI_Win_lock: see rma/lock.h. */
    _Alignas(DN_APART) _Atomic uint64_t lock; /* how many have it, and how many wait */
    atomic_uint next_ticket, now_serving;     /* the queue of writers */
    _Atomic int64_t gate;                     /* until when new readers are held back */
    atomic_int waiters;                       /* queued or not */
    atomic_int awaited;                       /* how many locks, at any rank, the owner's process waits for */
    atomic_int holder;                        /* 1 + the rank that took it last, or 0 if that has let go */

    /* What makes accumulates atomic: see rma/update.h. */
    _Alignas(DN_APART) atomic_bool updating;
    _Alignas(DN_APART) _Atomic dn_count zone_start;
    _Atomic dn_count zone_end;

    /* The rank's part, which never changes. */
    dn_count offset;  /* in the domain's file, if it is allocated */
    uint64_t address; /* in its own process, if it is the program's memory and the host's; or else 0 */
    dn_count size, unit;
} dn_lock_words;

typedef struct {
    _Alignas(DN_APART) atomic_uint sharers; /* who share all of its locks at once: see rma/lock.h */
    atomic_bool is_lent;                    /* its leader shares them for others: see rma/lock_tree.h */
    _Atomic uint64_t name;                  /* of this memory: see comm/mapping_cache.h */
    dn_lock_words members[];
} dn_domain_words;
