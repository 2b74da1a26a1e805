#include "transport/shm/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/error.h"
#include "memory/numa.h"

/* A multiple of every page size in use. */
#define PART_ALIGNMENT (64 * DN_KiB)

enum {
    /* By the time that a line is written again, it has left its reader's own cache: a MiB passes in 43
     * microseconds, and in 62 through a short ring. Oversubscribed ranks share their caches anyway. */
    LONG_RING = DN_RING_SPAN,
    SHORT_RING = 4 * DN_LARGEST_PAYLOAD,
    /* Writing to 255 shared queues takes 530 KiB of page tables with long rings, and 150 with short ones. */
    MOST_PLACES_FOR_LONG_SHARED_RINGS = 64,
};

/* From the best to the smallest. Only a tight `ulimit -f` leads to the last three. */
static const dn_shm_layout layouts[] = {
    {DN_VCIS, 2, 14, LONG_RING, true},  /* 48 MiB a rank */
    {DN_VCIS, 2, 14, SHORT_RING, true}, /* 20 MiB */
    {1, 2, 14, LONG_RING, true},        /* 26 MiB */
    {1, 2, 14, SHORT_RING, true},       /* 13 MiB */
    {1, 2, 0, SHORT_RING, true},        /* 9 MiB */
    {1, 2, 0, SHORT_RING, false},       /* 960 KiB */
    {1, 0, 0, SHORT_RING, false},       /* 320 KiB */
};

/* ---- Where the parts lie in the file ---- */

uint32_t dn_shared_queue_ring_size(const dn_job *job)
{
    return job->places <= MOST_PLACES_FOR_LONG_SHARED_RINGS ? job->layout->ring_size : SHORT_RING;
}

static size_t room_for_queues(int count, uint32_t ring_size)
{
    return (size_t)count * dn_round_up(sizeof(dn_queue) + ring_size, PART_ALIGNMENT);
}

/* These three give offsets within an area. */
static size_t shared_queue_offset(const dn_job *job, int vci)
{
    return room_for_queues(vci, dn_shared_queue_ring_size(job));
}

static size_t fastbox_offset(const dn_job *job, int number)
{
    return shared_queue_offset(job, job->layout->vcis) + room_for_queues(number, job->layout->ring_size);
}

static size_t segment_offset(const dn_job *job)
{
    const dn_shm_layout *layout = job->layout;
    return fastbox_offset(job, layout->vcis * layout->vci_fastboxes + layout->common_fastboxes);
}

static size_t area_size(const dn_job *job)
{
    return segment_offset(job) + (job->layout->has_segment ? DN_SEGMENT_SIZE : 0);
}

static size_t control_blocks_size(const dn_job *job)
{
    return dn_round_up((size_t)job->places * sizeof(dn_control_block), PART_ALIGNMENT);
}

static size_t area_start(const dn_job *job, int place)
{
    return control_blocks_size(job) + (size_t)place * area_size(job);
}

static size_t file_size(const dn_job *job)
{
    return area_start(job, job->places);
}

/* ---- Mapping ---- */

/* NULL on failure. */
static void *try_to_map(const dn_job *job, size_t offset, size_t bytes)
{
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, job->memory, (off_t)offset);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, bytes, MADV_DONTDUMP); /* a core dump would fill in all the holes */
    return start;
}

static uint64_t inode_of(int descriptor)
{
    struct stat file;
    return fstat(descriptor, &file) == 0 ? file.st_ino : 0;
}

static void *map_part(const dn_job *job, int place, size_t offset, size_t bytes)
{
    /* The number may have gone to one of the program's files, which must not be written to. */
    if (inode_of(job->memory) != job->inode)
        dn_fatal("the program has closed descriptor %d, which held MPI's shared memory", job->memory);
    void *start = try_to_map(job, area_start(job, place) + offset, bytes);
    if (!start)
        dn_fatal("cannot map %zu KiB of shared memory: %s", bytes / DN_KiB, strerror(errno));
    return start;
}

dn_queue *dn_shared_queue_map(const dn_peer *reader, unsigned vci)
{
    const dn_job *job = reader->job;
    return map_part(job, dn_peer_place(reader), shared_queue_offset(job, (int)vci),
                    sizeof(dn_queue) + dn_shared_queue_ring_size(job));
}

