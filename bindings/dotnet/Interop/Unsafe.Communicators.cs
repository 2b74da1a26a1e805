using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MPI;

// Groups, communicators, attributes and topologies.
public unsafe partial class Unsafe
{
    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_size([MarshalUsing(typeof(GroupForm))] int group, out int size);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_rank([MarshalUsing(typeof(GroupForm))] int group, out int rank);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_translate_ranks(
        [MarshalUsing(typeof(GroupForm))] int group1, int n, int[] ranks1, [MarshalUsing(typeof(GroupForm))] int group2,
        [Out] int[] ranks2);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_compare(
        [MarshalUsing(typeof(GroupForm))] int group1, [MarshalUsing(typeof(GroupForm))] int group2, out int result);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_group(
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(GroupForm))] out int group);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_union(
        [MarshalUsing(typeof(GroupForm))] int group1, [MarshalUsing(typeof(GroupForm))] int group2,
        [MarshalUsing(typeof(GroupForm))] out int newgroup);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_intersection(
        [MarshalUsing(typeof(GroupForm))] int group1, [MarshalUsing(typeof(GroupForm))] int group2,
        [MarshalUsing(typeof(GroupForm))] out int newgroup);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_difference(
        [MarshalUsing(typeof(GroupForm))] int group1, [MarshalUsing(typeof(GroupForm))] int group2,
        [MarshalUsing(typeof(GroupForm))] out int newgroup);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_incl(
        [MarshalUsing(typeof(GroupForm))] int group, int n, int[] ranks,
        [MarshalUsing(typeof(GroupForm))] out int newgroup);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_excl(
        [MarshalUsing(typeof(GroupForm))] int group, int n, int[] ranks,
        [MarshalUsing(typeof(GroupForm))] out int newgroup);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_range_incl(
        [MarshalUsing(typeof(GroupForm))] int group, int n, [Out] int[] ranges,
        [MarshalUsing(typeof(GroupForm))] out int newgroup);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_range_excl(
        [MarshalUsing(typeof(GroupForm))] int group, int n, [Out] int[] ranges,
        [MarshalUsing(typeof(GroupForm))] out int newgroup);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Group_free([MarshalUsing(typeof(GroupForm))] ref int group);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_size([MarshalUsing(typeof(CommForm))] int comm, out int size);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_rank([MarshalUsing(typeof(CommForm))] int comm, out int rank);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_compare(
        [MarshalUsing(typeof(CommForm))] int comm1, [MarshalUsing(typeof(CommForm))] int comm2, out int result);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_dup(
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(CommForm))] out int comm_out);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_create(
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(GroupForm))] int group,
        [MarshalUsing(typeof(CommForm))] out int newcomm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_split(
        [MarshalUsing(typeof(CommForm))] int comm, int color, int key,
        [MarshalUsing(typeof(CommForm))] out int newcomm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_free([MarshalUsing(typeof(CommForm))] ref int comm);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Comm_free_keyval")]
    public static partial int MPI_Keyval_free(ref int keyval);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Comm_set_attr")]
    public static partial int MPI_Attr_put([MarshalUsing(typeof(CommForm))] int comm, int keyval, nint attribute_val);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Comm_get_attr")]
    public static partial int MPI_Attr_get(
        [MarshalUsing(typeof(CommForm))] int comm, int keyval, nint attribute_val, out int flag);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Comm_delete_attr")]
    public static partial int MPI_Attr_delete([MarshalUsing(typeof(CommForm))] int comm, int keyval);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_test_inter([MarshalUsing(typeof(CommForm))] int comm, out int flag);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_remote_size([MarshalUsing(typeof(CommForm))] int comm, out int size);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_remote_group(
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(GroupForm))] out int group);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Intercomm_create(
        [MarshalUsing(typeof(CommForm))] int local_comm, int local_leader,
        [MarshalUsing(typeof(CommForm))] int bridge_comm, int remote_leader, int tag,
        [MarshalUsing(typeof(CommForm))] out int newintercomm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Intercomm_merge(
        [MarshalUsing(typeof(CommForm))] int intercomm, int high,
        [MarshalUsing(typeof(CommForm))] out int newintracomm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Cartdim_get([MarshalUsing(typeof(CommForm))] int comm, int* result);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Cart_get(
        [MarshalUsing(typeof(CommForm))] int comm, int ndims, int* dims, int* periods, int* coords);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Cart_rank([MarshalUsing(typeof(CommForm))] int comm, int* coords, int* rank);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Cart_coords(
        [MarshalUsing(typeof(CommForm))] int comm, int rank, int maxdims, int* coords);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Cart_shift(
        [MarshalUsing(typeof(CommForm))] int comm, int direction, int disp, int* rank_source, int* rank_dest);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Cart_map(
        [MarshalUsing(typeof(CommForm))] int comm, int ndims, int* dims, int* periods, out int newrank);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Topo_test([MarshalUsing(typeof(CommForm))] int comm, out int status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Graphdims_get(
        [MarshalUsing(typeof(CommForm))] int comm, out int nnodes, out int nedges);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Graph_get(
        [MarshalUsing(typeof(CommForm))] int comm, int maxindex, int maxedges, int* index, int* edges);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Graph_neighbors_count(
        [MarshalUsing(typeof(CommForm))] int comm, int rank, out int nneighbors);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Graph_neighbors(
        [MarshalUsing(typeof(CommForm))] int comm, int rank, int maxneighbors, int* neighbors);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Graph_map(
        [MarshalUsing(typeof(CommForm))] int comm, int nnodes, int* index, int* edges, out int newrank);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Dims_create(int nnodes, int ndims, int* dims);
}
