#include "coll/placement.h"

#include "base/hash.h"
#include "base/memory.h"

static uint64_t machine_id(const dn_comm *comm, int rank)
{
    return dn_peer_machine(dn_comm_peer(comm, rank));
}

static bool is_on_one_machine(const dn_comm *comm)
{
    for (int rank = 1; rank < comm->size; rank++)
        if (machine_id(comm, rank) != machine_id(comm, 0))
            return false;
    return true;
}

/* Gives the number of machines. */
static int number_machines(const dn_comm *comm, int *machine_of, int *leaders)
{
    size_t room = 2 * (size_t)comm->size;
    int *seen = dn_new(int, room); /* a hash table of the machines' numbers, plus 1 */
    int machines = 0;
    for (int rank = 0; rank < comm->size; rank++) {
        uint64_t id = machine_id(comm, rank);
        size_t place = dn_hash(id) % room;
        while (seen[place] && machine_id(comm, leaders[seen[place] - 1]) != id)
            place = (place + 1) % room;
        if (!seen[place]) {
            leaders[machines++] = rank;
            seen[place] = machines;
        }
        machine_of[rank] = seen[place] - 1;
    }
    free(seen);
    return machines;
}

/* A counting sort. `starts` is zeroed. */
static void sort_by_machine(int size, int machines, const int *machine_of, int *starts, int *by_machine)
{
    for (int rank = 0; rank < size; rank++)
        starts[machine_of[rank]]++;
    for (int machine = 1; machine <= machines; machine++)
        starts[machine] += starts[machine - 1];
    for (int rank = size - 1; rank >= 0; rank--)
        by_machine[--starts[machine_of[rank]]] = rank;
}

static dn_team *local_team(const dn_comm *comm, dn_circle local)
{
    dn_peer **peers = dn_new(dn_peer *, local.size);
    for (int i = 0; i < local.size; i++)
        peers[i] = dn_comm_peer(comm, local.ranks[i]);
    dn_team *team = dn_team_new(peers, local.size, local.rank);
    free(peers);
    return team;
}

dn_placement *dn_placement_new(const dn_comm *comm)
{
    if (is_on_one_machine(comm))
        return NULL;
    int size = comm->size;
    dn_placement *placement = dn_allocate_zeroed(1, sizeof *placement + (4 * (size_t)size + 1) * sizeof(int));
    int *machine_of = placement->tables, *by_machine = machine_of + size, *leaders = by_machine + size,
        *starts = leaders + size;
    int machines = number_machines(comm, machine_of, leaders), own = machine_of[comm->rank];
    sort_by_machine(size, machines, machine_of, starts, by_machine);

    dn_circle local = {.size = starts[own + 1] - starts[own], .ranks = by_machine + starts[own]};
    while (local.ranks[local.rank] != comm->rank)
        local.rank++;
    *placement = (dn_placement){.local = local,
                                .leaders = {machines, own, leaders},
                                .keeps_order = true,
                                .machine_of = machine_of,
                                .by_machine = by_machine,
                                .starts = starts};
    for (int rank = 0; rank < size; rank++)
        placement->keeps_order &= by_machine[rank] == rank;
    dn_stream_init(&placement->stream, local_team(comm, local), dn_hash(comm->context));
    return placement;
}

void dn_placement_free(dn_placement *placement)
{
    if (placement)
        dn_team_release(placement->stream.team);
    free(placement);
}
