/* The collectives that move data without changing it. */
#include "coll/checks.h"
#include "coll/choose.h"
#include "coll/shm/fast_path.h"

/* Checks the buffer that has the one block of a gather or scatter against the rank's block among all. */
static int check_against_row(const dn_buffer *one, const dn_buffer *row, int root, const dn_comm *comm)
{
    dn_try(dn_check_in_place(one->base, root, comm));
    if (dn_comm_is_inter(comm) || root != comm->rank)
        return MPI_SUCCESS;
    return dn_check_apart(*one, dn_block_in_row(row, root));
}

static int check_against_parts(const dn_buffer *one, const dn_parts *parts, int root, const dn_comm *comm)
{
    dn_try(dn_check_in_place(one->base, root, comm));
    if (dn_comm_is_inter(comm) || root != comm->rank)
        return MPI_SUCCESS;
    return dn_check_apart(*one, dn_part(parts, root));
}

static dn_buffer own_block(const dn_buffer *given, const dn_buffer *blocks, const dn_comm *comm)
{
    return given->base == MPI_IN_PLACE ? blocks[comm->rank] : *given;
}

/* Of a gather or scatter, as this rank sees it. */
static dn_count block_size(const dn_buffer *one, const dn_buffer *row, int root, const dn_comm *comm)
{
    if (root == MPI_PROC_NULL)
        return DN_NO_SIZE;
    return dn_size_of(root == (dn_comm_is_inter(comm) ? MPI_ROOT : comm->rank) ? *row : *one);
}

static dn_schedule *new_forgiving_schedule(dn_comm *comm)
{
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    schedule->takes_short_blocks = true;
    return schedule;
}

