/* The collectives that move data without changing it. */
#include "coll/checks.h"
#include "coll/choose.h"
#include "coll/device/device.h"
#include "coll/shm/fast_path.h"

/* A gather or scatter has a buffer with `one` block, and at the root also a `row` of blocks or `parts`. */

static bool is_root(int root, const dn_comm *comm)
{
    return root == (dn_comm_is_inter(comm) ? MPI_ROOT : comm->rank);
}

static int check_against_row(const dn_buffer *one, const dn_buffer *row, int root, const dn_comm *comm)
{
    dn_try(dn_check_in_place(one->base, root, comm));
    if (dn_comm_is_inter(comm) || root != comm->rank)
        return MPI_SUCCESS;
    return dn_check_apart(*one, dn_slice(*row, root * row->count, row->count));
}

static int check_against_parts(const dn_buffer *one, const dn_parts *parts, int root, const dn_comm *comm)
{
    dn_try(dn_check_in_place(one->base, root, comm));
    if (dn_comm_is_inter(comm) || root != comm->rank)
        return MPI_SUCCESS;
    return dn_check_apart(*one, dn_part(parts, root));
}

DN_INLINE dn_buffer own_block(const dn_buffer *given, const dn_row *blocks, const dn_comm *comm)
{
    return given->base == MPI_IN_PLACE ? dn_row_block(blocks, comm->rank) : *given;
}

/* Either `row` or `parts` is NULL. */
static int gather_or_scatter(dn_collective_name name, const dn_buffer *one, const dn_buffer *row,
                             const dn_parts *parts, int root, dn_comm *comm, dn_form form)
{
    dn_try(row ? check_against_row(one, row, root, comm) : check_against_parts(one, parts, root, comm));
    bool has_size = row && root != MPI_PROC_NULL;
    dn_collective_declare(comm, name, root, NULL,
                          has_size ? dn_size_of(is_root(root, comm) ? *row : *one) : DN_NO_SIZE);
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, NULL, form);
    if (root == MPI_PROC_NULL)
        return dn_schedule_run(schedule);

    schedule->takes_short_blocks = true;
    dn_row all;
    if (is_root(root, comm))
        all = row ? dn_row_from(*row) : dn_row_of_parts(schedule, parts, schedule->size);
    const dn_row *blocks = is_root(root, comm) ? &all : NULL;
    dn_buffer mine = blocks ? own_block(one, blocks, comm) : *one;
    bool is_on_device = dn_unlikely(mine.device || (blocks && blocks->first.device));
    bool gathers = name == DN_GATHER || name == DN_GATHERV;
    if (is_on_device && gathers)
        dn_device_gather(schedule, mine, blocks, root);
    else if (is_on_device)
        dn_device_scatter(schedule, blocks, mine, root);
    else if (gathers)
        dn_choose_gather(schedule, &mine, blocks, root);
    else
        dn_choose_scatter(schedule, blocks, &mine, root);
    return dn_schedule_run(schedule);
}

int dn_gather(const dn_buffer *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form)
{
    return gather_or_scatter(DN_GATHER, send, receive, NULL, root, comm, form);
}

int dn_gatherv(const dn_buffer *send, const dn_parts *receive, int root, dn_comm *comm, dn_form form)
{
    return gather_or_scatter(DN_GATHERV, send, NULL, receive, root, comm, form);
}

int dn_scatter(const dn_buffer *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form)
{
    return gather_or_scatter(DN_SCATTER, receive, send, NULL, root, comm, form);
}

int dn_scatterv(const dn_parts *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form)
{
    return gather_or_scatter(DN_SCATTERV, receive, NULL, send, root, comm, form);
}

static int barrier(dn_comm *comm, dn_form form, bool posts_last)
{
    dn_collective_declare(comm, DN_BARRIER, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_stream *flat = dn_coll_state_of(comm)->flat;
    if (flat && !form.request && dn_barrier_fast(comm, flat, posts_last))
        return MPI_SUCCESS;
    if (dn_is_alone(comm, form))
        return dn_finish_alone(NULL, NULL);

    /* On an intercommunicator, a barrier is a reduction of no bytes. */
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, &dn_predefined_ops[DN_OP_BOR], form);
    dn_choose_barrier(schedule);
    return dn_schedule_run(schedule);
}

