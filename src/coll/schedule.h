/* A schedule is one rank's part in a collective: a list of steps, which algorithms write down in plain order.
 * It then runs in any of the three forms, and again and again if it is persistent.
 *
 * The steps of this header are messages, copies and reductions; those in shared memory are in shm/steps.h.
 * Sends and receives only start when their turn comes, and a wait holds the schedule until all have ended.
 *
 * A step that fails does not stop the schedule, since other ranks depend on the rest of it. The error is
 * reported at the end. Only a message from another collective, or from one with another root, makes the
 * schedule give up. */
#pragma once

#include "base/error.h"
#include "coll/blocks.h"
#include "coll/state.h"
#include "p2p/p2p.h"

/* The start of each kind of step. Its function does what it can without waiting, and is called until it gives
 * DN_HOOK_DONE. By then the step must be ready for the schedule's next run. */
typedef struct dn_step dn_step;
typedef dn_hook_state dn_step_function(dn_schedule *schedule, dn_step *step);

struct dn_step {
    dn_step_function *take;
    dn_step *next;
    bool is_owed; /* it is taken even after the schedule has given up */
};

/* A list of steps that are taken in order. A schedule is one stage, unless it has a pipeline. */
typedef struct dn_stage {
    dn_step *first, *current;
    size_t done;         /* how many bytes of the data the next stage may work on */
    const size_t *input; /* the `done` of the stage before */
    struct dn_stage *next;
} dn_stage;

#define DN_ALL_BYTES SIZE_MAX

/* Some of a communicator's ranks, numbered from 0 among themselves: a list of them, or the nodes' leaders. */
typedef struct {
    int size, rank; /* `rank` is significant only in a member */
    const int *ranks;
    const dn_placement *leaders_of;
} dn_circle;

/* The other side of a message. */
typedef struct {
    dn_comm *comm;
    dn_context context;
    int rank;
} dn_partner;

struct dn_schedule {
    dn_op *op;
    dn_fingerprint fingerprint;
    dn_form form;
    /* Whether a block may be smaller than the room for it, which is a slip that other MPIs forgive too. */
    bool takes_short_blocks;

    /* Whom the next steps address. `size` counts the peers: the remote group of an intercommunicator. */
    dn_comm *comm;
    int rank, size;
    const int *ranks;
    const dn_placement *leaders_of;
    dn_context context;

    /* The current run. */
    int error;
    bool has_given_up;
    size_t shortfall;         /* of a broadcast: how much less came than there is room for */
    dn_peer *_Atomic awaited; /* for whom it last had to wait, or NULL */
    dn_stage *stage;          /* that is being run */

    /* The rest is for the files that implement this header. */
    dn_stage main;
    dn_step **end;                /* where the next step is linked in */
    struct dn_pipeline *pipeline; /* that is being written, or NULL */
    bool has_unwaited;            /* a send or receive has been written since the last wait */
    struct dn_flight *flights, **unended, **unused;
    void *packed_prefix; /* for passing on a short broadcast that ends inside an item */
    dn_stream *streams;  /* a persistent schedule's own */
    struct dn_held_type *held_types;
    struct dn_allocation *allocations;
    char *free_space, *space_end;
    dn_request *request;
    bool ends_in_wait; /* a wait or test destroys the request, and not MPI_Request_free */
    dn_progress_hook hook;
};

/* Room on the caller's stack, in which a blocking call's schedule lies. */
typedef struct {
    _Alignas(max_align_t) char bytes[4096];
} dn_schedule_space;

/* After dn_collective_declare. `op` is for the schedule's reductions, if it has any. */
dn_schedule *dn_schedule_new(dn_schedule_space *space, dn_comm *comm, dn_op *op, dn_form form);

/* Runs the schedule or makes its request, as its form says. Either way the caller has done with it. */
int dn_schedule_run(dn_schedule *schedule);

/* ---- Whom steps address ---- */

