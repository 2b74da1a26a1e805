#include "io/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>

dn_cache_kind dn_cache_kind_of(int descriptor)
{
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return DN_CACHE_COHERENT;
    switch ((uint32_t)system.f_type) {
    case 0x6969:     /* NFS */
    case 0xff534d42: /* CIFS */
    case 0xfe534d42: /* SMB 2 and 3 */
    case 0x01021997: /* 9P */
        return DN_CACHE_HEEDS_LOCKS;
    case 0x65735546: /* FUSE, which may be anything */
        return DN_CACHE_IGNORES_LOCKS;
    default:
        return DN_CACHE_COHERENT;
    }
}

int dn_cache_write_back(int descriptor)
{
    unsigned wholly = SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
    return sync_file_range(descriptor, 0, 0, wholly) == 0 ? 0 : errno;
}

int dn_cache_drop(int descriptor)
{
    int reason = dn_cache_write_back(descriptor);
    /* All pages, since the kernel keeps a large one that a range covers only in part. */
    if (!reason)
        reason = posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    struct statx facts;
    if (!reason && statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &facts) != 0)
        reason = errno;
    return reason;
}