int dn_barrier(dn_comm *comm, dn_form form)
{
    return barrier(comm, form, false);
}

int dn_barrier_of_program(dn_comm *comm, dn_form form)
{
    return barrier(comm, form, dn_oversubscribed && comm->rank == 0);
}

int dn_bcast(const dn_buffer *data, int root, dn_comm *comm, dn_form form)
{
    dn_collective_declare(comm, DN_BCAST, root, NULL, root == MPI_PROC_NULL ? DN_NO_SIZE : dn_size_of(*data));
    dn_stream *flat = dn_coll_state_of(comm)->flat;
    if (flat && !form.request && dn_bcast_fast(comm, flat, data, root))
        return MPI_SUCCESS;
    if (dn_is_alone(comm, form))
        return dn_finish_alone(NULL, NULL);

    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, NULL, form);
    schedule->takes_short_blocks = true;
    if (root != MPI_PROC_NULL)
        (dn_unlikely(data->device) ? dn_device_bcast : dn_choose_bcast)(schedule, *data, root);
    return dn_schedule_run(schedule);
}

DN_INLINE void allgather(dn_schedule *schedule, const dn_buffer *mine, const dn_row *blocks)
{
    (dn_unlikely(mine->device || blocks->first.device) ? dn_device_allgather
                                                       : dn_choose_allgather)(schedule, mine, blocks);
}

int dn_allgather(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_against_row(send, receive, comm->rank, comm));
    dn_row blocks = dn_row_from(*receive);
    dn_buffer mine = own_block(send, &blocks, comm);
    dn_collective_declare(comm, DN_ALLGATHER, DN_NO_ROOT, NULL, dn_size_of(mine));
    dn_stream *flat = dn_coll_state_of(comm)->flat;
    if (flat && !form.request && dn_allgather_fast(comm, flat, &mine, receive))
        return MPI_SUCCESS;

    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, NULL, form);
    allgather(schedule, &mine, &blocks);
    return dn_schedule_run(schedule);
}

int dn_allgatherv(const dn_buffer *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_against_parts(send, receive, comm->rank, comm));
    dn_collective_declare(comm, DN_ALLGATHERV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, NULL, form);
    dn_row blocks = dn_row_of_parts(schedule, receive, schedule->size);
    dn_buffer mine = own_block(send, &blocks, comm);
    allgather(schedule, &mine, &blocks);
    return dn_schedule_run(schedule);
}

DN_INLINE void alltoall(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    (dn_unlikely(send->first.device || receive->first.device) ? dn_device_alltoall
                                                              : dn_choose_alltoall)(schedule, send, receive);
}

int dn_alltoall(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    dn_try(dn_check_in_place(send->base, comm->rank, comm));
    dn_try(dn_check_apart(*send, *receive));
    bool in_place = send->base == MPI_IN_PLACE;
    dn_row outgoing = dn_row_from(in_place ? *receive : *send), incoming = dn_row_from(*receive);
    dn_collective_declare(comm, DN_ALLTOALL, DN_NO_ROOT, NULL, dn_size_of(outgoing.first));
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, NULL, form);
    alltoall(schedule, in_place ? &incoming : &outgoing, &incoming);
    return dn_schedule_run(schedule);
}

int dn_alltoallv(const dn_parts *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(dn_check_in_place(send->base, comm->rank, comm));
    bool in_place = send->base == MPI_IN_PLACE;
    for (int rank = 0; rank < comm->peer_count && send->base == receive->base; rank++)
        dn_try(dn_check_apart(dn_part(send, rank), dn_part(receive, rank)));

    dn_collective_declare(comm, DN_ALLTOALLV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, NULL, form);
    dn_row incoming = dn_row_of_parts(schedule, receive, schedule->size);
    dn_row outgoing = in_place ? incoming : dn_row_of_parts(schedule, send, schedule->size);
    alltoall(schedule, in_place ? &incoming : &outgoing, &incoming);
    return dn_schedule_run(schedule);
}
