/* rma/target.h: what this process knows of one rank of a window.
 *
 * The record is made when one of the two first needs the other, and lasts as long as the window. */
#pragma once

#include "comm/share.h"
#include "p2p/remote_memory.h"
#include "progress/progress.h"
#include "rma/lock_words.h"
#include "rma/type_cache.h"

/* How accesses get to a target. It only ever moves down this list. */
typedef enum {
    DN_REACH_UNTRIED,
    DN_REACH_BLIND,    /* by commands; only the target knows its size and unit */
    DN_REACH_COMMANDS, /* from here on, `size` and `unit` are set */
    DN_REACH_NETWORK,  /* `place` is set too, for the network's RMA */
    DN_REACH_KERNEL,   /* its address is, for the kernel's single copy */
    DN_REACH_MAPPED,   /* its memory is at `base` */
} dn_reach;

/* What MPI_Win_start or MPI_Win_lock has opened on a target. The order matters: see dn_target_is_open. */
typedef enum {
    DN_TARGET_CLOSED,
    DN_TARGET_AWAITING_POST, /* in the group of MPI_Win_start, but not yet known to have posted */
    DN_TARGET_STARTED,
    DN_TARGET_UNCHECKED, /* locked with MPI_MODE_NOCHECK, which takes no lock */
    DN_TARGET_SHARED,
    DN_TARGET_EXCLUSIVE,
} dn_target_state;

typedef enum { DN_ENDED_BY_FLUSH, DN_ENDED_LOCALLY, DN_ENDED_BY_UNLOCK } dn_burst_ending;

/* What this process has issued to a target: see rma/in_flight.h. */
typedef struct {
    /* The weight of all commands so far; and of those up to the last question, the last one that has a buffer
     * for its answer, and the last one that is answered. */
    _Atomic uint64_t issued, asked, fetched, answered;
    dn_list questions; /* those without an answer; under dn_am_lock */

    /* How many transfers have started, how many had with the last by RMA, and how many have finished. */
    _Atomic uint64_t started, last_rma, finished;
    dn_list transfers;
    dn_progress_hook hook; /* runs while there are any */

    /* A *burst* is the accesses from one flush to the next. These counts only guide guesses. */
    atomic_uint burst, last_burst;
    _Atomic dn_burst_ending last_ending;

    atomic_bool was_refused;
    bool is_listed;
    dn_list_link link; /* among the window's unflushed targets */
} dn_in_flight;

/* What this process keeps as the target of another: see rma/server.h. */
typedef struct {
    struct dn_stall *stall; /* NULL unless one of that origin's commands has to wait */
    dn_type_cache types;
    int locks[2]; /* that it holds here: shared, and exclusive */
    bool has_refused;
} dn_service;

/* How far a rank has come in borrowing locks from this one: see rma/lock_tree.h. */
typedef enum {
    DN_LOAN_NONE,
    DN_LOAN_ASKED,
    DN_LOAN_REFUSED,
    DN_LOAN_GRANTED,
    DN_LOAN_WARNED,   /* granted, and since told of a writer */
    DN_LOAN_RETURNED, /* but not yet confirmed */
} dn_loan_stage;

/* A rank's calls of MPI_Win_post, or of MPI_Win_complete, that name this process: see active.c. */
typedef struct {
    atomic_uint heard; /* changes under dn_am_lock */
    unsigned used;     /* by the epochs here that have ended */
} dn_epoch_calls;

static inline void dn_epoch_calls_hear(dn_epoch_calls *calls)
{
    /* Release: a thread that ends the epoch sees the accesses that were served before. */
    atomic_store_explicit(&calls->heard, calls->heard + 1, memory_order_release);
}

static inline bool dn_epoch_calls_have_news(const dn_epoch_calls *calls)
{
    return calls->heard != calls->used;
}

typedef struct dn_target {
    int rank;
    _Atomic dn_reach reach;
    _Atomic dn_target_state state;
    dn_lock_words *lock_words; /* NULL outside this process's domain */
    char *base;                /* NULL in a dynamic window */
    dn_count size, unit;
    atomic_bool has_device_memory; /* only this process's own may have, if it made or attached it */

    struct dn_window *window;
    dn_map_entry entry;
    dn_shared mapping;   /* if its part is mapped by itself */
    dn_list_link locked; /* among those that MPI_Win_lock has locked */

    dn_remote_place place;

    /* Under the window's `issuing`. */
    dn_in_flight in_flight;
    dn_type_cache described;

    dn_epoch_calls posts, completions;

    /* Under dn_am_lock. */
    uint8_t is_granted; /* its answer to the last request for its lock */
    dn_service service;
    _Atomic dn_loan_stage loan_stage;
    dn_list_link loan;
} dn_target;

/* Finds or makes it. Use dn_window_target, which looks in a cache first. */
dn_target *dn_target_find(struct dn_window *window, int rank);

void dn_targets_free(struct dn_window *window);

/* The bytes [*low, *high) that items at `offset` touch. False if that overflows. */
DN_INLINE bool dn_span_at(dn_count offset, dn_count count, const dn_type *type, dn_count *low, dn_count *high)
{
    bool fits = dn_likely(type->contiguous)
                    ? !__builtin_mul_overflow(count, type->size, high) &&
                          !__builtin_add_overflow(*low = type->true_lower_bound, *high, high)
                    : dn_type_span(type, count, low, high);
    return fits && !__builtin_add_overflow(*low, offset, low) && !__builtin_add_overflow(*high, offset, high);
}

/* Whether items at a displacement lie inside a target whose size and unit are known. */
DN_INLINE bool dn_target_holds(const dn_target *target, dn_count displacement, dn_count count,
                               const dn_type *type)
{
    dn_count offset, low, high;
    return displacement >= 0 && !__builtin_mul_overflow(displacement, target->unit, &offset) &&
           dn_span_at(offset, count, type, &low, &high) && low >= 0 && high <= target->size;
}

/* Such items, in a mapped target. */
DN_INLINE dn_buffer dn_target_memory(const dn_target *target, dn_count displacement, dn_count count,
                                     dn_type *type)
{
    char *base = dn_displace(target->base, displacement * target->unit);
    bool may_be_on_device = atomic_load_explicit(&target->has_device_memory, memory_order_relaxed);
    return (dn_buffer){base, count, type,
                       dn_unlikely(may_be_on_device) ? dn_buffer_locate(base, count, type) : NULL};
}
