#include "abi/foreign/entry.h"
#include "base/error.h"
#include "private_constants.h"

/* The newest version for which the vendor's mpi.h has all the constants. */
int adapted_Get_version(int *version, int *subversion)
{
    dn_try(dn_standard_Get_version(version, subversion));
    *version = ABI_VERSION;
    *subversion = ABI_SUBVERSION;
    return MPI_SUCCESS;
}

/* Programs tell the standard ABI from the others by this. */
int adapted_Abi_get_version(int *abi_major, int *abi_minor)
{
    dn_try(dn_standard_Abi_get_version(abi_major, abi_minor));
    *abi_major = ABI_ABI_VERSION;
    *abi_minor = ABI_ABI_SUBVERSION;
    return MPI_SUCCESS;
}

/* Attributes */

/* A predefined attribute is a pointer to an int. This points it to `copy`, which must last, instead. */
static void convert_attribute(void *attribute, int convert(int), _Atomic int *copy)
{
    *copy = convert(**(int **)attribute);
    *(void **)attribute = (void *)copy;
}

static int convert_comm_attribute(int keyval, void *attribute)
{
    static _Atomic int host, io, last_code;

    if (keyval == MPI_HOST || keyval == MPI_IO)
        convert_attribute(attribute, to_abi_rank, keyval == MPI_HOST ? &host : &io);
    else if (keyval == MPI_LASTUSEDCODE)
        convert_attribute(attribute, to_abi_error, &last_code);
    return MPI_SUCCESS;
}

int adapted_Attr_get(MPI_Comm comm, int keyval, void *attribute, int *flag)
{
    dn_try(dn_standard_Attr_get(comm, keyval, attribute, flag));
    return convert_comm_attribute(keyval, attribute);
}

int adapted_Comm_get_attr(MPI_Comm comm, int keyval, void *attribute, int *flag)
{
    dn_try(dn_standard_Comm_get_attr(comm, keyval, attribute, flag));
    return convert_comm_attribute(keyval, attribute);
}

int adapted_Win_get_attr(MPI_Win win, int keyval, void *attribute, int *flag)
{
    static _Atomic int flavors[4], models[2];

    dn_try(dn_standard_Win_get_attr(win, keyval, attribute, flag));
    if (keyval == MPI_WIN_CREATE_FLAVOR)
        convert_attribute(attribute, to_abi_flavor, &flavors[**(int **)attribute - MPI_WIN_FLAVOR_CREATE]);
    else if (keyval == MPI_WIN_MODEL)
        convert_attribute(attribute, to_abi_model, &models[**(int **)attribute - MPI_WIN_UNIFIED]);
    return MPI_SUCCESS;
}

/* Arrays of integers */

static void convert_each(int *values, dn_count count, int convert(int))
{
    for (dn_count i = 0; i < count; i++)
        values[i] = convert(values[i]);
}

