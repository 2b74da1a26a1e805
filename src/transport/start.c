/* transport/start.c: this process's own job, and which of its ranks are local. */
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "topology/node.h"
#include "transport/job.h"

dn_job *dn_this_job;
dn_peer *dn_this_peer;
bool dn_multi_node, dn_has_segments;
int dn_local_count;
atomic_uint dn_open_vcis;

/* Until the transport starts, a thread that waits for another sleeps on this. */
static dn_doorbell early_doorbell;
dn_doorbell *dn_this_doorbell = &early_doorbell;

static bool each_is_a_node;

static int read_setting(void)
{
    const char *choice = getenv("DUNLIN_TRANSPORT");
    each_is_a_node = choice && strcmp(choice, "fabric") == 0;
    if (choice && *choice && !each_is_a_node && strcmp(choice, "auto") != 0)
        return dn_error(MPI_ERR_ARG, "DUNLIN_TRANSPORT is \"%s\", but must be \"auto\" or \"fabric\"",
                        choice);
    return MPI_SUCCESS;
}

int dn_own_job_place(int rank)
{
    if (each_is_a_node)
        return rank == dn_boot.rank ? 0 : -1;
    return dn_boot_local_rank(rank);
}

/* Whether this rank is bound within one NUMA domain, and some local rank is not in it. */
static bool has_numa_domain_to_keep(void)
{
    int own = dn_boot_locality(dn_boot.local_rank).numa;
    for (int place = 0; place < dn_boot.local_size && own >= 0; place++)
        if (dn_boot_locality(place).numa != own)
            return true;
    return false;
}

int dn_transport_start(bool wants_vcis)
{
    if (dn_this_peer)
        return MPI_SUCCESS;
    dn_try(read_setting());
    dn_multi_node = each_is_a_node || dn_boot.nodes > 1;
    dn_local_count = each_is_a_node ? 1 : dn_boot.local_size;
    dn_job *job = dn_job_new(dn_boot.job, dn_boot.size);
    job->places = dn_local_count;
    dn_waiting_start(dn_boot.local_size, dn_boot.cores);
    int code = dn_shm_create(job, each_is_a_node ? -1 : dn_boot.memory, wants_vcis);
    if (code != MPI_SUCCESS) {
        free(job);
        return code;
    }
    dn_this_job = job;
    dn_this_peer = dn_job_peer(job, dn_boot.rank);
    dn_this_doorbell = &dn_this_peer->control_block->doorbell;
    dn_has_segments = job->layout->has_segment;
    if (has_numa_domain_to_keep())
        dn_shm_keep_area_near();
    if (dn_local_count > 1)
        dn_single_copy_allow();
    dn_process_mark_set(&dn_this_peer->control_block->mark, dn_proof_of(dn_this_peer->name));
    return MPI_SUCCESS;
}

/* A forked child runs this too, and must not speak for its parent. */
static __attribute__((destructor)) void note_exit(void)
{
    if (dn_this_peer && dn_this_peer->control_block->mark.pid == getpid())
        dn_this_peer->control_block->has_exited = true;
}

bool dn_name_has_vcis(dn_name name)
{
    return dn_this_job->layout->vcis > 1 && dn_name_is_in_this_job(name) && dn_name_is_local(name);
}

/* The ranks of a node usually lie side by side, so the search goes outwards from this one. */
static int *list_local_ranks(void)
{
    int *ranks = dn_new(int, dn_local_count), own_place = dn_peer_place(dn_this_peer);
    for (int place = own_place, rank = dn_boot.rank; place >= 0; rank--)
        if (dn_own_job_place(rank) == place)
            ranks[place--] = rank;
    for (int place = own_place, rank = dn_boot.rank; place < dn_local_count; rank++)
        if (dn_own_job_place(rank) == place)
            ranks[place++] = rank;
    return ranks;
}

int dn_local_rank_at(int place)
{
    static int *_Atomic local_ranks;
    if (!dn_multi_node)
        return place;
    if (!local_ranks) {
        int *ranks = list_local_ranks();
        if (!atomic_compare_exchange_strong(&local_ranks, &(int *){NULL}, ranks))
            free(ranks);
    }
    return local_ranks[place];
}

/* Without asking, a rank cannot know which real node a remote rank of its job is on. So the nodes of a
 * multi-node job are numbered within that job, and count as different from those of every other. */
uint64_t dn_own_job_node(int rank)
{
    if (!dn_multi_node)
        return dn_node_identity();
    return dn_hash_pair(dn_boot.job, (uint64_t)(each_is_a_node ? rank : dn_boot_node_of(rank)));
}
