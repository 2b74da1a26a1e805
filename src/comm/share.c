/* comm/share.c: rank 0 makes the memory. The others open it through /proc, or else are handed its descriptor.
 */
#include "comm/share.h"

#include "base/descriptors.h"
#include "base/error.h"
#include "boot/handover.h"
#include "coll/coll.h"
#include "comm/agree.h"
#include "memory/huge_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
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

static int check_limits(size_t bytes)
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
    return MPI_SUCCESS;
}

static int create(size_t bytes, int *descriptor)
{
    dn_try(check_limits(bytes));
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

/* A file that a process has open. */
typedef struct {
    int pid, descriptor;
    uint64_t device, inode;
} open_file;

/* In another PID namespace the path would lead to a stranger's file, which must not even be opened. */
static int open_same(open_file theirs, int *descriptor)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", theirs.pid, theirs.descriptor);
    struct stat found;
    dn_descriptors_reserve_standard();
    if (stat(path, &found) == 0 && found.st_dev == theirs.device && found.st_ino == theirs.inode)
        *descriptor = open(path, O_RDWR | O_CLOEXEC);
    return *descriptor >= 0 ? MPI_SUCCESS : dn_error(MPI_ERR_OTHER, "cannot open %s", path);
}

/* All ranks open it at once, and none sleeps. */
int dn_comm_share_file_by_path(dn_comm *comm, size_t bytes, int *descriptor)
{
    *descriptor = -1;
    int code = comm->rank == 0 ? create(bytes, descriptor) : check_limits(bytes);
    open_file file = {0};
    struct stat made;
    if (*descriptor >= 0 && fstat(*descriptor, &made) == 0)
        file = (open_file){getpid(), *descriptor, made.st_dev, made.st_ino};
    dn_buffer message = dn_bytes(&file, sizeof file);
    dn_try(dn_bcast(&message, 0, comm, DN_BLOCKING));
    return dn_agree(comm, code || comm->rank == 0 ? code : open_same(file, descriptor));
}

static int obtain_by_socket(dn_comm *comm, size_t bytes, int *descriptor)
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
    if (comm->size == 1)
        return create(bytes, descriptor);
    if (dn_comm_share_file_by_path(comm, bytes, descriptor) == MPI_SUCCESS)
        return MPI_SUCCESS;
    drop(descriptor);
    return obtain_by_socket(comm, bytes, descriptor);
}

/* Sets addresses aside, and gives the first that is aligned as `offset` is. */
static char *reserve(size_t offset, size_t bytes, size_t alignment, dn_shared *memory)
{
    char *reservation = mmap(NULL, bytes + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reservation == MAP_FAILED)
        return NULL;
    *memory = (dn_shared){.reservation = reservation, .reserved = bytes + alignment};
    return reservation + (offset - (uintptr_t)reservation) % alignment;
}

int dn_shared_map(int descriptor, size_t offset, size_t bytes, size_t alignment, dn_shared *memory)
{
    size_t before = offset % (size_t)getpagesize(), mapped = before + bytes;
    /* A huge page of the file needs an address that is aligned as its offset is. */
    alignment = dn_max(alignment, dn_huge_pages_alignment(bytes));
    *memory = (dn_shared){0};
    char *place = NULL;
    if (alignment > (size_t)getpagesize() && !(place = reserve(offset - before, mapped, alignment, memory)))
        return shortage(bytes);
    char *page = mmap(place, mapped, PROT_READ | PROT_WRITE, MAP_SHARED | (place ? MAP_FIXED : 0), descriptor,
                      (off_t)(offset - before));
    if (page == MAP_FAILED) {
        int code = shortage(bytes);
        dn_shared_unmap(memory);
        return code;
    }
    if (!place)
        *memory = (dn_shared){.reservation = page, .reserved = mapped};
    memory->start = page + before;
    return MPI_SUCCESS;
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
