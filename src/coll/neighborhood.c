/* The collectives among the neighbours in a communicator's topology. */
#include "coll/algorithms/algorithms.h"
#include "coll/checks.h"

static int check_topology(const dn_comm *comm)
{
    return comm->topology ? MPI_SUCCESS : dn_error(MPI_ERR_TOPOLOGY, "the communicator has no topology");
}

static int sources(const dn_comm *comm)
{
    return comm->topology->sources.count;
}

static int destinations(const dn_comm *comm)
{
    return comm->topology->destinations.count;
}

int dn_neighbor_allgather(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_topology(comm));
    dn_collective_declare(comm, DN_NEIGHBOR_ALLGATHER, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    dn_neighbor_exchange(schedule, dn_schedule_repeat(schedule, *send, destinations(comm)),
                         dn_schedule_row(schedule, receive, sources(comm)));
    return dn_schedule_run(schedule, form);
}

int dn_neighbor_allgatherv(const dn_buffer *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_topology(comm));
    dn_collective_declare(comm, DN_NEIGHBOR_ALLGATHERV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    dn_neighbor_exchange(schedule, dn_schedule_repeat(schedule, *send, destinations(comm)),
                         dn_schedule_parts(schedule, receive, sources(comm)));
    return dn_schedule_run(schedule, form);
}

int dn_neighbor_alltoall(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_topology(comm));
    dn_collective_declare(comm, DN_NEIGHBOR_ALLTOALL, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    dn_neighbor_exchange(schedule, dn_schedule_row(schedule, send, destinations(comm)),
                         dn_schedule_row(schedule, receive, sources(comm)));
    return dn_schedule_run(schedule, form);
}

int dn_neighbor_alltoallv(const dn_parts *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_topology(comm));
    dn_collective_declare(comm, DN_NEIGHBOR_ALLTOALLV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_schedule *schedule = dn_schedule_new(comm, NULL);
    dn_neighbor_exchange(schedule, dn_schedule_parts(schedule, send, destinations(comm)),
                         dn_schedule_parts(schedule, receive, sources(comm)));
    return dn_schedule_run(schedule, form);
}