dn_queue *dn_fastbox_map(int writers_place, int number)
{
    return map_part(dn_this_job, writers_place, fastbox_offset(dn_this_job, number),
                    sizeof(dn_queue) + dn_this_job->layout->ring_size);
}

void dn_queue_unmap(dn_queue *queue, uint32_t ring_size)
{
    munmap(queue, sizeof *queue + ring_size);
}

void dn_populate(void *start, size_t bytes)
{
    enum { POPULATE_WRITE = 23 }; /* which Linux before 5.14 refuses, and older headers lack */
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    if (!dn_oversubscribed)
        madvise((char *)start - into_page, into_page + bytes, POPULATE_WRITE);
}

void *dn_peer_map_segment(dn_peer *peer)
{
    void *segment = map_part(peer->job, dn_peer_place(peer), segment_offset(peer->job), DN_SEGMENT_SIZE);
    if (!atomic_compare_exchange_strong(&peer->segment, &(void *){NULL}, segment))
        munmap(segment, DN_SEGMENT_SIZE);
    return peer->segment;
}

void dn_shm_keep_area_near(void)
{
    const dn_job *job = dn_this_job;
    void *area = try_to_map(job, area_start(job, dn_peer_place(dn_this_peer)), area_size(job));
    if (area) {
        dn_numa_prefer_here(area, area_size(job));
        munmap(area, area_size(job));
    }
}

/* ---- Starting and ending ---- */

static int choose_layout(dn_job *job, bool wants_vcis)
{
    size_t largest_file = dn_largest_file();
    for (size_t i = 0; i < dn_length_of(layouts); i++) {
        job->layout = &layouts[i];
        if ((wants_vcis || job->layout->vcis == 1) &&
            (!dn_oversubscribed || job->layout->ring_size == SHORT_RING) && file_size(job) <= largest_file)
            return MPI_SUCCESS;
    }
    return dn_error(MPI_ERR_NO_MEM,
                    "%d ranks share a sparse file of at least %zu KiB, but `ulimit -f` allows %zu",
                    job->places, file_size(job) / DN_KiB, largest_file / DN_KiB);
}

static int shortage(const dn_job *job)
{
    return dn_error(MPI_ERR_NO_MEM, "cannot map the shared memory of %d ranks: %s", job->places,
                    strerror(errno));
}

static int map_control_blocks(dn_job *job, int descriptor)
{
    job->memory = descriptor;
    job->inode = inode_of(descriptor);
    job->control_blocks = try_to_map(job, 0, control_blocks_size(job));
    return job->control_blocks ? MPI_SUCCESS : shortage(job);
}

int dn_shm_create(dn_job *job, int descriptor, bool wants_vcis)
{
    dn_try(choose_layout(job, wants_vcis));
    if (descriptor < 0)
        descriptor = memfd_create("dunlin", MFD_CLOEXEC);
    /* Another rank may have chosen a larger layout. Unlike ftruncate, this never shortens the file. */
    if (descriptor < 0 || TEMP_FAILURE_RETRY(fallocate(descriptor, 0, (off_t)file_size(job) - 1, 1)) != 0)
        return shortage(job);
    dn_try(map_control_blocks(job, descriptor));
    unsigned char chosen = 0;
    if (!atomic_compare_exchange_strong(&job->control_blocks->layout, &chosen, job->layout - layouts + 1))
        job->layout = &layouts[chosen - 1];
    return MPI_SUCCESS;
}

int dn_shm_attach(dn_job *job, int descriptor)
{
    dn_try(map_control_blocks(job, descriptor));
    size_t index = job->control_blocks->layout - 1U;
    if (index >= dn_length_of(layouts)) {
        munmap(job->control_blocks, control_blocks_size(job));
        return dn_error(MPI_ERR_OTHER, "the other job's shared memory has an unknown layout");
    }
    job->layout = &layouts[index];
    return MPI_SUCCESS;
}

void dn_shm_detach(dn_job *job)
{
    for (const dn_peer *peer = job->newest; peer; peer = peer->older)
        if (peer->segment)
            munmap(peer->segment, DN_SEGMENT_SIZE);
    munmap(job->control_blocks, control_blocks_size(job));
    close(job->memory);
}