int dn_barrier(dn_comm *comm, dn_form form)
{
    dn_collective_declare(comm, DN_BARRIER, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_segment_method method = dn_choose_segment_barrier(dn_comm_team(comm));
    if (method.algorithm && !form.request && dn_barrier_fast(comm))
        return MPI_SUCCESS;
    if (method.algorithm)
        return dn_segment_run(&(dn_segment_job){.method = method}, comm, form);

    /* Parts of a barrier may be reductions of no bytes. */
    dn_schedule *schedule = dn_schedule_new(comm, &dn_predefined_ops[DN_OP_BOR]);
    dn_choose_barrier(schedule);
    return dn_schedule_run(schedule, form);
}

int dn_bcast(const dn_buffer *data, int root, dn_comm *comm, dn_form form)
{
    dn_collective_declare(comm, DN_BCAST, root, NULL, root == MPI_PROC_NULL ? DN_NO_SIZE : dn_size_of(*data));
    dn_segment_method method = dn_choose_segment_bcast(dn_comm_team(comm));
    if (method.algorithm && !form.request && dn_bcast_fast(comm, data, root))
        return MPI_SUCCESS;
    if (method.algorithm)
        return dn_segment_run(&(dn_segment_job){method, *data, *data, .root = root}, comm, form);

    dn_schedule *schedule = new_forgiving_schedule(comm);
    if (root != MPI_PROC_NULL)
        dn_choose_bcast(schedule, *data, root);
    return dn_schedule_run(schedule, form);
}

int dn_gather(const dn_buffer *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form)
{
    dn_try(check_against_row(send, receive, root, comm));
    bool sends_to_itself = !dn_comm_is_inter(comm) && root == comm->rank && send->base != MPI_IN_PLACE;
    dn_collective_declare(comm, DN_GATHER, root, NULL,
                          sends_to_itself ? dn_gathered_size(*send, *receive)
                                          : block_size(send, receive, root, comm));
    dn_schedule *schedule = new_forgiving_schedule(comm);
    const dn_buffer *blocks =
        dn_schedule_is_root(schedule, root) ? dn_schedule_row(schedule, receive, schedule->size) : NULL;
    dn_choose_gather(schedule, own_block(send, blocks, comm), blocks, root, true);
    return dn_schedule_run(schedule, form);
}

int dn_gatherv(const dn_buffer *send, const dn_parts *receive, int root, dn_comm *comm, dn_form form)
{
    dn_try(check_against_parts(send, receive, root, comm));
    dn_collective_declare(comm, DN_GATHERV, root, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    const dn_buffer *blocks =
        dn_schedule_is_root(schedule, root) ? dn_schedule_parts(schedule, receive, schedule->size) : NULL;
    dn_choose_gather(schedule, own_block(send, blocks, comm), blocks, root, false);
    return dn_schedule_run(schedule, form);
}

int dn_scatter(const dn_buffer *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form)
{
    dn_try(check_against_row(receive, send, root, comm));
    dn_collective_declare(comm, DN_SCATTER, root, NULL, block_size(receive, send, root, comm));
    dn_schedule *schedule = new_forgiving_schedule(comm);
    const dn_buffer *blocks =
        dn_schedule_is_root(schedule, root) ? dn_schedule_row(schedule, send, schedule->size) : NULL;
    dn_choose_scatter(schedule, blocks, own_block(receive, blocks, comm), root, true);
    return dn_schedule_run(schedule, form);
}

int dn_scatterv(const dn_parts *send, const dn_buffer *receive, int root, dn_comm *comm, dn_form form)
{
    dn_try(check_against_parts(receive, send, root, comm));
    dn_collective_declare(comm, DN_SCATTERV, root, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    const dn_buffer *blocks =
        dn_schedule_is_root(schedule, root) ? dn_schedule_parts(schedule, send, schedule->size) : NULL;
    dn_choose_scatter(schedule, blocks, own_block(receive, blocks, comm), root, false);
    return dn_schedule_run(schedule, form);
}

int dn_allgather(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_against_row(send, receive, comm->rank, comm));
    bool in_place = send->base == MPI_IN_PLACE;
    dn_buffer mine = in_place ? dn_block_in_row(receive, comm->rank) : *send;

    dn_collective_declare(comm, DN_ALLGATHER, DN_NO_ROOT, NULL, dn_size_of(mine));
    dn_segment_method method = dn_choose_segment_allgather(dn_comm_team(comm), dn_buffer_size(receive));
    if (method.algorithm)
        return dn_segment_run(&(dn_segment_job){method, mine, *receive, .in_place = in_place}, comm, form);

    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    dn_choose_allgather(schedule, mine, dn_schedule_row(schedule, receive, schedule->size), true);
    return dn_schedule_run(schedule, form);
}

int dn_allgatherv(const dn_buffer *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_against_parts(send, receive, comm->rank, comm));
    dn_collective_declare(comm, DN_ALLGATHERV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    const dn_buffer *blocks = dn_schedule_parts(schedule, receive, schedule->size);
    dn_choose_allgather(schedule, own_block(send, blocks, comm), blocks, false);
    return dn_schedule_run(schedule, form);
}

int dn_alltoall(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    dn_try(dn_check_in_place(send->base, comm->rank, comm));
    dn_try(dn_check_apart(*send, *receive));
    bool in_place = send->base == MPI_IN_PLACE;
    const dn_buffer *mine = in_place ? receive : send;

    dn_collective_declare(comm, DN_ALLTOALL, DN_NO_ROOT, NULL, dn_size_of(*mine));
    dn_segment_method method = dn_choose_segment_alltoall(dn_comm_team(comm), dn_buffer_size(mine));
    if (method.algorithm)
        return dn_segment_run(&(dn_segment_job){method, *mine, *receive, .in_place = in_place}, comm, form);

    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    const dn_buffer *blocks = dn_schedule_row(schedule, receive, schedule->size);
    dn_choose_alltoall(schedule, in_place ? blocks : dn_schedule_row(schedule, send, schedule->size), blocks,
                       true);
    return dn_schedule_run(schedule, form);
}

int dn_alltoallv(const dn_parts *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(dn_check_in_place(send->base, comm->rank, comm));
    bool in_place = send->base == MPI_IN_PLACE;
    for (int rank = 0; rank < comm->peer_count && send->base == receive->base; rank++)
        dn_try(dn_check_apart(dn_part(send, rank), dn_part(receive, rank)));

    dn_collective_declare(comm, DN_ALLTOALLV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    const dn_buffer *blocks = dn_schedule_parts(schedule, receive, schedule->size);
    dn_choose_alltoall(schedule, in_place ? blocks : dn_schedule_parts(schedule, send, schedule->size),
                       blocks, false);
    return dn_schedule_run(schedule, form);
}
