/* A schedule is one rank's part in a collective made of messages: a list of steps, which an algorithm writes
 * down in plain order and which then runs in any form, and again and again if it is persistent.
 *
 * Sends and receives only start when their turn comes, and a wait holds the schedule until all have ended.
 * Copies and reductions happen on the spot. A step that fails does not stop the schedule, since the other
 * ranks depend on the rest of it: the first error is reported at the end. Only a message from another
 * collective, or from one with another root, stops it. */
#pragma once

#include "coll/blocks.h"
#include "coll/shm/segment.h"
#include "op/op.h"

struct dn_schedule {
    dn_collective collective;
    dn_op *op;
    /* Whether a block may be smaller than the room for it, which is a slip that other MPIs forgive too. An
     * algorithm that cuts or joins blocks must clear this. */
    bool takes_short_blocks;

    /* Whom the next steps address. `size` counts the peers: the remote group of an intercommunicator. */
    dn_comm *comm;
    int rank, size;

    /* The rest is schedule.c's. */
    const int *ranks; /* of the circle that is addressed, or NULL */
    dn_context context;
    struct dn_step *steps;
    int step_count, step_room, next_step;
    bool uses_segments;
    dn_request *requests;
    int unwaited, most_unwaited; /* sends and receives since the last wait, while the schedule is written */
    int started, ended;          /* the same, while it runs */
    bool given_up;
    void *packed_prefix; /* for passing on a short broadcast that ends inside an item */
    struct dn_allocation *allocations;
};

/* `op` is for the schedule's reductions, if it has any. */
dn_schedule *dn_schedule_new(dn_comm *comm, dn_op *op);

/* Runs the schedule or makes its request, as the form says. Either way the caller has done with it. */
int dn_schedule_run(dn_schedule *schedule, dn_form form);

/* Turns to an intercommunicator's local group, or back. Returns the communicator addressed so far. */
dn_comm *dn_schedule_address(dn_schedule *schedule, dn_comm *comm);

/* Turns to some of the communicator's ranks, or with NULL to all. The next steps use their numbers. */
void dn_schedule_among(dn_schedule *schedule, const dn_circle *circle);

/* `rank` may be MPI_PROC_NULL. */
void dn_schedule_send(dn_schedule *schedule, dn_buffer data, int rank);
void dn_schedule_receive(dn_schedule *schedule, dn_buffer data, int rank);
void dn_schedule_wait(dn_schedule *schedule);
void dn_schedule_copy(dn_schedule *schedule, dn_buffer from, dn_buffer to);
/* right = left op right */
void dn_schedule_reduce(dn_schedule *schedule, dn_buffer left, dn_buffer right);
/* A whole collective on the segments, which holds the schedule until it is done. */
void dn_schedule_segment(dn_schedule *schedule, const dn_segment_job *job, dn_stream *stream);

/* Memory that lives as long as the schedule: raw, as a buffer of bytes, or laid out like another buffer. */
void *dn_schedule_allocate(dn_schedule *schedule, size_t bytes);
dn_buffer dn_schedule_bytes(dn_schedule *schedule, dn_count bytes);
dn_buffer dn_schedule_scratch(dn_schedule *schedule, dn_buffer like);

/* The peer `distance` ahead round the ring, which is behind if it is negative. It is at most `size`. */
static inline int dn_schedule_ahead(const dn_schedule *schedule, int distance)
{
    return (schedule->rank + distance + schedule->size) % schedule->size;
}

static inline bool dn_schedule_is_root(const dn_schedule *schedule, int root)
{
    return dn_comm_is_inter(schedule->comm) ? root == MPI_ROOT : root == schedule->rank;
}
