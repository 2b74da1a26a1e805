/* io/open.c: opening and deleting files. */
#include "base/descriptors.h"
#include "base/error.h"
#include "base/memory.h"
#include "coll/coll.h"
#include "coll/state.h"
#include "comm/agree.h"
#include "comm/create.h"
#include "comm/mapping_cache.h"
#include "io/exclusion.h"
#include "io/mapped.h"
#include "io/pointer.h"
#include "object/errhandler.h"
#include "op/op.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* ROMIO, which both MPICH and Open MPI have, takes these before a colon as the driver to use. Any other colon
 * is part of the path. */
static const char *path_in(const char *name)
{
    static const char *const drivers[] = {"bg",      "bgl", "bglockless", "daos", "gpfs",  "hfs",   "ime",
                                          "lustre",  "nfs", "panfs",      "pfs",  "piofs", "pvfs",  "pvfs2",
                                          "quobyte", "sfs", "testfs",     "ufs",  "xfs",   "zoidfs"};
    size_t length = strcspn(name, ":");
    for (size_t i = 0; name[length] && i < dn_length_of(drivers); i++)
        if (strlen(drivers[i]) == length && strncasecmp(name, drivers[i], length) == 0)
            return name + length + 1;
    return name;
}

static int check_mode(int mode)
{
    int access = mode & ~(MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN |
                          MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND);
    if (access != MPI_MODE_RDONLY && access != MPI_MODE_WRONLY && access != MPI_MODE_RDWR)
        return dn_error(
            MPI_ERR_AMODE,
            "the mode, %d, needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR, "
            "and only the flags of files",
            mode);
    if (access == MPI_MODE_RDONLY && mode & (MPI_MODE_CREATE | MPI_MODE_EXCL))
        return dn_error(MPI_ERR_AMODE, "MPI_MODE_RDONLY does not go with MPI_MODE_CREATE or MPI_MODE_EXCL");
    if (access == MPI_MODE_RDWR && mode & MPI_MODE_SEQUENTIAL)
        return dn_error(MPI_ERR_AMODE, "MPI_MODE_RDWR does not go with MPI_MODE_SEQUENTIAL");
    return MPI_SUCCESS;
}

static int permissions_of(const dn_info *info, mode_t *permissions)
{
    const char *hint = dn_info_find(info, "file_perm");
    char *rest;
    unsigned long bits = strtoul(hint ? hint : "666", &rest, 8);
    if (*rest || rest == hint || bits > 07777)
        return dn_error(MPI_ERR_INFO_VALUE, "the hint file_perm is \"%s\", not octal permissions", hint);
    *permissions = (mode_t)bits;
    return MPI_SUCCESS;
}

static int try_to_open(dn_file *file, int flags, mode_t permissions)
{
    file->descriptor = (int)TEMP_FAILURE_RETRY(open(file->path, flags | O_CLOEXEC | O_NOCTTY, permissions));
    return file->descriptor < 0 ? errno : 0;
}

/* Gives an errno value, or 0. Only a descriptor that can read too can be mapped. */
static int open_descriptor(dn_file *file, int flags, mode_t permissions)
{
    if (file->mode & MPI_MODE_RDONLY)
        return try_to_open(file, flags | O_RDONLY, permissions);
    file->may_be_mapped = dn_path_may_be_mapped(file->path);
    if (file->mode & MPI_MODE_RDWR || file->may_be_mapped) {
        int reason = try_to_open(file, flags | O_RDWR, permissions);
        if (file->mode & MPI_MODE_RDWR || reason != EACCES)
            return reason;
    }
    file->may_be_mapped = false;
    return try_to_open(file, flags | O_WRONLY, permissions);
}

/* Follows open_descriptor, which gave `reason`. */
static int examine(dn_file *file, int reason, struct stat *facts)
{
    if (!reason) {
        file->cache = dn_cache_kind_of(file->descriptor);
        reason = dn_file_refresh(file);
    }
    if (!reason)
        reason = fstat(file->descriptor, facts) != 0 ? errno : S_ISDIR(facts->st_mode) ? EISDIR : 0;
    if (!reason && file->mode & MPI_MODE_APPEND)
        file->pointer = facts->st_size;
    return dn_system_outcome(reason, "open", file->path);
}

/* The program may change its directory before it closes the file. */
static int doom(dn_file *file)
{
    bool relative = file->path[0] != '/';
    char *directory = relative ? getcwd(NULL, 0) : NULL, *path;
    bool done = (directory || !relative) &&
                asprintf(&path, "%s/%s", relative ? directory : "", file->path + !relative) >= 0;
    int reason = done ? 0 : errno;
    free(directory);
    file->doomed_path = done ? path : NULL;
    return dn_system_outcome(reason, "find the directory of", file->path);
}

/* The commons of a closed file serve again if its ring was never used, and so is still zeroed. */
static dn_mapping_shape shape_of_commons(const dn_file *file)
{
    return (dn_mapping_shape){.bytes = offsetof(dn_file_commons, ring),
                              .alignment = _Alignof(dn_file_commons),
                              .ranks = file->comm->size,
                              .untouched = sizeof(dn_ring)};
}

static int share_commons(dn_file *file)
{
    dn_try(dn_mapping_cache_take(file->comm, shape_of_commons(file), &file->memory));
    if (!file->memory.start && dn_comm_share(file->comm, sizeof *file->commons, _Alignof(dn_file_commons),
                                             &file->memory) != MPI_SUCCESS)
        return dn_error(MPI_ERR_IO, "cannot open \"%.300s\": %s", file->path, dn_error_detail());
    file->commons = file->memory.start;
    if (file->comm->rank == 0) {
        file->commons->name = dn_context_fresh();
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
        pthread_mutex_init(&file->commons->atomic_mutex, &attributes);
        pthread_mutexattr_destroy(&attributes);
    }
    return MPI_SUCCESS;
}

