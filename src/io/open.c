/* io/open.c: opening, closing and deleting files. */
#include "base/descriptors.h"
#include "base/error.h"
#include "base/memory.h"
#include "coll/coll.h"
#include "coll/state.h"
#include "comm/agree.h"
#include "comm/create.h"
#include "io/exclusion.h"
#include "io/pointer.h"
#include "object/errhandler.h"
#include "op/op.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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

static int open_descriptor(dn_file *file, int flags, mode_t permissions)
{
    flags |= file->mode & MPI_MODE_RDONLY ? O_RDONLY : file->mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
    dn_descriptors_reserve_standard();
    file->descriptor = (int)TEMP_FAILURE_RETRY(open(file->path, flags | O_CLOEXEC | O_NOCTTY, permissions));
    struct stat facts;
    if (file->descriptor < 0 || fstat(file->descriptor, &facts) != 0)
        return dn_system_outcome(errno, "open", file->path);
    file->is_cached_apart = (dn_spread || !file->commons) && dn_is_cached_apart(file->descriptor);
    if (file->mode & MPI_MODE_APPEND)
        file->pointer = facts.st_size;
    return dn_system_outcome(S_ISDIR(facts.st_mode) ? EISDIR : 0, "open", file->path);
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

static int share_commons(dn_file *file)
{
    if (dn_comm_share(file->comm, sizeof *file->commons, _Alignof(dn_file_commons), &file->memory) !=
        MPI_SUCCESS)
        return dn_error(MPI_ERR_IO, "cannot open \"%.300s\": %s", file->path, dn_error_detail());
    file->commons = file->memory.start;
    if (file->comm->rank == 0) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
        pthread_mutex_init(&file->commons->atomic_mutex, &attributes);
        pthread_mutexattr_destroy(&attributes);
    }
    return MPI_SUCCESS;
}

/* Rank 0 alone creates the file. */
static int open_first(dn_file *file, const dn_info *info)
{
    mode_t permissions;
    dn_try(permissions_of(info, &permissions));
    if (file->mode & MPI_MODE_DELETE_ON_CLOSE)
        dn_try(doom(file));
    int creation = file->mode & MPI_MODE_EXCL ? O_CREAT | O_EXCL : O_CREAT;
    dn_try(open_descriptor(file, file->mode & MPI_MODE_CREATE ? creation : 0, permissions));
    file->shared_pointer = file->pointer;
    if (file->commons)
        file->commons->pointer = file->pointer;
    return MPI_SUCCESS;
}

static int open_together(dn_file *file, const dn_info *info)
{
    dn_comm *comm = file->comm;
    dn_try(dn_agree_on(comm, check_mode(file->mode), file->mode, "access mode"));
    if (!dn_comm_placement(comm))
        dn_try(share_commons(file));
    dn_try(dn_agree(comm, comm->rank == 0 ? open_first(file, info) : MPI_SUCCESS));
    dn_try(dn_agree(comm, comm->rank > 0 ? open_descriptor(file, 0, 0) : MPI_SUCCESS));
    if (file->commons)
        return MPI_SUCCESS;
    /* The machine that serves the file sees a local one, but the others' caches concern it too. */
    dn_buffer any = {&file->is_cached_apart, 1, dn_type_predefined(MPI_C_BOOL)};
    dn_try(dn_allreduce(MPI_IN_PLACE, &any, &dn_predefined_ops[DN_OP_LOR], comm, DN_BLOCKING));
    return dn_shared_pointer_expose(file);
}

static void destroy(dn_scope *scope)
{
    dn_file *file = (dn_file *)scope;
    if (file->descriptor >= 0)
        close(file->descriptor);
    dn_shared_unmap(&file->memory);
    dn_view_discard(&file->view);
    dn_comm_release(file->comm);
    free(file->doomed_path);
    free(file->path);
    free(file);
}

int dn_file_open(dn_comm *comm, const char *path, int mode, const dn_info *info, dn_file **result)
{
    dn_file *file = dn_allocate(sizeof *file);
    *file = (dn_file){.comm = dn_comm_private(comm),
                      .path = dn_duplicate_text(path),
                      .descriptor = -1,
                      .mode = mode,
                      .view = dn_view_of_bytes(),
                      .gathers = true,
                      .range_mutex = PTHREAD_MUTEX_INITIALIZER};
    dn_scope_inherit(&file->scope, DN_KIND_FILE, &dn_file_defaults, destroy);
    dn_file_set_info(file, info);
    int code = open_together(file, info);
    if (code)
        dn_scope_release(&file->scope);
    else
        *result = file;
    return code;
}

int dn_file_close(dn_file **closed)
{
    dn_file *file = *closed;
    dn_try(dn_file_settle(file));
    dn_try(dn_shared_pointer_withdraw(file));

    /* Network file systems report here what they could not store. */
    int code = dn_system_outcome(close(file->descriptor) == 0 ? 0 : errno, "close", file->path);
    file->descriptor = -1;
    code = dn_agree(file->comm, code);
    if (file->mode & MPI_MODE_DELETE_ON_CLOSE) {
        int deletion = file->doomed_path ? dn_file_delete(file->doomed_path) : MPI_SUCCESS;
        code = dn_agree(file->comm, deletion ? deletion : code);
    }
    if (code)
        dn_error_blame(&file->scope);
    *closed = NULL;
    dn_scope_free(&file->scope);
    return code;
}

int dn_file_delete(const char *path)
{
    return dn_system_outcome(unlink(path) == 0 ? 0 : errno, "delete", path);
}
