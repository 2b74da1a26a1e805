/* io/file.h: an open file, and the calls on it that move no data. io/access.h has those that do.
 *
 * Each rank has a descriptor of its own. On one node the ranks also share memory, for the shared pointer,
 * the lock of atomic mode and the ring of io/ring.h, so none of those needs a second file or another rank's
 * help. Across nodes, io/pointer.h, io/exclusion.h and io/two_phase.h stand in for them.
 *
 * Threads may read and write one file at once. Its collective calls come from one thread at a time, and
 * those here fail on all ranks or on none. */
#pragma once

#include "base/list.h"
#include "comm/share.h"
#include "io/cache.h"
#include "io/ring.h"
#include "io/view.h"
#include "object/comm.h"

#include <pthread.h>

typedef struct dn_request dn_request;

typedef struct {
    uint64_t name;            /* see comm/mapping_cache.h */
    _Atomic dn_count pointer; /* in etypes */
    pthread_mutex_t atomic_mutex;
    dn_ring ring;
} dn_file_commons;

typedef struct dn_file {
    dn_scope scope;
    dn_comm *comm;     /* private */
    char *name;        /* as the user gave it */
    const char *path;  /* in `name`, after the prefix of a driver */
    char *doomed_path; /* on rank 0, what closing deletes */
    int descriptor, mode;
    bool may_be_mapped; /* see io/mapped.h */
    struct dn_mapping *_Atomic idle_mapping;
    dn_view view;
    _Atomic dn_count pointer; /* in etypes */
    atomic_bool atomic;
    atomic_bool gathers;        /* the hint collective_buffering */
    atomic_bool syncs_on_close; /* the hint sync_on_close */
    atomic_bool is_unsynced;    /* this rank may have written, for itself or others, since its last sync */
    dn_shared memory;
    dn_file_commons *commons; /* in `memory`; NULL across nodes */

    struct dn_window *window; /* across nodes: it holds rank 0's `shared_pointer` */
    dn_count shared_pointer;
    dn_cache_kind cache;  /* of this rank's mount */
    bool is_cached_apart; /* by this mount and others of the job */
    pthread_mutex_t range_mutex;
    struct dn_window *lock_window; /* io/central_lock.h, or NULL */
    pthread_mutex_t lock_window_mutex;

    /* Collective transfers take turns, in the order of their calls. */
    uint64_t transfers_begun;
    _Atomic uint64_t transfers_ended;
    uint64_t frames_used; /* by the transfers that have ended */
    dn_request *split;    /* between a split collective's begin and end */

    dn_list_link link; /* among the open files */
    bool is_finished;  /* by finalizing */
} dn_file;

/* A name is a path, with or without the prefix of one of ROMIO's drivers, such as "ufs:". */
int dn_file_open(dn_comm *comm, const char *name, int mode, const dn_info *info, dn_file **result);

/* Sets `*closed` to NULL if it closed the file, which it does even when the system reports lost data. */
int dn_file_close(dn_file **closed);
int dn_file_delete(const char *name);

/* For the open files of a session, or with NULL those of the world model: finishes this rank's transfers, and
 * syncs as closing would. No call is left to return a failure, so one ends the job. */
void dn_open_files_finish(const dn_session *session);

int dn_file_get_size(const dn_file *file, MPI_Offset *size);
int dn_file_set_size(dn_file *file, dn_count size);
int dn_file_preallocate(dn_file *file, dn_count size);
int dn_file_sync(dn_file *file);
int dn_file_set_atomicity(dn_file *file, bool atomic);

int dn_file_set_info(dn_file *file, const dn_info *info);
dn_info *dn_file_get_info(const dn_file *file);

int dn_file_set_view(dn_file *file, dn_count displacement, dn_type *etype, dn_type *filetype,
                     const char *representation, const dn_info *info);

/* The types gain a reference each. */
void dn_file_get_view(const dn_file *file, MPI_Offset *displacement, dn_type **etype, dn_type **filetype,
                      char *representation);
int dn_file_get_type_extent(const dn_file *file, dn_type *type, dn_count *extent);

/* ---- For the rest of io/ ---- */

void dn_open_files_add(dn_file *file);

/* Collective: sets `*truth` if any rank has set it. */
int dn_file_any_rank(const dn_file *file, bool *truth);

/* Collective: a window of the file's ranks, over this rank's `bytes` at `base`. Give it to dn_window_free. */
int dn_file_open_window(dn_file *file, void *base, MPI_Aint bytes, struct dn_window **window);

/* Has the system store what this node has written. */
int dn_file_store(const dn_file *file);

/* Fails if the file's mode forbids the direction. */
int dn_file_check_direction(const dn_file *file, dn_direction direction);

/* Fails if the file is sequential. */
int dn_file_check_seekable(const dn_file *file);

/* Waits for this rank's collective transfers. Fails if a split one has not been ended. */
int dn_file_settle(dn_file *file);