/* Rank 0 alone creates the file. The others have yet to open it, so its owner may read and write it for now:
 * `*lent` gets those of the two permissions that the user did not ask for. */
static int create(dn_file *file, mode_t permissions, mode_t *lent)
{
    mode_t lacking = (S_IRUSR | S_IWUSR) & ~permissions;
    bool must_be_new = file->mode & MPI_MODE_EXCL;
    int reason =
        open_descriptor(file, must_be_new || lacking ? O_CREAT | O_EXCL : O_CREAT, permissions | lacking);
    *lent = reason ? 0 : lacking;
    return reason == EEXIST && !must_be_new ? open_descriptor(file, O_CREAT, permissions) : reason;
}

static int open_first(dn_file *file, const dn_info *info, struct stat *facts, mode_t *lent)
{
    mode_t permissions;
    dn_try(permissions_of(info, &permissions));
    if (file->mode & MPI_MODE_DELETE_ON_CLOSE)
        dn_try(doom(file));
    int reason = file->mode & MPI_MODE_CREATE ? create(file, permissions, lent) : open_descriptor(file, 0, 0);
    dn_try(examine(file, reason, facts));
    file->shared_pointer = file->pointer;
    if (file->commons)
        file->commons->pointer = file->pointer;
    return MPI_SUCCESS;
}

static int open_everywhere(dn_file *file, const dn_info *info, struct stat *facts)
{
    dn_comm *comm = file->comm;
    mode_t lent = 0;
    dn_try(dn_agree(comm, comm->rank == 0 ? open_first(file, info, facts, &lent) : MPI_SUCCESS));
    int code =
        dn_agree(comm, comm->rank > 0 ? examine(file, open_descriptor(file, 0, 0), facts) : MPI_SUCCESS);
    if (lent && fchmod(file->descriptor, facts->st_mode & ~lent) != 0)
        dn_warn("cannot obey the hint file_perm for \"%s\": %s", file->path, strerror(errno));
    return code;
}

/* The node that serves the file sees a local one, but the others' caches concern it too. Ranks of one
 * node may have different mounts, as in containers. */
static int compare_mounts(dn_file *file, dev_t device)
{
    enum { ANY_CACHE, HIGHEST_DEVICE, LOWEST_DEVICE_INVERTED, FACTS };
    uint64_t most[FACTS] = {file->cache != DN_CACHE_COHERENT, device, ~device};
    dn_buffer all = {most, FACTS, dn_type_predefined(MPI_UINT64_T)};
    dn_try(dn_allreduce(MPI_IN_PLACE, &all, &dn_predefined_ops[DN_OP_MAX], file->comm, DN_BLOCKING));
    bool devices_differ = most[HIGHEST_DEVICE] != ~most[LOWEST_DEVICE_INVERTED];
    file->is_cached_apart = most[ANY_CACHE] && (dn_multi_node || !file->commons || devices_differ);
    file->may_be_mapped &= !most[ANY_CACHE];
    /* A page that is still being read ahead cannot be dropped. */
    if (file->is_cached_apart && file->cache == DN_CACHE_IGNORES_LOCKS && !(file->mode & MPI_MODE_RDONLY))
        posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_RANDOM);
    return MPI_SUCCESS;
}

static int open_together(dn_file *file, const dn_info *info)
{
    dn_comm *comm = file->comm;
    int code = check_mode(file->mode);
    dn_try(dn_agree_on(comm, code ? code : dn_file_set_info(file, info), file->mode, "access mode"));
    if (!dn_comm_placement(comm))
        dn_try(share_commons(file));
    struct stat facts = {0};
    dn_try(open_everywhere(file, info, &facts));
    dn_try(compare_mounts(file, facts.st_dev));
    return file->commons ? MPI_SUCCESS : dn_shared_pointer_register(file);
}

static void destroy(dn_scope *scope)
{
    dn_file *file = (dn_file *)scope;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->commons)
        dn_mapping_cache_keep(shape_of_commons(file), file->frames_used == 0 ? file->commons->name : 0,
                              file->memory);
    dn_view_discard(&file->view);
    dn_comm_release(file->comm);
    free(file->doomed_path);
    free(file->name);
    free(file);
}

int dn_file_open(dn_comm *comm, const char *name, int mode, const dn_info *info, dn_file **result)
{
    dn_file *file = dn_allocate(sizeof *file);
    *file = (dn_file){.comm = dn_comm_private(comm),
                      .name = dn_duplicate_text(name),
                      .descriptor = -1,
                      .mode = mode,
                      .view = dn_view_of_bytes(),
                      .gathers = true,
                      .syncs_on_close = true,
                      .range_mutex = PTHREAD_MUTEX_INITIALIZER,
                      .lock_window_mutex = PTHREAD_MUTEX_INITIALIZER};
    file->path = path_in(file->name);
    dn_scope_inherit(&file->scope, DN_KIND_FILE, &dn_file_defaults, destroy);
    int code = open_together(file, info);
    if (code) {
        dn_scope_release(&file->scope);
        return code;
    }
    dn_open_files_add(file);
    *result = file;
    return MPI_SUCCESS;
}

int dn_file_delete(const char *name)
{
    const char *path = path_in(name);
    return dn_system_outcome(unlink(path) == 0 ? 0 : errno, "delete", path);
}
