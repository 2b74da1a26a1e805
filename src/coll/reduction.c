/* The collectives that combine data with an operation. */
#include "coll/checks.h"
#include "coll/choose.h"
#include "coll/shm/algorithms.h"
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

DN_INLINE int reduce_on_segment(dn_segment_method method, dn_buffer mine, dn_buffer result, const dn_op *op,
                                dn_comm *comm, dn_form form)
{
    dn_kernel *kernel = dn_op_kernel(op, mine.type);
    if (method.algorithm == dn_segment_flat_reduce && !form.request &&
        dn_reduce_fast(comm, mine.base, result.base, dn_buffer_size(&mine), kernel))
        return MPI_SUCCESS;
    return dn_segment_run(&(dn_segment_job){method, mine, result, .kernel = kernel}, comm, form);
}

int dn_reduce(const void *send, const dn_buffer *receive, dn_op *op, int root, dn_comm *comm, dn_form form)
{
    if (root == MPI_PROC_NULL)
        return dn_schedule_run(dn_schedule_new(comm, NULL), form);
    if (root == comm->rank && !dn_comm_is_inter(comm)) {
        dn_try(check(send, receive, op, comm));
    } else {
        dn_try(dn_op_check(op, receive->type));
        dn_try(dn_check_in_place(root == MPI_ROOT ? NULL : send, root, comm));
    }

    dn_buffer mine = contribution(send, receive);
    dn_collective_declare(comm, DN_REDUCE, root, op, dn_size_of(mine));
    dn_segment_method method = dn_choose_segment_reduction(dn_comm_team(comm), op, &mine);
    if (method.algorithm)
        return reduce_on_segment(method, mine, root == comm->rank ? *receive : (dn_buffer){0}, op, comm,
                                 form);

    dn_schedule *schedule = dn_schedule_new(comm, op);
    dn_choose_reduce(schedule, mine, *receive, root);
    return dn_schedule_run(schedule, form);
}

int dn_allreduce(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_buffer mine = contribution(send, receive);
    dn_collective_declare(comm, DN_ALLREDUCE, DN_NO_ROOT, op, dn_size_of(mine));
    dn_segment_method method = dn_choose_segment_reduction(dn_comm_team(comm), op, &mine);
    if (method.algorithm)
        return reduce_on_segment(method, mine, *receive, op, comm, form);

    dn_schedule *schedule = dn_schedule_new(comm, op);
    dn_choose_allreduce(schedule, mine, *receive);
    return dn_schedule_run(schedule, form);
}

int dn_scan(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_collective_declare(comm, DN_SCAN, DN_NO_ROOT, op, dn_size_of(*receive));
    dn_schedule *schedule = dn_schedule_new(comm, op);
    dn_choose_scan(schedule, contribution(send, receive), *receive, true);
    return dn_schedule_run(schedule, form);
}

int dn_exscan(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm, dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_collective_declare(comm, DN_EXSCAN, DN_NO_ROOT, op, dn_size_of(*receive));
    dn_schedule *schedule = dn_schedule_new(comm, op);
    dn_choose_scan(schedule, contribution(send, receive), *receive, false);
    return dn_schedule_run(schedule, form);
}

static int reduce_scatter(dn_schedule *schedule, const void *send, const dn_buffer *receive,
                          dn_buffer *shares, dn_form form)
{
    dn_buffer mine = contribution(send, receive);
    mine.count = 0;
    for (int rank = 0; rank < schedule->comm->size; rank++)
        mine.count += shares[rank].count;
    dn_choose_reduce_scatter(schedule, mine, shares, *receive);
    return dn_schedule_run(schedule, form);
}

static int reduce_scatter_evenly(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm,
                                 dn_form form)
{
    dn_segment_method method = dn_choose_segment_reduce_scatter(dn_comm_team(comm), op, receive);
    if (method.algorithm)
        return reduce_on_segment(method, contribution(send, receive), *receive, op, comm, form);
    dn_schedule *schedule = dn_schedule_new(comm, op);
    return reduce_scatter(schedule, send, receive, dn_schedule_repeat(schedule, *receive, comm->size), form);
}

int dn_reduce_scatter_block(const void *send, const dn_buffer *receive, dn_op *op, dn_comm *comm,
                            dn_form form)
{
    dn_try(check(send, receive, op, comm));
    dn_collective_declare(comm, DN_REDUCE_SCATTER_BLOCK, DN_NO_ROOT, op, dn_size_of(*receive));
    return reduce_scatter_evenly(send, receive, op, comm, form);
}

static bool are_all(dn_integers counts, int length, dn_count value)
{
    for (int i = 0; i < length; i++)
        if (dn_integer(counts, i) != value)
            return false;
    return true;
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
    if (are_all(counts, comm->size, result.count))
        return reduce_scatter_evenly(send, &result, op, comm, form);
    dn_schedule *schedule = dn_schedule_new(comm, op);
    dn_buffer *shares = dn_schedule_repeat(schedule, result, comm->size);
    for (int rank = 0; rank < comm->size; rank++)
        shares[rank].count = dn_integer(counts, rank);
    return reduce_scatter(schedule, send, &result, shares, form);
}
