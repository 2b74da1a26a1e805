#include "comm/spawn.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "boot/spawn.h"
#include "coll/coll.h"
#include "comm/introduce.h"
#include "comm/port.h"
#include "topology/node.h"

static dn_comm *_Atomic parents;

/* The jobs to which the parents belong. */
static uint64_t *parent_jobs;
static int parent_job_count;

/* One block holds the list and the keys. The values stay in `info`. */
static char **list_pairs(const dn_info *info)
{
    size_t count = dn_info_count(info), list_size = (2 * count + 1) * sizeof(char *);
    char **pairs = dn_allocate_zeroed(1, list_size + count * (MPI_MAX_INFO_KEY + 1));

    for (size_t i = 0; i < count; i++) {
        char *key = (char *)pairs + list_size + i * (MPI_MAX_INFO_KEY + 1);
        dn_info_get_key(info, (int)i, key);
        pairs[2 * i] = key;
        pairs[2 * i + 1] = (char *)dn_info_find(info, key);
    }
    return pairs;
}

static int describe(const dn_programs *programs, int index, dn_boot_program *program)
{
    *program = (dn_boot_program){.command = programs->commands[index],
                                 .arguments = programs->arguments ? programs->arguments[index] : NULL,
                                 .processes = programs->processes[index],
                                 .info = list_pairs(programs->infos[index])};
    if (!program->command)
        return dn_error(MPI_ERR_ARG, "command %d is a null pointer", index);
    if (program->processes < 0)
        return dn_error(MPI_ERR_ARG, "maxprocs is %d for %s", program->processes, program->command);
    return MPI_SUCCESS;
}

/* `*total` is the length of the user's array of codes. It stays 0 if a count is invalid. */
static int launch(const dn_programs *programs, const char *port, int64_t *total)
{
    if (programs->count <= 0 || !programs->commands)
        return dn_error(MPI_ERR_ARG, "count is %d, and there must be at least one command", programs->count);

    dn_boot_program *described = dn_new(dn_boot_program, programs->count);
    int code = MPI_SUCCESS;
    for (int i = 0; i < programs->count; i++) {
        *total += programs->processes[i];
        if (code == MPI_SUCCESS)
            code = describe(programs, i, &described[i]);
    }
    if (code == MPI_SUCCESS && *total == 0)
        code = dn_error(MPI_ERR_ARG, "maxprocs is 0, so there is nothing to spawn");
    if (code == MPI_SUCCESS)
        code = dn_boot_spawn(described, programs->count, port);
    if (code == MPI_ERR_ARG)
        *total = 0;
    for (int i = 0; i < programs->count; i++)
        free(described[i].info);
    free(described);
    return code;
}

static bool may_name_other_hosts(const dn_info *info)
{
    static const char *const lists[] = {"host", "hosts", "add-host"};
    static const char *const files[] = {"hostfile", "machinefile", "add-hostfile"};
    const char *mapping = dn_info_find(info, "map_by");

    for (size_t i = 0; i < dn_length_of(lists); i++) {
        const char *hosts = dn_info_find(info, lists[i]);
        if (hosts && *hosts && (strchr(hosts, ',') || !dn_node_is_named(hosts)))
            return true;
    }
    for (size_t i = 0; i < dn_length_of(files); i++)
        if (dn_info_find(info, files[i]))
            return true;
    return mapping && strcasestr(mapping, "file=");
}

static bool may_be_remote(const dn_programs *programs)
{
    for (int i = 0; programs->commands && i < programs->count; i++)
        if (may_name_other_hosts(programs->infos[i]))
            return true;
    return dn_boot.has_other_hosts;
}

int dn_comm_spawn(const dn_programs *programs, int root, dn_comm *comm, dn_comm **result, int *codes)
{
    char port[MPI_MAX_PORT_NAME] = "";
    int64_t total = 0;
    int code = MPI_SUCCESS;

    if (comm->rank == root &&
        (code = dn_port_open_for_children(may_be_remote(programs), port)) == MPI_SUCCESS)
        code = launch(programs, port, &total);
    if (code == MPI_SUCCESS)
        code = dn_port_meet(true, port, NULL, root, comm, result);
    else
        code = dn_introduce(comm, root, NULL, code, result);
    if (*port)
        dn_port_close(port);

    dn_buffer buffer = dn_bytes(&total, sizeof total);
    dn_try(dn_bcast(&buffer, root, comm, DN_BLOCKING));
    for (int64_t i = 0; codes && i < total; i++)
        codes[i] = code;
    return code;
}

static bool is_of_parent_job(const dn_peer *peer)
{
    for (int i = 0; i < parent_job_count; i++)
        if (parent_jobs[i] == dn_name_job(peer->name))
            return true;
    return false;
}

static void note_parent_jobs(const dn_group *group)
{
    parent_jobs = dn_new(uint64_t, group->other_job_count);
    for (; parent_job_count < group->other_job_count; parent_job_count++)
        parent_jobs[parent_job_count] = dn_name_job(group->other_jobs[parent_job_count]->name);
}

static void look_for_parents(const dn_group *group, void *subject)
{
    bool *found = subject;
    for (int i = 0; i < group->other_job_count && !*found; i++)
        *found = is_of_parent_job(group->other_jobs[i]);
}

void dn_parents_note_disconnection(void)
{
    bool is_connected = false;

    if (!dn_boot.parent)
        return;
    dn_comms_visit_groups(look_for_parents, &is_connected);
    if (!is_connected)
        dn_boot_report_disconnection();
}

int dn_parents_connect(dn_group *world)
{
    dn_comm *children = dn_comm_new(world, NULL, dn_context_derive(dn_boot.job, UINT64_MAX), NULL),
            *connected;
    int code = dn_port_meet(false, dn_boot.parent, NULL, 0, children, &connected);

    dn_comm_release(children);
    if (code != MPI_SUCCESS)
        return dn_error(code, "cannot reach the processes that spawned this one: %s", dn_error_detail());
    dn_scope_set_name(&connected->scope, "MPI_COMM_PARENT");
    note_parent_jobs(connected->remote_group);
    parents = connected;
    return MPI_SUCCESS;
}

dn_comm *dn_parents(void)
{
    return parents;
}

/* Each MPI_Comm_get_parent has published the handle, but the user frees it only once. */
void dn_parents_forget(dn_comm *comm)
{
    if (comm != parents)
        return;
    parents = NULL;
    while (dn_handle_retire_spare(&comm->scope.object))
        continue;
}
