/* comm/share.c: rank 0 makes the memory, and hands the others its descriptor. */
#include "comm/share.h"

#include "base/descriptors.h"
#include "base/error.h"
#include "boot/handover.h"
#include "coll/coll.h"
#include "comm/agree.h"
#include "memory/huge_pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static rlim_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static int shortage(size_t bytes)
{
    bool is_limited = errno == ENOMEM && limit_of(RLIMIT_AS) != RLIM_INFINITY;
    return dn_error(MPI_ERR_NO_MEM, "cannot share %zu bytes of memory: %s", bytes,
                    is_limited ? "`ulimit -v` leaves too little address space" : strerror(errno));
}

static int create(size_t bytes, int *descriptor)
{
    /* The kernel promises a memory file any size, and kills the process that finds the promise empty. */
    struct sysinfo node;
    sysinfo(&node);
    size_t most = (node.totalram + node.totalswap) * node.mem_unit;
    if (bytes > most)
        return dn_error(MPI_ERR_NO_MEM, "cannot share %zu bytes of memory: this machine has %zu", bytes,
                        most);
    if (bytes > dn_largest_file())
        return dn_error(MPI_ERR_NO_MEM, "cannot share %zu bytes of memory: `ulimit -f` allows %zu", bytes,
                        dn_largest_file());

    if (bytes > limit_of(RLIMIT_FSIZE)) /* going past it would raise a signal */
        return dn_error(MPI_ERR_NO_MEM,
                        "cannot share %zu bytes of memory: `ulimit -f` forbids so large a file", bytes);

    dn_descriptors_reserve_standard();
    *descriptor = memfd_create("dunlin-shared", MFD_CLOEXEC);
    return *descriptor >= 0 && ftruncate(*descriptor, (off_t)bytes) == 0 ? MPI_SUCCESS : shortage(bytes);
}

static void drop(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static int obtain(dn_comm *comm, size_t bytes, int *descriptor)
{
    /* All ranks prepare to give, which shows that the takers have descriptors to spare: rank 0 would wait
     * for ever for one that had none. */
    dn_handover handover = {.listener = -1};
    int code = create(bytes, descriptor);
    code = dn_agree(comm, code ? code : dn_handover_open(&handover));
    dn_buffer address = dn_bytes(&handover.address, sizeof handover.address);
    if (!code)
        code = dn_bcast(&address, 0, comm, DN_BLOCKING);
    if (code || comm->rank != 0) {
        drop(&handover.listener);
        drop(descriptor);
    }
    dn_try(code);

    /* If the giver fails, so do the takers, and only it knows why. */
    if (comm->rank == 0)
        return dn_agree(comm, dn_handover_give(&handover, *descriptor, comm->size - 1));
    code = dn_handover_take(handover.address, descriptor);
    dn_try(dn_agree(comm, MPI_SUCCESS));
    return code;
}

int dn_comm_share_file(dn_comm *comm, size_t bytes, int *descriptor)
{
    *descriptor = -1;
    return comm->size > 1 ? obtain(comm, bytes, descriptor) : create(bytes, descriptor);
}

int dn_shared_map(int descriptor, size_t offset, size_t bytes, size_t alignment, dn_shared *memory)
{
    size_t before = offset % (size_t)getpagesize(), mapped = before + bytes;
    /* A huge page of the file needs an address that is aligned as its offset is. */
    alignment = dn_max(alignment, dn_huge_pages_alignment(bytes));
    char *reservation = mmap(NULL, mapped + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reservation == MAP_FAILED)
        return shortage(bytes);
    char *page = reservation + (offset - before - (uintptr_t)reservation) % alignment;
    *memory = (dn_shared){page + before, reservation, mapped + alignment};
    if (mmap(page, mapped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor,
             (off_t)(offset - before)) != MAP_FAILED)
        return MPI_SUCCESS;
    int code = shortage(bytes);
    dn_shared_unmap(memory);
    return code;
}

int dn_comm_share(dn_comm *comm, size_t bytes, size_t alignment, dn_shared *memory)
{
    *memory = (dn_shared){0};
    int descriptor, code = dn_comm_share_file(comm, bytes, &descriptor);
    if (!code)
        code = dn_shared_map(descriptor, 0, bytes, alignment, memory);
    drop(&descriptor);

    code = dn_agree(comm, code);
    if (code)
        dn_shared_unmap(memory);
    return code;
}

void dn_shared_unmap(dn_shared *memory)
{
    if (memory->reservation)
        munmap(memory->reservation, memory->reserved);
    *memory = (dn_shared){0};
}
