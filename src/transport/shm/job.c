/* transport/shm/job.c: mapping the memory of jobs, and finding their processes. */
#include "transport/shm/job.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "boot/boot.h"

dn_peer *dn_this_peer;

/* Until the transport starts, a thread that waits for another sleeps on this. */
static dn_bell early_bell;
dn_bell *dn_this_bell = &early_bell;

static dn_job *own_job;
static dn_list other_jobs;
static pthread_mutex_t other_jobs_mutex = PTHREAD_MUTEX_INITIALIZER;

static size_t nameplates_size(int ranks)
{
    return dn_round_up((size_t)ranks * sizeof(dn_nameplate), DN_AREA_ALIGNMENT);
}

static size_t memory_size(int ranks)
{
    return nameplates_size(ranks) + (size_t)ranks * sizeof(dn_area);
}

static int map_job(uint64_t id, int size, int memory, dn_job **result)
{
    size_t bytes = memory_size(size);
    struct rlimit limit; /* checked first, because going past it raises a signal */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
        return dn_error(MPI_ERR_NO_MEM, "%d ranks share a sparse file of %zu MiB, which `ulimit -f` forbids",
                        size, bytes / DN_MiB);
    char *start = MAP_FAILED;
    if (ftruncate(memory, (off_t)bytes) == 0)
        start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, memory, 0);
    if (start == MAP_FAILED)
        return dn_error(MPI_ERR_NO_MEM, "cannot map %zu MiB of shared memory for %d ranks: %s",
                        bytes / DN_MiB, size, strerror(errno));
    madvise(start, bytes, MADV_DONTDUMP); /* a core dump would fill in all the holes */

    dn_job *job = dn_allocate_zeroed(1, sizeof *job + (size_t)size * sizeof(dn_peer));
    job->id = id;
    job->size = size;
    job->memory = memory;
    job->nameplates = (void *)start;
    job->areas = (void *)(start + nameplates_size(size));
    for (int rank = 0; rank < size; rank++) {
        dn_peer *peer = &job->peers[rank];
        peer->name = dn_name_of(id, rank);
        peer->job = job;
        peer->nameplate = &job->nameplates[rank];
        peer->queue = &job->areas[rank].inbox;
    }
    *result = job;
    return MPI_SUCCESS;
}

int dn_transport_start(void)
{
    if (own_job)
        return MPI_SUCCESS;
    dn_try(map_job(dn_boot.job, dn_boot.size, dn_boot.memory, &own_job));
    dn_this_peer = dn_world_peer(dn_boot.rank);
    dn_this_bell = &dn_this_peer->nameplate->bell;
    dn_crowded = dn_boot.size > dn_boot.cores;
    dn_queues_start();
    dn_direct_start();
    return MPI_SUCCESS;
}

/* A forked child runs this too, and must not speak for its parent. */
static __attribute__((destructor)) void note_exit(void)
{
    if (dn_this_peer && dn_this_peer->nameplate->pid == getpid())
        dn_this_peer->nameplate->has_exited = true;
}

dn_peer *dn_world_peer(int rank)
{
    return &own_job->peers[rank];
}

static dn_job *find_other_job(uint64_t id)
{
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
    if (dn_name_job(name) == own_job->id)
        return rank < own_job->size ? &own_job->peers[rank] : NULL;
    pthread_mutex_lock(&other_jobs_mutex);
    dn_job *job = find_other_job(dn_name_job(name));
    dn_peer *peer = job && rank < job->size ? &job->peers[rank] : NULL;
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
    if (peer->job != own_job)
        dn_peer_acquire(peer->name);
}

void dn_peer_release(dn_peer *peer)
{
    dn_job *job = peer->job;
    if (job == own_job)
        return;
    pthread_mutex_lock(&other_jobs_mutex);
    if (--job->references == 0) {
        dn_list_remove(&other_jobs, &job->link);
        munmap(job->nameplates, memory_size(job->size));
        close(job->memory);
        free(job);
    }
    pthread_mutex_unlock(&other_jobs_mutex);
}

static int add_other_job(uint64_t id, int size, int memory, dn_job **job)
{
    int copy = fcntl(memory, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return dn_error(MPI_ERR_OTHER, "cannot keep a descriptor for another job: %s", strerror(errno));
    int code = map_job(id, size, copy, job);
    if (code == MPI_SUCCESS)
        dn_list_append(&other_jobs, &(*job)->link);
    else
        close(copy);
    return code;
}

int dn_job_attach(uint64_t id, int size, int memory, dn_peer **first)
{
    pthread_mutex_lock(&other_jobs_mutex);
    dn_job *job = id == own_job->id ? own_job : find_other_job(id);
    int code = job ? MPI_SUCCESS : add_other_job(id, size, memory, &job);
    if (code == MPI_SUCCESS) {
        job->references += job != own_job;
        *first = job->peers;
    }
    pthread_mutex_unlock(&other_jobs_mutex);
    return code;
}

int dn_peer_job_size(const dn_peer *peer)
{
    return peer->job->size;
}

int dn_peer_job_memory(const dn_peer *peer)
{
    return peer->job->memory;
}

void *dn_peer_board(const dn_peer *peer)
{
    return dn_peer_area(peer)->board;
}

static void wake_job(dn_job *job, uint64_t ranks)
{
    for (; ranks; ranks &= ranks - 1)
        for (int rank = __builtin_ctzll(ranks); rank < job->size; rank += 64)
            dn_peer_wake(&job->peers[rank]);
}

void dn_jobs_wake(uint64_t ranks)
{
    wake_job(own_job, ranks);
    pthread_mutex_lock(&other_jobs_mutex);
    dn_list_each (link, &other_jobs)
        wake_job(dn_container_of(link, dn_job, link), ranks);
    pthread_mutex_unlock(&other_jobs_mutex);
}
