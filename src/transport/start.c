/* transport/start.c: this process's own job, and which of its ranks are near. */
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "boot/machine.h"
#include "transport/job.h"

dn_peer *dn_this_peer;
bool dn_spread;
int dn_near_count;
atomic_uint dn_open_channels;

/* Until the transport starts, a thread that waits for another sleeps on this. */
static dn_bell early_bell;
dn_bell *dn_this_bell = &early_bell;

static dn_peer **near_peers;
static bool each_is_a_machine, has_channels;

static int read_setting(void)
{
    const char *choice = getenv("DUNLIN_TRANSPORT");
    each_is_a_machine = choice && strcmp(choice, "fabric") == 0;
    if (choice && *choice && !each_is_a_machine && strcmp(choice, "auto") != 0)
        return dn_error(MPI_ERR_ARG, "DUNLIN_TRANSPORT is \"%s\", but must be \"auto\" or \"fabric\"",
                        choice);
    return MPI_SUCCESS;
}

static int place_of(int rank)
{
    if (each_is_a_machine)
        return rank == dn_boot.rank ? 0 : -1;
    return dn_boot_local_rank(rank);
}

static bool agree_on_channels(dn_job *job, bool wants_channels)
{
    atomic_compare_exchange_strong(&job->nameplates->channels, &(unsigned char){0},
                                   wants_channels ? DN_CHANNELS : 1);
    return job->nameplates->channels > 1;
}

/* All other pointers lead into the middle of it, which valgrind would report as possibly lost. */
__attribute__((used)) static dn_job *own_job;

int dn_transport_start(bool wants_channels)
{
    if (dn_this_peer)
        return MPI_SUCCESS;
    dn_try(read_setting());
    dn_spread = each_is_a_machine || dn_boot.machines > 1;
    dn_near_count = each_is_a_machine ? 1 : dn_boot.local_size;
    dn_job *job = own_job = dn_job_new(dn_boot.job, dn_boot.size);
    int code = dn_job_map(job, dn_near_count, each_is_a_machine ? -1 : dn_boot.memory);
    if (code != MPI_SUCCESS) {
        free(job);
        return code;
    }
    near_peers = dn_new(dn_peer *, dn_near_count);
    for (int rank = 0; rank < job->size; rank++) {
        int place = place_of(rank);
        if (place >= 0)
            dn_peer_seat(near_peers[place] = &job->peers[rank], place);
    }
    dn_this_peer = &job->peers[dn_boot.rank];
    dn_this_bell = &dn_this_peer->nameplate->bell;
    dn_waiting_start(dn_boot.local_size, dn_boot.cores);
    has_channels = agree_on_channels(job, wants_channels);
    dn_direct_start();
    return MPI_SUCCESS;
}

/* A forked child runs this too, and must not speak for its parent. */
static __attribute__((destructor)) void note_exit(void)
{
    if (dn_this_peer && dn_this_peer->nameplate->pid == getpid())
        dn_this_peer->nameplate->has_exited = true;
}

bool dn_peer_has_channels(const dn_peer *peer)
{
    return has_channels && peer->job == dn_this_peer->job && dn_peer_is_near(peer);
}

dn_peer *dn_world_peer(int rank)
{
    return &dn_this_peer->job->peers[rank];
}

dn_peer *dn_near_peer(int place)
{
    return near_peers[place];
}

/* Without asking, a rank cannot know which real machine a far rank of its job is on. So the machines of a
 * spread job are numbered within that job, and count as different from those of every other. */
uint64_t dn_peer_machine(const dn_peer *peer)
{
    int rank = dn_name_rank(peer->name);
    if (dn_spread && peer->job == dn_this_peer->job)
        return dn_hash_pair(dn_boot.job, (uint64_t)(each_is_a_machine ? rank : dn_boot_machine_of(rank)));
    return dn_peer_is_near(peer) ? dn_machine_identity() : peer->job->cards[rank]->machine;
}
