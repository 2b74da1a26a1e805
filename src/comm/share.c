/* comm/share.c: rank 0 makes the memory, and hands the others its descriptor. */
#include "comm/share.h"

#include "base/error.h"
#include "boot/handover.h"
#include "coll/coll.h"
#include "comm/agree.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int shortage(size_t bytes)
{
    return dn_error(errno == ENOMEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER, "cannot share %zu bytes of memory: %s",
                    bytes, strerror(errno));
}

static int prepare(size_t bytes, int *descriptor, dn_handover *handover)
{
    *descriptor = memfd_create("dunlin", MFD_CLOEXEC);
    if (*descriptor < 0 || ftruncate(*descriptor, (off_t)bytes) != 0)
        return shortage(bytes);
    return dn_handover_open(handover);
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
    int code = dn_agree(comm, prepare(bytes, descriptor, &handover));
    dn_buffer address = dn_bytes(&handover.address, sizeof handover.address);
    if (!code)
        code = dn_bcast(&address, 0, comm, DN_BLOCKING);
    if (!code && comm->rank == 0)
        return dn_handover_give(&handover, *descriptor, comm->size - 1);
    drop(&handover.listener);
    drop(descriptor);
    return code ? code : dn_handover_take(handover.address, descriptor);
}

int dn_comm_share(dn_comm *comm, size_t bytes, void **memory)
{
    int descriptor = -1;
    int code = comm->size > 1 ? obtain(comm, bytes, &descriptor) : MPI_SUCCESS;
    int flags = comm->size > 1 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    void *mapped = code ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, descriptor, 0);
    if (!code && mapped == MAP_FAILED)
        code = shortage(bytes);
    drop(&descriptor);

    code = dn_agree(comm, code);
    if (!code)
        *memory = mapped;
    else if (mapped != MAP_FAILED)
        munmap(mapped, bytes);
    return code;
}
