/* rma/window.h: windows, which expose memory to one-sided calls.
 *
 * An access to a rank whose memory is mapped (rma/domain.h) is done on the spot. Most others travel as a
 * command (rma/command.h), which the target serves whenever it makes progress. A window has a record only
 * for the ranks that this one has been in contact with (rma/target.h).
 *
 * Accesses are in rma/access.h, and the calls that open and close their epochs in rma/epoch.h. */
#pragma once

#include "object/comm.h"
#include "rma/domain.h"
#include "rma/regions.h"
#include "rma/target.h"

/* The access epoch that this process is in. */
typedef enum {
    DN_EPOCH_NONE,
    DN_EPOCH_AFTER_FENCE, /* a fence opens an epoch only if an access follows it */
    DN_EPOCH_START,
    DN_EPOCH_LOCK,
    DN_EPOCH_FENCE, /* this and the next are open on every target */
    DN_EPOCH_LOCK_ALL,
} dn_epoch;

/* How MPI_Win_lock_all has got its locks. */
typedef enum { DN_ALL_UNCHECKED, DN_ALL_BY_TREE, DN_ALL_ONE_BY_ONE } dn_lock_all_way;

/* So many that the ranks of one node seldom share a place. */
enum { DN_RECENT_TARGETS = 256 };

typedef struct dn_window {
    dn_scope scope;
    dn_comm *comm;         /* private; its context names the window in commands */
    unsigned mapped_ranks; /* all of them in an allocated or shared window on one node, and else 0 */

    _Atomic dn_epoch epoch;
    atomic_bool needs_flush;    /* there may be plain stores that no fence has followed */
    atomic_bool has_delivered;  /* since the last dn_window_take_turn */
    atomic_bool has_had_answer; /* since dn_window_keep_moving last looked */
    atomic_uint calls_until_poll;
    dn_lock_all_way lock_all_way;
    struct dn_partners *started, *posted; /* the groups of MPI_Win_start and MPI_Win_post, in their epochs */

    dn_lock lock; /* for changes of epoch, and these three */
    dn_map targets;
    dn_list locked; /* the targets of MPI_Win_lock */
    dn_info *hints;

    dn_target *own;
    dn_domain domain;
    dn_regions regions;
    dn_memory_region *memory_region;   /* of its own part, or NULL if the network does not know that */
    dn_count common_size, common_unit; /* of all parts, or -1 where they differ */
    int first_filled;                  /* the lowest rank whose part is not empty, or else 0 */

    dn_lock issuing;   /* keeps commands and their messages in one order; dn_am_lock may be taken inside it */
    dn_list unflushed; /* under it: see rma/in_flight.h */

    /* Under dn_am_lock, inside which `lock` may be taken. */
    dn_map_entry entry;        /* see rma/registry.h */
    dn_list_link unfreed;      /* likewise */
    bool is_finalized;         /* and so not among the unfreed any more */
    dn_list stalls;            /* see rma/server.h */
    struct dn_lock_tree *tree; /* from its first use */

    /* The predefined attributes, at which the user is given pointers. */
    int flavor, model, unit;
    MPI_Aint size;

    dn_target *_Atomic recent[DN_RECENT_TARGETS]; /* a cache of `targets` that needs no lock */
} dn_window;

/* NULL unless the target is in the cache. Any number may be asked about. */
DN_INLINE dn_target *dn_window_recent_target(const dn_window *window, int rank)
{
    dn_target *target =
        atomic_load_explicit(&window->recent[(unsigned)rank % DN_RECENT_TARGETS], memory_order_acquire);
    return dn_likely(target) && dn_likely(target->rank == rank) ? target : NULL;
}

/* Makes it at first use. Call it without the window's lock. */
DN_INLINE dn_target *dn_window_target(dn_window *window, int rank)
{
    dn_target *target = dn_window_recent_target(window, rank);
    return dn_likely(target) ? target : dn_target_find(window, rank);
}

/* Whether its reach is DN_REACH_MAPPED, or will be from first contact. */
static inline bool dn_target_is_mappable(const dn_target *target)
{
    return target->lock_words && (target->window->domain.has_parts || target == target->window->own);
}

static inline dn_peer *dn_target_peer(const dn_target *target)
{
    return dn_comm_peer(target->window->comm, target->rank);
}

/* What one rank brings to a new window. `base` is for MPI_WIN_FLAVOR_CREATE. */
typedef struct {
    int flavor;
    void *base;
    dn_count size, unit;
} dn_window_part;

/* `base` is NULL, or where to store the address of this rank's memory. */
int dn_window_new(const dn_window_part *part, const dn_info *info, dn_comm *comm, void *base,
                  dn_window **result);
int dn_window_free(dn_window *window);

int dn_window_attach(dn_window *window, void *base, dn_count size);
int dn_window_detach(dn_window *window, const void *base);
int dn_window_shared_query(dn_window *window, int rank, MPI_Aint *size, dn_count *unit, void *base);

/* dn_attribute_get, with the predefined keys. */
int dn_window_get_attribute(dn_window *window, int keyval, void **value, bool *found);

/* The standard's hints are remembered and reported; others are ignored. */
void dn_window_set_info(dn_window *window, const dn_info *info);
dn_info *dn_window_get_info(dn_window *window);

/* Messages on a window's communicator. */
typedef enum { DN_TAG_PAYLOAD, DN_TAG_REPLY } dn_window_tag;

static inline dn_envelope dn_window_envelope(const dn_window *window, int source, dn_window_tag tag)
{
    return (dn_envelope){.context = window->comm->context, .source = source, .tag = (int)tag};
}
