/* rma/window.h: windows, which expose memory to one-sided calls.
 *
 * A target is reached in one of two ways. When its memory is in this process (the ranks on this node of an
 * allocated or shared window, and the caller's own rank in any window), an access is done on the spot.
 * Otherwise it travels as an active message (rma/remote.h), which the target serves whenever it makes
 * progress.
 *
 * Accesses are in rma/access.h, and the calls that open and close their epochs in rma/epoch.h. */
#pragma once

#include "comm/share.h"
#include "object/comm.h"
#include "p2p/remote_memory.h"
#include "rma/lock_words.h"
#include "rma/regions.h"
#include "transport/packet.h"

/* What this process may do to one target. The order matters: see dn_target_is_open. */
typedef enum {
    DN_TARGET_CLOSED,
    DN_TARGET_AWAITING_POST, /* in the group of MPI_Win_start, but not yet known to have posted */
    DN_TARGET_STARTED,
    DN_TARGET_UNCHECKED, /* locked with MPI_MODE_NOCHECK, which takes no lock */
    DN_TARGET_SHARED,
    DN_TARGET_EXCLUSIVE,
} dn_target_state;

/* How others reach a rank's memory without mapping it. */
typedef struct {
    dn_handle handle; /* of the window in its own process, which active messages name */
    bool is_registered;
    dn_remote_place place;
} dn_entrance;

/* One rank's part of a window. */
typedef struct {
    _Atomic dn_target_state state;
    dn_lock_words *lock_words; /* NULL when its memory is not in this process */
    char *base;                /* significant only with lock words; NULL in a dynamic window */
    dn_count size, unit;
    dn_entrance entrance;
    struct dn_request *posting; /* receives the news of its MPI_Win_post */
} dn_target;

/* The access epoch that this process is in. A fence opens one only if an access follows it. */
typedef enum {
    DN_EPOCH_NONE,
    DN_EPOCH_AFTER_FENCE,
    DN_EPOCH_FENCE,
    DN_EPOCH_START,
    DN_EPOCH_LOCK,
    DN_EPOCH_LOCK_ALL,
} dn_epoch;

typedef struct dn_window {
    dn_scope scope;
    dn_comm *comm;           /* private */
    unsigned mapped_targets; /* all of them in an allocated or shared window on one node, and else 0 */

    _Atomic dn_epoch epoch;
    atomic_bool needs_flush; /* there may be plain stores that no fence has followed */
    atomic_uint calls_until_poll;
    int locked_targets;                   /* by MPI_Win_lock */
    struct dn_partners *started, *posted; /* the groups of MPI_Win_start and MPI_Win_post, in their epochs */
    dn_info *hints;
    dn_lock lock; /* for changes of epoch, and the hints */

    dn_list_link unfreed; /* see rma/unfreed.h */
    bool is_listed;

    dn_shared memory;
    dn_regions regions;
    struct dn_remote *remote; /* NULL if all targets are mapped */

    /* The predefined attributes, at which the user is given pointers. */
    int flavor, model, unit;
    MPI_Aint size;

    dn_target targets[];
} dn_window;

static inline dn_target *dn_window_own_target(dn_window *window)
{
    return &window->targets[window->comm->rank];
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
typedef enum { DN_TAG_POSTED, DN_TAG_COMPLETED, DN_TAG_PAYLOAD, DN_TAG_REPLY } dn_window_tag;

static inline dn_envelope dn_window_envelope(const dn_window *window, int source, dn_window_tag tag)
{
    return (dn_envelope){.context = window->comm->context, .source = source, .tag = (int)tag};
}