/* Turns to an intercommunicator's local group, or back. Returns the communicator addressed so far. */
dn_comm *dn_schedule_address(dn_schedule *schedule, dn_comm *comm);

/* Turns to some of the communicator's ranks, or with NULL to all. The next steps use their numbers. */
void dn_schedule_among(dn_schedule *schedule, const dn_circle *circle);

dn_partner dn_schedule_partner(const dn_schedule *schedule, int rank);

/* The peer `distance` ahead round the ring, which is behind if it is negative. It is at most `size`. */
static inline int dn_schedule_ahead(const dn_schedule *schedule, int distance)
{
    return (schedule->rank + distance + schedule->size) % schedule->size;
}

static inline bool dn_schedule_is_root(const dn_schedule *schedule, int root)
{
    return dn_comm_is_inter(schedule->comm) ? root == MPI_ROOT : root == schedule->rank;
}

static inline const dn_hierarchy *dn_schedule_hierarchy(const dn_schedule *schedule)
{
    return dn_coll_state_of(schedule->comm)->hierarchy;
}

/* The level whose team has every rank as a member, or NULL. */
static inline const dn_level *dn_schedule_single_team(const dn_schedule *schedule)
{
    const struct dn_coll_state *state = dn_coll_state_of(schedule->comm);
    return state->flat ? state->hierarchy->levels : NULL;
}

/* ---- Steps ---- */

/* `rank` may be MPI_PROC_NULL. */
void dn_schedule_send(dn_schedule *schedule, dn_buffer data, int rank);
void dn_schedule_receive(dn_schedule *schedule, dn_buffer data, int rank);
void dn_schedule_wait(dn_schedule *schedule);
void dn_schedule_copy(dn_schedule *schedule, dn_buffer from, dn_buffer to);
/* right = left op right, in the host's memory */
void dn_schedule_reduce(dn_schedule *schedule, dn_buffer left, dn_buffer right);

/* The steps between these two are taken only if the condition is true by then. None may be in shared memory.
 */
dn_step *dn_schedule_if(dn_schedule *schedule, const bool *condition);
void dn_schedule_end_if(dn_schedule *schedule, dn_step *start);

/* A running step may write more steps between these two, which then follow it in this run and all later ones.
 * None may be in shared memory. They address the communicator of a partner from when the step was written. */
typedef struct {
    dn_step *rest;
    dn_comm *comm;
    dn_context context;
} dn_insertion;

dn_insertion dn_schedule_insert(dn_schedule *schedule, dn_step *running, dn_partner any);
void dn_schedule_end_insert(dn_schedule *schedule, dn_insertion insertion);

/* ---- Pipelines ----
 *
 * The stages of a pipeline run side by side on the same data, each as far as the one before it has come.
 * Only one of them may have messages. Outside a pipeline, stages and gates are left out. */

void dn_schedule_pipeline(dn_schedule *schedule);
void dn_schedule_stage(dn_schedule *schedule);
void dn_schedule_end_pipeline(dn_schedule *schedule);

/* Passes the first `done` bytes on to the next stage, and waits until this one may work on the first
 * `needed`. Steps in shared memory do both by themselves. */
void dn_schedule_gate(dn_schedule *schedule, size_t done, size_t needed);

/* ---- Memory that lives as long as the schedule. Steps may allocate it while they run. ---- */

void *dn_schedule_allocate_more(dn_schedule *schedule, size_t bytes);

DN_INLINE void *dn_schedule_allocate(dn_schedule *schedule, size_t bytes)
{
    bytes = dn_round_up(bytes, _Alignof(max_align_t));
    if (dn_unlikely(bytes > (size_t)(schedule->space_end - schedule->free_space)))
        return dn_schedule_allocate_more(schedule, bytes);
    schedule->free_space += bytes;
    return schedule->free_space - bytes;
}

#define dn_schedule_array(schedule, type, count) \
    ((type *)dn_schedule_allocate(schedule, (size_t)(count) * sizeof(type)))

