/* io/system.c: whole reads and writes, and error classes. */
#include "io/system.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

dn_transferred dn_system_transfer(int descriptor, dn_direction direction, void *memory, dn_count bytes,
                                  dn_count position)
{
    dn_count done = 0;
    while (done < bytes) {
        char *rest = (char *)memory + done;
        size_t wanted = (size_t)(bytes - done);
        ssize_t moved = direction == DN_WRITE ? pwrite(descriptor, rest, wanted, position + done)
                                              : pread(descriptor, rest, wanted, position + done);
        if (moved > 0)
            done += moved;
        else if (moved == 0)
            return (dn_transferred){done, direction == DN_WRITE ? ENOSPC : 0};
        else if (errno != EINTR)
            return (dn_transferred){done, errno};
    }
    return (dn_transferred){done, 0};
}

static int class_of(int reason)
{
    switch (reason) {
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
        return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case ENOSPC:
        return MPI_ERR_NO_SPACE;
    case EDQUOT:
        return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY:
        return MPI_ERR_FILE_IN_USE;
    case ENAMETOOLONG:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
        return MPI_ERR_BAD_FILE;
    case ENOMEM:
        return MPI_ERR_NO_MEM;
    default:
        return MPI_ERR_IO;
    }
}

int dn_system_outcome(int reason, const char *action, const char *path)
{
    if (reason == 0)
        return MPI_SUCCESS;
    /* A long path is cut, so that the reason still fits an error string. */
    return dn_error(class_of(reason), "cannot %s \"%.350s\": %s", action, path, strerror(reason));
}
