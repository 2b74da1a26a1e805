/* The collectives among the neighbours in a communicator's topology. */
#include "coll/algorithms/algorithms.h"
#include "coll/device/device.h"

/* Each side is given as parts, or else as a row. */
static int exchange(dn_collective_name name, const dn_parts *send_parts, dn_row send,
                    const dn_parts *receive_parts, dn_row receive, dn_comm *comm, dn_form form)
{
    if (!comm->topology)
        return dn_error(MPI_ERR_TOPOLOGY, "the communicator has no topology");
    dn_collective_declare(comm, name, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule_space space;
    dn_schedule *schedule = dn_schedule_new(&space, comm, NULL, form);
    if (send_parts)
        send = dn_row_of_parts(schedule, send_parts, comm->topology->destinations.count);
    if (receive_parts)
        receive = dn_row_of_parts(schedule, receive_parts, comm->topology->sources.count);
    (dn_unlikely(send.first.device || receive.first.device)
         ? dn_device_neighbor_exchange
         : dn_neighbor_exchange)(schedule, &send, &receive);
    return dn_schedule_run(schedule);
}

#define NO_ROW ((dn_row){0})

int dn_neighbor_allgather(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    return exchange(DN_NEIGHBOR_ALLGATHER, NULL, dn_row_repeating(*send), NULL, dn_row_from(*receive), comm,
                    form);
}

int dn_neighbor_allgatherv(const dn_buffer *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    return exchange(DN_NEIGHBOR_ALLGATHERV, NULL, dn_row_repeating(*send), receive, NO_ROW, comm, form);
}

int dn_neighbor_alltoall(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    return exchange(DN_NEIGHBOR_ALLTOALL, NULL, dn_row_from(*send), NULL, dn_row_from(*receive), comm, form);
}

int dn_neighbor_alltoallv(const dn_parts *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    return exchange(DN_NEIGHBOR_ALLTOALLV, send, NO_ROW, receive, NO_ROW, comm, form);
}
