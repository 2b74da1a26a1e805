using System.Runtime.InteropServices;

namespace MPI;

// Datatypes, communicators and processes.
internal static unsafe partial class Native
{
    [LibraryImport(Library)]
    public static partial int MPI_Type_get_extent(nint datatype, out nint lb, out nint extent);

    [LibraryImport(Library)]
    public static partial int MPI_Type_create_subarray(
        int ndims, int* sizes, int* subsizes, int* starts, int order, nint oldtype, out nint newtype);

    [LibraryImport(Library)]
    public static partial int MPI_Comm_create_keyval(
        nint commCopyAttrFn, nint commDeleteAttrFn, out int commKeyval, void* extraState);

    [LibraryImport(Library)]
    public static partial int MPI_Comm_split_type(nint comm, int splitType, int key, nint info, out nint newcomm);

    [LibraryImport(Library)]
    public static partial int MPI_Cart_create(
        nint commOld, int ndims, int* dims, int* periods, int reorder, out nint commCart);

    [LibraryImport(Library)]
    public static partial int MPI_Cart_sub(nint comm, int* remainDims, out nint newcomm);

    [LibraryImport(Library)]
    public static partial int MPI_Graph_create(
        nint commOld, int nnodes, int* index, int* edges, int reorder, out nint commGraph);

    [LibraryImport(Library)]
    public static partial int MPI_Comm_spawn(
        byte* command, byte** argv, int maxprocs, nint info, int root, nint comm, out nint intercomm, int* errcodes);

    [LibraryImport(Library)]
    public static partial int MPI_Comm_spawn_multiple(
        int count, byte** commands, byte*** argv, int* maxprocs, nint* info, int root, nint comm, out nint intercomm,
        int* errcodes);

    [LibraryImport(Library)]
    public static partial int MPI_Comm_disconnect(ref nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Open_port(nint info, byte* portName);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial int MPI_Close_port(string portName);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial int MPI_Comm_accept(string portName, nint info, int root, nint comm, out nint newcomm);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    public static partial int MPI_Comm_connect(string portName, nint info, int root, nint comm, out nint newcomm);
}
