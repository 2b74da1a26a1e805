/* The collectives that combine data with an operation. */
#include "coll/checks.h"
#include "coll/choose.h"
#include "coll/shm/fast_path.h"

/* This rank's contribution, laid out like the result. */
static dn_buffer contribution(const void *send, const dn_buffer *receive)
{
    return (dn_buffer){send == MPI_IN_PLACE ? receive->base : (void *)send, receive->count, receive->type};
}

/* For the reductions in which every rank gets a result. */
DN_INLINE int check(const void *send, const dn_buffer *receive, const dn_op *op, const dn_comm *comm)
{
    dn_try(dn_op_check(op, receive->type));
    if (send == MPI_IN_PLACE)
        return dn_check_in_place(send, comm->rank, comm);
    return dn_check_apart(contribution(send, receive), *receive);
}

int dn_reduce(const void *send, const dn_buffer *receive, dn_op *op, int root, dn_comm *comm, dn_form form)
{
    dn_schedule_space space;
    if (root == MPI_PROC_NULL) {
        dn_collective_declare(comm, DN_REDUCE, root, NULL, DN_NO_SIZE);
        return dn_schedule_run(dn_schedule_new(&space, comm, NULL, form));
    }
    if (root == comm->rank && !dn_comm_is_inter(comm)) {
        dn_try(check(send, receive, op, comm));
    } else {
        dn_try(dn_op_check(op, receive->type));
        dn_try(dn_check_in_place(root == MPI_ROOT ? NULL : send, root, comm));
    }

    dn_buffer mine = contribution(send, receive);
    dn_collective_declare(comm, DN_REDUCE, root, op, dn_size_of(mine));
    dn_stream *flat = dn_coll_state_of(comm)->flat;
    if (flat && !form.request &&
        dn_reduce_fast(comm, flat, &mine, root == comm->rank ? receive->base : NULL, op))
        return MPI_SUCCESS;

    dn_schedule *schedule = dn_schedule_new(&space, comm, op, form);
    dn_choose_reduce(schedule, mine, *receive, root);
    return dn_schedule_run(schedule);
}

int dn_allreduce(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_buffer mine = contribution(send, receive);
    dn_collective_declare(comm, DN_ALLREDUCE, DN_NO_ROOT, op, dn_size_of(mine));
    dn_stream *flat = dn_coll_state_of(comm)->flat;
    if (flat && !form.request && dn_reduce_fast(comm, flat, &mine, receive->base, op))
        return MPI_SUCCESS;

    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, op, form);
    dn_choose_allreduce(schedule, &mine, receive);
    return dn_schedule_run(schedule);
}

static int scan(dn_collective_name name, const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm,
                dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_collective_declare(comm, name, DN_NO_ROOT, op, dn_size_of(*receive));
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, op, form);
    dn_choose_scan(schedule, contribution(send, receive), *receive, name == DN_SCAN);
    return dn_schedule_run(schedule);
}

int dn_scan(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form)
{
    return scan(DN_SCAN, send, receive, op, comm, form);
}

int dn_exscan(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form)
{
    return scan(DN_EXSCAN, send, receive, op, comm, form);
}

/* Without `counts`, every rank gets as much as this one. */
static int reduce_scatter(const void *send, const dn_buffer *receive, const dn_integers *counts, dn_op *op,
                          dn_comm *comm, dn_form form)
{
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, op, form);
    dn_slices mine = dn_cut_evenly(contribution(send, receive), comm->size);
    mine.whole.count *= comm->size;
    if (counts) {
        dn_count *starts = dn_schedule_array(schedule, dn_count, comm->size + 1);
        starts[0] = 0;
        for (int rank = 0; rank < comm->size; rank++)
            starts[rank + 1] = starts[rank] + dn_integer(*counts, rank);
        mine.starts = starts;
        mine.whole.count = starts[comm->size];
    }
    dn_choose_reduce_scatter(schedule, &mine, *receive);
    return dn_schedule_run(schedule);
}

int dn_reduce_scatter_block(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm,
                            dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_collective_declare(comm, DN_REDUCE_SCATTER_BLOCK, DN_NO_ROOT, op, dn_size_of(*receive));
    return reduce_scatter(send, receive, NULL, op, comm, form);
}

int dn_reduce_scatter(const void *send, void *receive, dn_integers counts, dn_type *type, dn_op *op,
                      dn_comm *comm, dn_form form)
{
    dn_buffer result = {receive, dn_integer(counts, comm->rank), type};
    dn_try(check(send, &result, op, comm));
    bool is_absolute = type->true_lower_bound != 0;
    for (int rank = 0; rank < comm->size && !is_absolute; rank++) {
        bool missing = !contribution(send, &result).base || (rank == comm->rank && !receive);
        if (missing && dn_integer(counts, rank) * type->size > 0)
            return dn_error(MPI_ERR_BUFFER, "a buffer is null, but recvcounts[%d] is not 0", rank);
    }

    dn_collective_declare(comm, DN_REDUCE_SCATTER, DN_NO_ROOT, op, DN_NO_SIZE);
    return reduce_scatter(send, &result, &counts, op, comm, form);
}
