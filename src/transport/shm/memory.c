/* transport/shm/memory.c: mapping the memory that a job's local ranks share. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "transport/job.h"

bool dn_has_segments = true;

static size_t control_blocks_size(int places)
{
    return dn_round_up((size_t)places * sizeof(dn_control_block), DN_AREA_ALIGNMENT);
}

static size_t memory_size(int places)
{
    return control_blocks_size(places) + (size_t)places * sizeof(dn_area);
}

int dn_job_map(dn_job *job, int places, int memory)
{
    size_t bytes = memory_size(places);
    struct rlimit limit; /* checked first, because going past it raises a signal */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
        return dn_error(MPI_ERR_NO_MEM, "%d ranks share a sparse file of %zu MiB, which `ulimit -f` forbids",
                        places, bytes / DN_MiB);
    int flags = MAP_SHARED | MAP_NORESERVE | (memory < 0 ? MAP_ANONYMOUS : 0);
    char *start = MAP_FAILED;
    if (memory < 0 || ftruncate(memory, (off_t)bytes) == 0)
        start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, memory, 0);
    if (start == MAP_FAILED)
        return dn_error(MPI_ERR_NO_MEM, "cannot map %zu MiB of shared memory for %d ranks: %s",
                        bytes / DN_MiB, places, strerror(errno));
    madvise(start, bytes, MADV_DONTDUMP); /* a core dump would fill in all the holes */

    job->places = places;
    job->memory = memory;
    job->control_blocks = (void *)start;
    job->areas = (void *)(start + control_blocks_size(places));
    return MPI_SUCCESS;
}

void dn_job_unmap(dn_job *job)
{
    munmap(job->control_blocks, memory_size(job->places));
    close(job->memory);
}

void *dn_peer_segment(dn_peer *peer)
{
    return dn_peer_area(peer)->segment;
}

int dn_peer_job_memory(const dn_peer *peer)
{
    return peer->job->memory;
}
