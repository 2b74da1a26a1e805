/* The collectives that combine data with an operation. */
#include "coll/checks.h"
#include "coll/choose.h"
#include "coll/device/device.h"
#include "coll/shm/fast_path.h"

/* This rank's contribution, laid out like the result. */
DN_INLINE dn_buffer contribution(const void *send, const dn_buffer *receive)
{
    return send == MPI_IN_PLACE ? *receive : dn_buffer_at(send, receive->count, receive->type);
}

DN_INLINE bool has_device(const dn_buffer *mine, const dn_buffer *result)
{
    return dn_unlikely(mine->device || result->device);
}

/* For the reductions in which every rank gets a result. */
DN_INLINE int check(const void *send, const dn_buffer *receive, const dn_op *op, const dn_comm *comm)
{
    dn_try(dn_op_check(op, receive->type));
    if (send == MPI_IN_PLACE)
        return dn_check_in_place(send, comm->rank, comm);
    return dn_check_apart((dn_buffer){(void *)send, receive->count, receive->type}, *receive);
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
    if (flat && !form.request && !receive->device &&
        dn_reduce_fast(comm, flat, &mine, receive->base, op, root))
        return MPI_SUCCESS;
    if (dn_is_alone(comm, form) && !has_device(&mine, receive))
        return dn_finish_alone(&mine, receive);

    dn_schedule *schedule = dn_schedule_new(&space, comm, op, form);
    (has_device(&mine, receive) ? dn_device_reduce : dn_choose_reduce)(schedule, mine, *receive, root);
    return dn_schedule_run(schedule);
}

int dn_allreduce(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_buffer mine = contribution(send, receive);
    dn_collective_declare(comm, DN_ALLREDUCE, DN_NO_ROOT, op, dn_size_of(mine));
    dn_stream *flat = dn_coll_state_of(comm)->flat;
    if (flat && !form.request && !receive->device &&
        dn_reduce_fast(comm, flat, &mine, receive->base, op, DN_EVERY_MEMBER))
        return MPI_SUCCESS;
    if (dn_is_alone(comm, form) && !has_device(&mine, receive))
        return dn_finish_alone(&mine, receive);

    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, op, form);
    (has_device(&mine, receive) ? dn_device_allreduce : dn_choose_allreduce)(schedule, &mine, receive);
    return dn_schedule_run(schedule);
}

static int scan(dn_collective_name name, const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm,
                dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_collective_declare(comm, name, DN_NO_ROOT, op, dn_size_of(*receive));
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, op, form);
    dn_buffer mine = contribution(send, receive);
    if (has_device(&mine, receive))
        dn_device_scan(schedule, mine, *receive, name == DN_SCAN);
    else
        dn_choose_scan(schedule, &mine, receive, name == DN_SCAN);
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
    dn_slices mine = dn_cut_evenly(dn_slice(*receive, 0, receive->count * comm->size), comm->size);
    if (counts) {
        dn_count *starts = dn_schedule_array(schedule, dn_count, comm->size + 1);
        starts[0] = 0;
        for (int rank = 0; rank < comm->size; rank++)
            starts[rank + 1] = starts[rank] + dn_integer(*counts, rank);
        mine.starts = starts;
        mine.whole.count = starts[comm->size];
    }
    mine.whole = dn_buffer_at(send == MPI_IN_PLACE ? receive->base : send, mine.whole.count, receive->type);
    (has_device(&mine.whole, receive) ? dn_device_reduce_scatter : dn_choose_reduce_scatter)(schedule, &mine,
                                                                                             *receive);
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
    dn_buffer result = dn_buffer_at(receive, dn_integer(counts, comm->rank), type);
    dn_try(check(send, &result, op, comm));
    bool is_absolute = type->true_lower_bound != 0;
    for (int rank = 0; rank < comm->size && !is_absolute; rank++) {
        bool missing = !(send == MPI_IN_PLACE ? receive : send) || (rank == comm->rank && !receive);
        if (missing && dn_integer(counts, rank) * type->size > 0)
            return dn_error(MPI_ERR_BUFFER, "a buffer is null, but recvcounts[%d] is not 0", rank);
    }

    dn_collective_declare(comm, DN_REDUCE_SCATTER, DN_NO_ROOT, op, DN_NO_SIZE);
    return reduce_scatter(send, &result, &counts, op, comm, form);
}