#define CONVERTED(name, count, convert)                        \
    const dn_count name##_length = given_##name ? (count) : 0; \
    STAND_INS(int, name);                                      \
    for (dn_count i = 0; i < name##_length; i++)               \
    (name)[i] = convert(given_##name[i])

int adapted_Group_translate_ranks(MPI_Group from, int n, const int given_ranks[], MPI_Group to, int result[])
{
    CONVERTED(ranks, n, from_abi_rank);

    dn_try(dn_standard_Group_translate_ranks(from, n, ranks, to, result));
    convert_each(result, n, to_abi_rank);
    return MPI_SUCCESS;
}

int adapted_Dist_graph_create(MPI_Comm comm, int n, const int given_sources[], const int degrees[],
                              const int given_destinations[], const int weights[], MPI_Info info, int reorder,
                              MPI_Comm *graph)
{
    dn_count edges = 0;

    for (int i = 0; degrees && i < n && degrees[i] >= 0; i++)
        edges += degrees[i];
    CONVERTED(sources, n, from_abi_rank);
    CONVERTED(destinations, edges <= INT_MAX ? edges : 0, from_abi_rank);
    return dn_standard_Dist_graph_create(comm, n, sources, degrees, destinations, weights, info, reorder,
                                         graph);
}

int adapted_Dist_graph_create_adjacent(MPI_Comm comm, int indegree, const int given_sources[],
                                       const int source_weights[], int outdegree,
                                       const int given_destinations[], const int destination_weights[],
                                       MPI_Info info, int reorder, MPI_Comm *graph)
{
    CONVERTED(sources, indegree, from_abi_rank);
    CONVERTED(destinations, outdegree, from_abi_rank);
    return dn_standard_Dist_graph_create_adjacent(comm, indegree, sources, source_weights, outdegree,
                                                  destinations, destination_weights, info, reorder, graph);
}

int adapted_Dist_graph_neighbors(MPI_Comm comm, int source_room, int sources[], int source_weights[],
                                 int destination_room, int destinations[], int destination_weights[])
{
    dn_try(dn_standard_Dist_graph_neighbors(comm, source_room, sources, source_weights, destination_room,
                                            destinations, destination_weights));
    convert_each(sources, dn_min(source_room, count_neighbors(comm, count_sources)), to_abi_rank);
    convert_each(destinations, dn_min(destination_room, count_neighbors(comm, count_destinations)),
                 to_abi_rank);
    return MPI_SUCCESS;
}

/* The codes of a spawn are all the same, and only after a failure do they differ between ABIs. Then the root
 * alone knows how many there are, so the others get none. */
static int hand_back_codes(int error, int programs, const int *counts, MPI_Comm *children, int *codes)
{
    dn_count total = error ? 0 : count_peers(*children);

    for (int i = 0; error && counts && i < programs; i++)
        total += dn_max(counts[i], 0);
    for (dn_count i = 0; codes && i < total; i++)
        codes[i] = to_abi_error(error);
    return error;
}

int adapted_Comm_spawn(const char *command, char **argv, int count, MPI_Info info, int root, MPI_Comm comm,
                       MPI_Comm *children, int codes[])
{
    int error = dn_standard_Comm_spawn(command, argv, count, info, root, comm, children, MPI_ERRCODES_IGNORE);

    return hand_back_codes(error, is_root_of(root, comm), &count, children, codes);
}

int adapted_Comm_spawn_multiple(int programs, char **commands, char ***argvs, const int counts[],
                                const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *children,
                                int codes[])
{
    int error = dn_standard_Comm_spawn_multiple(programs, commands, argvs, counts, infos, root, comm,
                                                children, MPI_ERRCODES_IGNORE);

    return hand_back_codes(error, is_root_of(root, comm) ? programs : 0, counts, children, codes);
}

/* Datatypes */

static int from_abi_block_size(int size)
{
    if (size == ABI_DISTRIBUTE_DFLT_DARG)
        return MPI_DISTRIBUTE_DFLT_DARG;
    return size == 19 ? MPI_DISTRIBUTE_DARG_19 : size;
}

static int to_abi_block_size(int size)
{
    if (size == MPI_DISTRIBUTE_DFLT_DARG)
        return ABI_DISTRIBUTE_DFLT_DARG;
    return size == MPI_DISTRIBUTE_DARG_19 ? 19 : size;
}

#define DEFINE_DARRAY(name, size_type)                                                                      \
    int adapted_##name(int size, int rank, int dimensions, const size_type sizes[], const int given_ways[], \
                       const int given_blocks[], const int processes[], int order, MPI_Datatype old,        \
                       MPI_Datatype *result)                                                                \
    {                                                                                                       \
        CONVERTED(ways, dimensions, from_abi_distribution);                                                 \
        CONVERTED(blocks, dimensions, from_abi_block_size);                                                 \
        return dn_standard_##name(size, rank, dimensions, sizes, ways, blocks, processes, order, old,       \
                                  result);                                                                  \
    }

