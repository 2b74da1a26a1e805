#include "io/exclusion.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/vfs.h>
#include <unistd.h>

bool dn_is_cached_apart(int descriptor)
{
    static const uint32_t kinds[] = {
        0x6969,     /* NFS */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB 2 and 3 */
        0x01021997, /* 9P */
        0x65735546, /* FUSE, which may be anything */
    };
    struct statfs system;
    if (fstatfs(descriptor, &system) != 0)
        return false;
    for (size_t i = 0; i < dn_length_of(kinds); i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

/* A lock of the open file, and not of the process: closing another descriptor does not drop it. */
static int set_lock(const dn_file *file, short type, dn_count start, dn_count length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return TEMP_FAILURE_RETRY(fcntl(file->descriptor, F_OFD_SETLKW, &range)) == 0 ? 0 : errno;
}

/* A process's threads share its locks, so they take turns. A cache is written back in whole pages. */
static dn_exclusion lock_range(dn_file *file, dn_direction direction, dn_count low, dn_count high)
{
    dn_count page = file->is_cached_apart ? getpagesize() : 1;
    low -= low % page;
    high = high > INT64_MAX - page ? INT64_MAX : dn_round_up(high, page);
    pthread_mutex_lock(&file->range_mutex);
    int reason = set_lock(file, direction == DN_WRITE ? F_WRLCK : F_RDLCK, low, high - low);
    return (dn_exclusion){file, &file->range_mutex, reason == 0, reason};
}

dn_exclusion dn_exclusion_begin(dn_file *file, dn_direction direction, dn_count low, dn_count high)
{
    if (file->mode & MPI_MODE_RDONLY)
        return (dn_exclusion){0};
    if (file->is_cached_apart || (file->atomic && !file->commons))
        return lock_range(file, direction, low, high);
    if (!file->atomic)
        return (dn_exclusion){0};
    pthread_mutex_lock(&file->commons->atomic_mutex);
    return (dn_exclusion){.mutex = &file->commons->atomic_mutex};
}

void dn_exclusion_end(dn_exclusion exclusion)
{
    if (exclusion.holds_range)
        set_lock(exclusion.file, F_UNLCK, 0, 0);
    if (exclusion.mutex)
        pthread_mutex_unlock(exclusion.mutex);
}

int dn_file_refresh(dn_file *file)
{
    if (!file->is_cached_apart)
        return 0;
    dn_exclusion exclusion = lock_range(file, DN_READ, 0, INT64_MAX);
    dn_exclusion_end(exclusion);
    return exclusion.reason;
}
