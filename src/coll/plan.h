/* A plan is one rank's part in a collective made of messages: a list of steps, which an algorithm writes
 * down in plain order and which then runs in any form, and again and again if it is persistent.
 *
 * Sends and receives only start when their turn comes, and a wait holds the plan until all have ended.
 * Copies and reductions happen on the spot. A step that fails does not stop the plan, since the other ranks
 * depend on the rest of it: the first error is reported at the end. Only a message from another collective,
 * or from one with another root, stops it. */
#pragma once

#include "coll/blocks.h"
#include "coll/board/board.h"
#include "op/op.h"

struct dn_plan {
    dn_collective collective;
    dn_op *op;
    /* Whether a block may be smaller than the room for it, which is a slip that other MPIs forgive too. An
     * algorithm that cuts or joins blocks must clear this. */
    bool takes_short_blocks;

    /* Whom the next steps address. `size` counts the peers: the remote group of an intercommunicator. */
    dn_comm *comm;
    int rank, size;

    /* The rest is plan.c's. */
    const int *ranks; /* of the circle that is addressed, or NULL */
    dn_context context;
    struct dn_step *steps;
    int step_count, step_room, next_step;
    bool uses_boards;
    dn_request *requests;
    int unwaited, most_unwaited; /* sends and receives since the last wait, while the plan is written */
    int started, ended;          /* the same, while it runs */
    bool given_up;
    void *packed_prefix; /* for passing on a short broadcast that ends inside an item */
    struct dn_allocation *allocations;
};

/* `op` is for the plan's reductions, if it has any. */
dn_plan *dn_plan_new(dn_comm *comm, dn_op *op);

/* Runs the plan or makes its request, as the form says. Either way the caller has done with it. */
int dn_plan_run(dn_plan *plan, dn_form form);

/* Turns to an intercommunicator's local group, or back. Returns the communicator addressed so far. */
dn_comm *dn_plan_address(dn_plan *plan, dn_comm *comm);

/* Turns to some of the communicator's ranks, or with NULL to all. The next steps use their numbers. */
void dn_plan_among(dn_plan *plan, const dn_circle *circle);

/* `rank` may be MPI_PROC_NULL. */
void dn_plan_send(dn_plan *plan, dn_buffer data, int rank);
void dn_plan_receive(dn_plan *plan, dn_buffer data, int rank);
void dn_plan_wait(dn_plan *plan);
void dn_plan_copy(dn_plan *plan, dn_buffer from, dn_buffer to);
/* right = left op right */
void dn_plan_reduce(dn_plan *plan, dn_buffer left, dn_buffer right);
/* A whole collective on the boards, which holds the plan until it is done. */
void dn_plan_board(dn_plan *plan, const dn_board_job *job, dn_stream *stream);

/* Memory that lives as long as the plan: raw, as a buffer of bytes, or laid out like another buffer. */
void *dn_plan_allocate(dn_plan *plan, size_t bytes);
dn_buffer dn_plan_bytes(dn_plan *plan, dn_count bytes);
dn_buffer dn_plan_scratch(dn_plan *plan, dn_buffer like);

/* The peer `distance` ahead round the ring, which is behind if it is negative. It is at most `size`. */
static inline int dn_plan_ahead(const dn_plan *plan, int distance)
{
    return (plan->rank + distance + plan->size) % plan->size;
}

static inline bool dn_plan_is_root(const dn_plan *plan, int root)
{
    return dn_comm_is_inter(plan->comm) ? root == MPI_ROOT : root == plan->rank;
}
