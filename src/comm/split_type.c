/* Splitting a communicator by the resources that its processes share. */
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "comm/create.h"
#include "comm/hardware.h"

#define RESOURCE_KEY "mpi_hw_resource_type"

/* Splits at the highest level of the hardware at which this process is parted from some of the `whole`. */
static int split_unguided(dn_comm *comm, int whole, dn_info *info, dn_comm **result)
{
    for (int level = 0; level < DN_HARDWARE_LEVELS; level++) {
        dn_comm *part = NULL;
        dn_try(dn_comm_split(comm, dn_hardware_instance(level), 0, &part));
        if (part && part->size < whole && !*result) {
            *result = part;
            if (info)
                dn_info_put(info, RESOURCE_KEY, dn_hardware_name(level));
        } else if (part) {
            dn_comm_release(part);
        }
    }
    return MPI_SUCCESS;
}

static int guided_color(const dn_comm *comm, int type, const dn_info *info, bool *by_node)
{
    const char *resource = dn_info_find(info, RESOURCE_KEY);
    if (resource && strcmp(resource, "mpi_shared_memory") == 0)
        return 0;
    int level = resource ? dn_hardware_level(resource) : -1;
    if (level >= 0)
        return dn_hardware_instance(level);

    const char *set = dn_info_find(info, "mpi_pset_name");
    if (type != MPI_COMM_TYPE_RESOURCE_GUIDED || !set || !comm->session)
        return MPI_UNDEFINED;
    *by_node = false;
    if (strcasecmp(set, "mpi://SELF") == 0)
        return comm->rank;
    return strcasecmp(set, "mpi://WORLD") == 0 ? 0 : MPI_UNDEFINED;
}

int dn_comm_split_type(dn_comm *comm, int type, int key, dn_info *info, dn_comm **result)
{
    bool guided = type == MPI_COMM_TYPE_HW_GUIDED || type == MPI_COMM_TYPE_RESOURCE_GUIDED;
    if (!guided && type != MPI_COMM_TYPE_HW_UNGUIDED && type != MPI_COMM_TYPE_SHARED && type != MPI_UNDEFINED)
        return dn_error(MPI_ERR_ARG, "split_type is %d, which is none of the MPI_COMM_TYPE_ values", type);

    /* Those that pass MPI_UNDEFINED cannot tell what the others asked for, so this first split sends the same
     * messages for every type. */
    bool by_node = true;
    int color = guided ? guided_color(comm, type, info, &by_node) : type == MPI_UNDEFINED ? MPI_UNDEFINED : 0;
    dn_try((by_node ? dn_comm_split_nodes : dn_comm_split)(comm, color, key, result));

    int code = MPI_SUCCESS;
    if (type == MPI_COMM_TYPE_HW_UNGUIDED && *result) {
        dn_comm *willing = *result;
        *result = NULL;
        code = split_unguided(willing, comm->size, info, result);
        dn_comm_release(willing);
    }
    if (*result)
        dn_comm_set_info(*result, info);
    return code;
}
