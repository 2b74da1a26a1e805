#include "runtime/session.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "io/file.h"
#include "object/errhandler.h"
#include "p2p/buffered.h"
#include "rma/registry.h"
#include "runtime/runtime.h"

static const char *const set_names[DN_SET_COUNT] = {
    [DN_SET_WORLD] = "mpi://WORLD", [DN_SET_SELF] = "mpi://SELF"};

static void destroy(dn_scope *scope)
{
    free(dn_container_of(scope, dn_session, scope)->requested_kinds);
    free(scope);
}

static int open_session(const dn_info *info, dn_errhandler *errhandler, dn_session **session)
{
    dn_try(dn_errhandler_check(errhandler, DN_KIND_SESSION));
    const char *level_name = dn_info_find(info, "thread_level");
    int level = MPI_THREAD_MULTIPLE;
    if (level_name)
        dn_try(dn_thread_level_parse(level_name, &level));
    /* Other threads may open sessions of their own at any moment, so the engine must always be ready. */
    dn_try(dn_runtime_acquire(MPI_THREAD_MULTIPLE));

    *session = dn_new(dn_session, 1);
    dn_scope_init(&(*session)->scope, DN_KIND_SESSION, errhandler, destroy);
    (*session)->thread_level = level;
    const char *kinds = dn_info_find(info, DN_MEMORY_KINDS_KEY);
    (*session)->requested_kinds = kinds ? dn_duplicate_text(kinds) : NULL;
    return MPI_SUCCESS;
}

int dn_session_open(const dn_info *info, dn_errhandler *errhandler, dn_session **session)
{
    int code = open_session(info, errhandler, session);
    if (code != MPI_SUCCESS)
        dn_error_blame_handler(errhandler, DN_KIND_SESSION);
    return code;
}

int dn_session_close(dn_session *session)
{
    dn_open_files_finish(session);
    dn_try(dn_unfreed_windows_finish(session));
    dn_send_buffer_abandon(&session->send_buffer);
    dn_runtime_release(session);
    return dn_scope_free(&session->scope);
}

dn_info *dn_session_get_info(const dn_session *session)
{
    dn_info *info = dn_info_new();
    dn_info_put(info, "thread_level", dn_thread_level_name(session->thread_level));
    dn_session_report_kinds(session, info);
    return info;
}

static int find_set(const char *name, int *set)
{
    for (*set = 0; *set < DN_SET_COUNT; ++*set)
        if (strcasecmp(name, set_names[*set]) == 0)
            return MPI_SUCCESS;
    return dn_error(MPI_ERR_ARG, "there is no process set named \"%s\"", name);
}

static int set_size(int set)
{
    return set == DN_SET_WORLD ? dn_boot.size : 1;
}

int dn_set_name(int set, int *capacity, char *name)
{
    if (set < 0 || set >= DN_SET_COUNT)
        return dn_error(MPI_ERR_ARG, "n is %d, but there are %d process sets", set, DN_SET_COUNT);
    return dn_string_return(set_names[set], capacity, name);
}

int dn_set_info(const char *name, dn_info **info)
{
    int set = 0;
    dn_try(find_set(name, &set));
    *info = dn_info_new();
    dn_info_put_number(*info, "mpi_size", set_size(set));
    return MPI_SUCCESS;
}

dn_group *dn_set_members(int set, dn_session *session)
{
    dn_name first = set == DN_SET_WORLD ? dn_name_of(dn_boot.job, 0) : dn_this_peer->name;
    return dn_group_of_consecutive(first, set_size(set), session);
}

int dn_set_group(dn_session *session, const char *name, dn_group **group)
{
    int set = 0;
    dn_try(find_set(name, &set));
    *group = dn_set_members(set, session);
    return MPI_SUCCESS;
}
