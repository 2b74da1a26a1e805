/* transport/job.c: jobs and their peers, and finding a process by its name. */
#include "transport/job.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "topology/node.h"

static dn_list other_jobs;
static pthread_mutex_t other_jobs_mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int other_job_count, remote_jobs;

dn_job *dn_job_new(uint64_t id, int size)
{
    dn_job *job = dn_allocate_zeroed(1, sizeof *job + (size_t)size * sizeof *job->peers);
    job->id = id;
    job->size = size;
    return job;
}

static bool is_own(const dn_job *job)
{
    return job == dn_this_job;
}

static bool is_remote(const dn_job *job)
{
    return job->places == 0;
}

static int place_in(const dn_job *job, int rank)
{
    return is_own(job) ? dn_own_job_place(rank) : is_remote(job) ? -1 : rank;
}

static dn_peer *new_peer(dn_job *job, int rank)
{
    static dn_control_block blank; /* for a remote peer, until it has a connection */
    int place = place_in(job, rank);
    dn_peer *peer = dn_new(dn_peer, 1);
    peer->name = dn_name_of(job->id, rank);
    peer->job = job;
    peer->older = job->newest;
    peer->is_local = place >= 0;
    atomic_init(&peer->control_block, peer->is_local ? &job->control_blocks[place] : &blank);
    return peer;
}

/* The peer is in the list before any thread can use it. */
dn_peer *dn_job_make_peer(dn_job *job, int rank)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    if (!job->peers[rank])
        job->peers[rank] = job->newest = new_peer(job, rank);
    pthread_mutex_unlock(&mutex);
    return job->peers[rank];
}

static void destroy(dn_job *job)
{
    for (dn_peer *peer = job->newest; peer; peer = peer->older) {
        dn_endpoint *endpoint = peer->endpoints[DN_MAIN_VCI];
        if (endpoint)
            endpoint->transport->close(endpoint);
        free(endpoint);
    }
    if (is_remote(job))
        remote_jobs--;
    else
        dn_shm_detach(job);
    for (dn_peer *peer = job->newest, *older; peer; peer = older) {
        older = peer->older;
        free(peer->net_address);
        free(peer);
    }
    dn_list_remove(&other_jobs, &job->link);
    other_job_count--;
    free(job);
}

/* With the mutex held. */
static dn_job *find_job(uint64_t id)
{
    if (id == dn_this_job->id)
        return dn_this_job;
    dn_list_each (link, &other_jobs) {
        dn_job *job = dn_container_of(link, dn_job, link);
        if (job->id == id)
            return job;
    }
    return NULL;
}

bool dn_process_is_alone(void)
{
    return dn_this_job->size == 1 && other_job_count == 0;
}

int dn_name_place(dn_name name)
{
    if (dn_name_is_in_this_job(name))
        return dn_own_job_place(dn_name_rank(name));
    pthread_mutex_lock(&other_jobs_mutex);
    int place = place_in(find_job(dn_name_job(name)), dn_name_rank(name));
    pthread_mutex_unlock(&other_jobs_mutex);
    return place;
}

uint64_t dn_name_node(dn_name name)
{
    if (dn_name_is_in_this_job(name))
        return dn_own_job_node(dn_name_rank(name));
    return dn_name_is_local(name) ? dn_node_identity() : dn_peer_find(name)->net_address->node;
}

static dn_peer *find_peer(dn_name name, int new_references)
{
    int rank = dn_name_rank(name);
    if (dn_name_is_in_this_job(name))
        return rank < dn_this_job->size ? dn_world_peer(rank) : NULL;
    pthread_mutex_lock(&other_jobs_mutex);
    dn_job *job = find_job(dn_name_job(name));
    dn_peer *peer = NULL;
    if (job && rank < job->size)
        peer = is_remote(job) ? job->peers[rank] : dn_job_peer(job, rank);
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
    if (--job->references == 0)
        destroy(job);
    pthread_mutex_unlock(&other_jobs_mutex);
}

static int add_local_job(uint64_t id, int size, int memory, dn_job **result)
{
    int copy = fcntl(memory, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return dn_error(MPI_ERR_OTHER, "cannot keep a descriptor for another job: %s", strerror(errno));
    dn_job *job = dn_job_new(id, size);
    job->places = size;
    int code = dn_shm_attach(job, copy);
    if (code != MPI_SUCCESS) {
        close(copy);
        free(job);
        return code;
    }
    dn_list_append(&other_jobs, &job->link);
    other_job_count++;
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
        *first = is_remote(job) ? job->newest : dn_job_peer(job, 0);
    }
    pthread_mutex_unlock(&other_jobs_mutex);
    return code;
}

static dn_job *add_remote_job(uint64_t id, int size)
{
    dn_job *job = dn_job_new(id, size);
    dn_list_append(&other_jobs, &job->link);
    other_job_count++;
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
        peer = dn_job_peer(job, rank);
        if (is_remote(job) && !peer->net_address)
            peer->net_address = dn_duplicate(net_address, sizeof *net_address);
        else if (is_remote(job) && !peer->net_address->node)
            peer->net_address->node = net_address->node; /* the first came from a port's name */
        job->references += !is_own(job);
    }
    pthread_mutex_unlock(&other_jobs_mutex);
    return peer;
}

bool dn_has_remote_peers(void)
{
    return dn_multi_node || remote_jobs > 0;
}

static void wake_job(dn_job *job, uint64_t places)
{
    for (; places; places &= places - 1)
        for (int place = __builtin_ctzll(places); place < job->places; place += 64)
            dn_doorbell_ring(&job->control_blocks[place].doorbell);
}

void dn_jobs_wake(uint64_t places)
{
    wake_job(dn_this_job, places);
    pthread_mutex_lock(&other_jobs_mutex);
    dn_list_each (link, &other_jobs)
        wake_job(dn_container_of(link, dn_job, link), places);
    pthread_mutex_unlock(&other_jobs_mutex);
}
