/* rma/mapping.c: rank 0 makes one memory file for the window, and every rank maps all of it. */
#include "rma/mapping.h"

#include "base/error.h"
#include "boot/handover.h"
#include "coll/coll.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static int create_file(size_t bytes, int *file)
{
    /* The kernel promises a memory file any size, and kills the process that finds the promise empty. */
    struct sysinfo machine;
    sysinfo(&machine);
    size_t most = (machine.totalram + machine.totalswap) * machine.mem_unit;
    if (bytes > most)
        return dn_error(MPI_ERR_NO_MEM, "the window needs %zu bytes, but this machine has %zu", bytes, most);

    *file = memfd_create("dunlin-window", MFD_CLOEXEC);
    if (*file < 0 || ftruncate(*file, (off_t)bytes) != 0)
        return dn_error(MPI_ERR_NO_MEM, "cannot make %zu bytes of shared memory: %s", bytes, strerror(errno));
    return MPI_SUCCESS;
}

/* Where rank 0 fails, the others succeed without a file. */
static int share_file(dn_comm *comm, size_t bytes, int *file)
{
    if (comm->size == 1)
        return create_file(bytes, file);

    dn_handover handover = {0};
    int error = MPI_SUCCESS;
    if (comm->rank == 0) {
        error = create_file(bytes, file);
        if (!error)
            error = dn_handover_open(&handover);
    }
    dn_buffer address = dn_bytes(&handover.address, sizeof handover.address);
    dn_try(dn_bcast(&address, 0, comm, DN_BLOCKING));
    if (!handover.address)
        return error;
    return comm->rank == 0 ? dn_handover_give(&handover, *file, comm->size - 1)
                           : dn_handover_take(handover.address, file);
}

/* The file goes into a larger reservation, since the alignment may be more than a page's. */
static int map_file(dn_window *window, int file, size_t bytes, size_t alignment, char **start)
{
    void *reserved = mmap(NULL, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved != MAP_FAILED) {
        window->mapping = reserved;
        window->mapping_size = bytes + alignment;
        *start = (char *)reserved + -(uintptr_t)reserved % alignment;
        if (mmap(*start, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED)
            return MPI_SUCCESS;
    }
    return dn_error(MPI_ERR_NO_MEM, "cannot map %zu bytes of shared memory: %s", bytes, strerror(errno));
}

static size_t room_for(const dn_target *target, size_t alignment, bool contiguous)
{
    return contiguous ? (size_t)target->size : dn_round_up((size_t)target->size, alignment);
}

int dn_window_map(dn_window *window, size_t alignment, bool contiguous)
{
    int ranks = window->comm->size;
    size_t guards = dn_round_up((size_t)ranks * sizeof(dn_guard), alignment), bytes = guards;
    for (int rank = 0; rank < ranks; rank++)
        if (__builtin_add_overflow(bytes, room_for(&window->targets[rank], alignment, contiguous), &bytes))
            return dn_error(MPI_ERR_NO_MEM, "the window needs more than %zu bytes", SIZE_MAX);

    int file = -1;
    char *start = NULL;
    int error = share_file(window->comm, bytes, &file);
    if (file < 0)
        return error;
    if (!error)
        error = map_file(window, file, bytes, alignment, &start);
    close(file);
    dn_try(error);

    char *next = start + guards;
    for (int rank = 0; rank < ranks; rank++) {
        dn_target *target = &window->targets[rank];
        target->guard = (dn_guard *)(void *)start + rank;
        target->base = contiguous || target->size > 0 ? next : NULL;
        next += room_for(target, alignment, contiguous);
    }
    return MPI_SUCCESS;
}