dn_buffer dn_schedule_bytes(dn_schedule *schedule, dn_count bytes);
/* In the host's memory, and laid out like another buffer. */
dn_buffer dn_schedule_scratch(dn_schedule *schedule, dn_buffer like);
/* From a device's pool. NULL if that has no room. */
void *dn_schedule_take_block(dn_schedule *schedule, dn_device *device, dn_memory_kind kind, size_t bytes);

void dn_schedule_retain_type(dn_schedule *schedule, dn_type *type);

/* Keeps a type alive that a step will use, since the user may free it while the collective is pending. */
DN_INLINE void dn_schedule_hold(dn_schedule *schedule, dn_type *type)
{
    if (schedule->form.request && !type->predefined)
        dn_schedule_retain_type(schedule, type);
}

/* ---- For those who define a kind of step ---- */

/* `size` is that of a struct which starts with a dn_step. The caller fills in the rest. */
DN_INLINE void *dn_schedule_add(dn_schedule *schedule, dn_step_function *take, size_t size)
{
    dn_step *step = dn_schedule_allocate(schedule, size);
    *step = (dn_step){take, NULL, false};
    *schedule->end = step;
    schedule->end = &step->next;
    return step;
}

/* Takes the steps of a stage as far as they go. */
dn_hook_state dn_stage_advance(dn_schedule *schedule, dn_stage *stage);

/* Whether the running step may work on the first `end` bytes of its `total`. */
DN_INLINE bool dn_schedule_has_input(const dn_schedule *schedule, size_t end, size_t total)
{
    return *schedule->stage->input >= (end < total ? end : DN_ALL_BYTES);
}

DN_INLINE void dn_schedule_note_awaited(dn_schedule *schedule, dn_peer *peer)
{
    atomic_store_explicit(&schedule->awaited, peer, memory_order_relaxed);
}

/* A running step starts messages with these. Whoever adds such a step calls dn_schedule_expect_messages, so
 * that the next wait is not left out. */
void dn_schedule_start_send(dn_schedule *schedule, const dn_buffer *data, dn_partner to);
void dn_schedule_start_receive(dn_schedule *schedule, const dn_buffer *data, dn_partner from);

static inline void dn_schedule_expect_messages(dn_schedule *schedule)
{
    schedule->has_unwaited = true;
}

/* Or the step itself waits for them, by calling this until it gives DN_HOOK_DONE. */
dn_hook_state dn_schedule_await_messages(dn_schedule *schedule, dn_step *step);

/* Takes a message of unknown size out of matching, or gives NULL. If it is of another collective, the
 * schedule gives up, but the message must still be received. */
dn_message *dn_schedule_probe(dn_schedule *schedule, dn_partner from, size_t *bytes);

/* Sets the schedule's error, if any, for `bytes` that came with another fingerprint or do not fill the `room`
 * exactly. Having room to spare is an error only if the fingerprints' sizes show it. */
DN_COLD void dn_schedule_judge(dn_schedule *schedule, dn_name sender, dn_fingerprint theirs, size_t bytes,
                               size_t room);

/* Copies as much as there is room for. More is an error. */
void dn_schedule_copy_now(dn_schedule *schedule, const dn_buffer *from, const dn_buffer *to);

/* A broadcast that came short is passed on with the root's size. One that came wrong is passed on with no
 * size, which every receiver refuses. Otherwise this is the schedule's own fingerprint. */
DN_INLINE dn_fingerprint dn_schedule_outgoing_fingerprint(const dn_schedule *schedule)
{
    dn_fingerprint own = schedule->fingerprint;
    if (dn_likely(!schedule->shortfall && !schedule->error) || dn_fingerprint_name(own) != DN_BCAST)
        return own;
    return dn_fingerprint_with_size(
        own, schedule->error ? DN_NO_SIZE : dn_fingerprint_size(own) - (dn_count)schedule->shortfall);
}
