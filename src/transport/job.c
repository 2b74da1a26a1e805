/* transport/job.c: other jobs, which spawning and connecting bring, and finding a process by its name. */
#include "transport/job.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"

static dn_list other_jobs;
static pthread_mutex_t other_jobs_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int remote_jobs;

dn_job *dn_job_new(uint64_t id, int size)
{
    static dn_control_block blank;
    dn_job *job = dn_allocate_zeroed(1, sizeof *job + (size_t)size * sizeof(dn_peer));
    job->id = id;
    job->size = size;
    for (int rank = 0; rank < size; rank++)
        job->peers[rank] = (dn_peer){.name = dn_name_of(id, rank), .job = job, .control_block = &blank};
    return job;
}

static void forget_remote_job(dn_job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        free(job->net_addresses[rank]);
        if (job->peers[rank].connection)
            dn_connection_release(job->peers[rank].connection);
    }
    free(job->net_addresses);
    remote_jobs--;
}

static bool is_own(const dn_job *job)
{
    return job == dn_this_peer->job;
}

/* With the mutex held. */
static dn_job *find_job(uint64_t id)
{
    if (id == dn_this_peer->job->id)
        return dn_this_peer->job;
    dn_list_each (link, &other_jobs) {
        dn_job *job = dn_container_of(link, dn_job, link);
        if (job->id == id)
            return job;
    }
    return NULL;
}

static dn_peer *find_peer(dn_name name, int new_references)
{
    int rank = dn_name_rank(name);
    if (dn_name_job(name) == dn_this_peer->job->id)
        return rank < dn_this_peer->job->size ? dn_world_peer(rank) : NULL;
    pthread_mutex_lock(&other_jobs_mutex);
    dn_job *job = find_job(dn_name_job(name));
    dn_peer *peer = job && rank < job->size && (!job->net_addresses || job->net_addresses[rank])
                        ? &job->peers[rank]
                        : NULL;
    if (peer)
        job->references += new_references;
    pthread_mutex_unlock(&other_jobs_mutex);
    return peer;
}

dn_peer *dn_peer_find(dn_name name)
{
    return find_peer(name, 0);
}

dn_peer *dn_peer_acquire(dn_name name)
{
    return find_peer(name, 1);
}

void dn_peer_retain(dn_peer *peer)
{
    if (!is_own(peer->job))
        dn_peer_acquire(peer->name);
}

void dn_peer_release(dn_peer *peer)
{
    dn_job *job = peer->job;
    if (is_own(job))
        return;
    pthread_mutex_lock(&other_jobs_mutex);
    if (--job->references == 0) {
        dn_list_remove(&other_jobs, &job->link);
        for (int rank = 0; rank < job->size; rank++)
            free(job->peers[rank].endpoints[DN_MAIN_VCI]);
        if (job->net_addresses)
            forget_remote_job(job);
        else
            dn_job_unmap(job);
        free(job);
    }
    pthread_mutex_unlock(&other_jobs_mutex);
}

static int add_local_job(uint64_t id, int size, int memory, dn_job **result)
{
    int copy = fcntl(memory, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return dn_error(MPI_ERR_OTHER, "cannot keep a descriptor for another job: %s", strerror(errno));
    dn_job *job = dn_job_new(id, size);
    int code = dn_job_map(job, size, copy);
    if (code != MPI_SUCCESS) {
        close(copy);
        free(job);
        return code;
    }
    for (int rank = 0; rank < size; rank++)
        dn_peer_seat(&job->peers[rank], rank);
    dn_list_append(&other_jobs, &job->link);
    *result = job;
    return MPI_SUCCESS;
}

int dn_job_attach(uint64_t id, int size, int memory, dn_peer **first)
{
    pthread_mutex_lock(&other_jobs_mutex);
    dn_job *job = find_job(id);
    int code = job ? MPI_SUCCESS : add_local_job(id, size, memory, &job);
    if (code == MPI_SUCCESS) {
        job->references += !is_own(job);
        *first = job->peers;
    }
    pthread_mutex_unlock(&other_jobs_mutex);
    return code;
}

static dn_job *add_remote_job(uint64_t id, int size)
{
    dn_job *job = dn_job_new(id, size);
    job->net_addresses = dn_new(dn_net_address *, size);
    dn_list_append(&other_jobs, &job->link);
    remote_jobs++;
    return job;
}

dn_peer *dn_peer_meet(const dn_net_address *net_address)
{
    int rank = dn_name_rank(net_address->name);
    dn_peer *peer = NULL;
    pthread_mutex_lock(&other_jobs_mutex);
    dn_job *job = find_job(dn_name_job(net_address->name));
    if (!job)
        job = add_remote_job(dn_name_job(net_address->name), (int)net_address->job_size);
    if (job->size == (int)net_address->job_size) {
        if (job->net_addresses && !job->net_addresses[rank])
            job->net_addresses[rank] = dn_duplicate(net_address, sizeof *net_address);
        else if (job->net_addresses && !job->net_addresses[rank]->node)
            job->net_addresses[rank]->node = net_address->node; /* the first came from a port's name */
        job->references += !is_own(job);
        peer = &job->peers[rank];
    }
    pthread_mutex_unlock(&other_jobs_mutex);
    return peer;
}

bool dn_has_remote_peers(void)
{
    return dn_multi_node || remote_jobs > 0;
}

int dn_peer_job_size(const dn_peer *peer)
{
    return peer->job->size;
}

static void wake_job(dn_job *job, uint64_t places)
{
    for (; places; places &= places - 1)
        for (int place = __builtin_ctzll(places); place < job->places; place += 64)
            dn_doorbell_ring(&job->control_blocks[place].doorbell);
}

void dn_jobs_wake(uint64_t places)
{
    wake_job(dn_this_peer->job, places);
    pthread_mutex_lock(&other_jobs_mutex);
    dn_list_each (link, &other_jobs)
        wake_job(dn_container_of(link, dn_job, link), places);
    pthread_mutex_unlock(&other_jobs_mutex);
}
