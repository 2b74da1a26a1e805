#include "io/exclusion.h"

#include "base/error.h"
#include "comm/agree.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A lock of the open file, and not of the process: closing another descriptor does not drop it. */
static int set_lock(const dn_file *file, short type, dn_count start, dn_count length)
{
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    return TEMP_FAILURE_RETRY(fcntl(file->descriptor, F_OFD_SETLKW, &range)) == 0 ? 0 : errno;
}

/* A process's threads share its locks, so they take turns. A cache is written back in whole pages. */
static void lock_range(dn_exclusion *exclusion, dn_count low, dn_count high)
{
    dn_file *file = exclusion->file;
    dn_count page = file->is_cached_apart ? getpagesize() : 1;
    low -= low % page;
    high = high > INT64_MAX - page ? INT64_MAX : dn_round_up(high, page);
    pthread_mutex_lock(&file->range_mutex);
    exclusion->holds_range = true;
    exclusion->reason = set_lock(file, exclusion->direction == DN_WRITE ? F_WRLCK : F_RDLCK, low, high - low);
    if (!exclusion->reason && file->cache == DN_CACHE_IGNORES_LOCKS)
        exclusion->reason = dn_cache_drop(file->descriptor);
}

dn_exclusion dn_exclusion_begin(dn_file *file, dn_direction direction, dn_count low, dn_count high)
{
    dn_exclusion exclusion = {file, direction, .holds_commons = false};
    if (file->mode & MPI_MODE_RDONLY)
        return exclusion;
    exclusion.holds_commons = file->atomic && file->commons;
    if (exclusion.holds_commons)
        pthread_mutex_lock(&file->commons->atomic_mutex);
    if (file->is_cached_apart || (file->atomic && !file->commons && !file->lock_window))
        lock_range(&exclusion, low, high);
    return exclusion;
}

int dn_exclusion_end(dn_exclusion exclusion)
{
    dn_file *file = exclusion.file;
    int reason = 0;
    if (exclusion.holds_range) {
        if (exclusion.direction == DN_WRITE && file->cache == DN_CACHE_IGNORES_LOCKS)
            reason = dn_cache_write_back(file->descriptor);
        set_lock(file, F_UNLCK, 0, 0);
        pthread_mutex_unlock(&file->range_mutex);
    }
    if (exclusion.holds_commons)
        pthread_mutex_unlock(&file->commons->atomic_mutex);
    return reason;
}

int dn_file_refresh(dn_file *file)
{
    if (file->cache == DN_CACHE_IGNORES_LOCKS)
        return dn_cache_drop(file->descriptor);
    if (!file->is_cached_apart)
        return 0;
    dn_exclusion exclusion = {file, file->mode & MPI_MODE_WRONLY ? DN_WRITE : DN_READ, .reason = 0};
    lock_range(&exclusion, 0, INT64_MAX);
    dn_exclusion_end(exclusion);
    return exclusion.reason;
}

/* It locks a byte beyond any view. If that lock cannot be taken or tested, locks count as not shared. */
int dn_file_shares_locks(dn_file *file, bool *shares)
{
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INT64_MAX - 1, .l_len = 1};
    bool is_holder = file->comm->rank == 0;
    bool holds = is_holder && fcntl(file->descriptor, F_OFD_SETLK, &byte) == 0;
    dn_try(dn_agree(file->comm, MPI_SUCCESS));
    bool doubts =
        is_holder ? !holds : fcntl(file->descriptor, F_OFD_GETLK, &byte) != 0 || byte.l_type == F_UNLCK;
    int code = dn_file_any_rank(file, &doubts);
    if (holds)
        set_lock(file, F_UNLCK, byte.l_start, byte.l_len);
    *shares = !doubts;
    return code;
}