DEFINE_DARRAY(Type_create_darray, int)
DEFINE_DARRAY(Type_create_darray_c, MPI_Count)

/* The integers of an array's type end with its order. In a distributed one, three lists come just before it.
 */
static int convert_contents(MPI_Datatype datatype, int *integers)
{
    const dn_recipe *recipe = &((dn_type *)dn_handle_find((uintptr_t)datatype, DN_KIND_TYPE))->recipe;

    if (recipe->combiner == MPI_COMBINER_SUBARRAY) {
        convert_each(&integers[recipe->large ? 1 : 1 + 3 * integers[0]], 1, to_abi_order);
    } else if (recipe->combiner == MPI_COMBINER_DARRAY) {
        dn_count dimensions = integers[2];
        int *lists = &integers[recipe->large ? 3 : 3 + dimensions];

        convert_each(lists, dimensions, to_abi_distribution);
        convert_each(lists + dimensions, dimensions, to_abi_block_size);
        convert_each(lists + 3 * dimensions, 1, to_abi_order);
    }
    return MPI_SUCCESS;
}

int adapted_Type_get_contents(MPI_Datatype datatype, int max_integers, int max_addresses, int max_types,
                              int integers[], MPI_Aint addresses[], MPI_Datatype types[])
{
    dn_try(dn_standard_Type_get_contents(datatype, max_integers, max_addresses, max_types, integers,
                                         addresses, types));
    return convert_contents(datatype, integers);
}

int adapted_Type_get_contents_c(MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                                MPI_Count max_counts, MPI_Count max_types, int integers[],
                                MPI_Aint addresses[], MPI_Count counts[], MPI_Datatype types[])
{
    dn_try(dn_standard_Type_get_contents_c(datatype, max_integers, max_addresses, max_counts, max_types,
                                           integers, addresses, counts, types));
    return convert_contents(datatype, integers);
}

/* The vendors have only the named pairs, and their programs cannot decode others. */
int adapted_Type_get_value_index(MPI_Datatype value, MPI_Datatype index, MPI_Datatype *pair)
{
    dn_try(dn_standard_Type_get_value_index(value, index, pair));
    if ((uintptr_t)*pair >= DN_HANDLE_PREDEFINED_LIMIT)
        *pair = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

int adapted_Type_extent(MPI_Datatype datatype, MPI_Aint *extent)
{
    return dn_standard_Type_get_extent(datatype, &(MPI_Aint){0}, extent);
}

int adapted_Type_lb(MPI_Datatype datatype, MPI_Aint *displacement)
{
    return dn_standard_Type_get_extent(datatype, displacement, &(MPI_Aint){0});
}

int adapted_Type_ub(MPI_Datatype datatype, MPI_Aint *displacement)
{
    MPI_Aint lower_bound;

    dn_try(dn_standard_Type_get_extent(datatype, &lower_bound, displacement));
    *displacement += lower_bound;
    return MPI_SUCCESS;
}

/* The rest */

int adapted_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *result)
{
    const char *resource = abi_split_resource(type);

    if (!resource)
        return dn_standard_Comm_split_type(comm, type, key, info, result);
    dn_try(dn_standard_Info_create(&info));
    dn_standard_Info_set(info, "mpi_hw_resource_type", resource);
    int error = dn_standard_Comm_split_type(comm, MPI_COMM_TYPE_HW_GUIDED, key, info, result);
    dn_standard_Info_free(&info);
    return error;
}

int adapted_File_set_view(MPI_File file, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                          const char *representation, MPI_Info info)
{
    if (displacement == ABI_DISPLACEMENT_CURRENT)
        displacement = MPI_DISPLACEMENT_CURRENT;
    return dn_standard_File_set_view(file, displacement, etype, filetype, representation, info);
}

int adapted_Status_set_tag(MPI_Status *status, int tag)
{
    dn_try(dn_standard_Status_set_tag(status, from_abi_tag(tag)));
    status->MPI_TAG = tag;
    return MPI_SUCCESS;
}
