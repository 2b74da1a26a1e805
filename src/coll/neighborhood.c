/* The collectives among the neighbours in a communicator's topology. */
#include "coll/checks.h"
#include "coll/message/algorithms.h"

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
    dn_plan *plan = dn_plan_new(comm, NULL);
    dn_neighbor_exchange(plan, dn_plan_repeat(plan, *send, destinations(comm)),
                         dn_plan_row(plan, receive, sources(comm)));
    return dn_plan_run(plan, form);
}

int dn_neighbor_allgatherv(const dn_buffer *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_topology(comm));
    dn_collective_declare(comm, DN_NEIGHBOR_ALLGATHERV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_plan *plan = dn_plan_new(comm, NULL);
    dn_neighbor_exchange(plan, dn_plan_repeat(plan, *send, destinations(comm)),
                         dn_plan_parts(plan, receive, sources(comm)));
    return dn_plan_run(plan, form);
}

int dn_neighbor_alltoall(const dn_buffer *send, const dn_buffer *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_topology(comm));
    dn_collective_declare(comm, DN_NEIGHBOR_ALLTOALL, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_plan *plan = dn_plan_new(comm, NULL);
    dn_neighbor_exchange(plan, dn_plan_row(plan, send, destinations(comm)),
                         dn_plan_row(plan, receive, sources(comm)));
    return dn_plan_run(plan, form);
}

int dn_neighbor_alltoallv(const dn_parts *send, const dn_parts *receive, dn_comm *comm, dn_form form)
{
    dn_try(check_topology(comm));
    dn_collective_declare(comm, DN_NEIGHBOR_ALLTOALLV, DN_NO_ROOT, NULL, DN_NO_SIZE);
    dn_plan *plan = dn_plan_new(comm, NULL);
    dn_neighbor_exchange(plan, dn_plan_parts(plan, send, destinations(comm)),
                         dn_plan_parts(plan, receive, sources(comm)));
    return dn_plan_run(plan, form);
}
