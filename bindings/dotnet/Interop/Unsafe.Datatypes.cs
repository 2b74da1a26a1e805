using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MPI;

// Datatypes and packing.
public unsafe partial class Unsafe
{
    [LibraryImport(Native.Library)]
    public static partial int MPI_Type_contiguous(
        int count, [MarshalUsing(typeof(DatatypeForm))] int oldtype,
        [MarshalUsing(typeof(DatatypeForm))] out int newtype);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Type_vector(
        int count, int blocklength, int stride, [MarshalUsing(typeof(DatatypeForm))] int oldtype,
        [MarshalUsing(typeof(DatatypeForm))] out int newtype);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Type_create_hvector")]
    public static partial int MPI_Type_hvector(
        int count, int blocklength, nint stride, [MarshalUsing(typeof(DatatypeForm))] int oldtype,
        [MarshalUsing(typeof(DatatypeForm))] out int newtype);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Type_indexed(
        int count, int[] array_of_blocklengths, int[] array_of_displacements,
        [MarshalUsing(typeof(DatatypeForm))] int oldtype, [MarshalUsing(typeof(DatatypeForm))] out int newtype);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Type_create_hindexed")]
    public static partial int MPI_Type_hindexed(
        int count, int[] array_of_blocklengths, nint[] array_of_displacements,
        [MarshalUsing(typeof(DatatypeForm))] int oldtype, [MarshalUsing(typeof(DatatypeForm))] out int newtype);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Type_create_struct")]
    public static partial int MPI_Type_struct(
        int count, int[] array_of_blocklengths, nint[] array_of_displacements,
        [MarshalUsing(typeof(DatatypeForm), ElementIndirectionDepth = 1)] int[] array_of_types,
        [MarshalUsing(typeof(DatatypeForm))] out int newtype);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Pack(
        nint inbuf, int incount, [MarshalUsing(typeof(DatatypeForm))] int datatype, nint outbuf, int outsize,
        ref int position, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Unpack(
        nint inbuf, int insize, ref int position, nint outbuf, int outcount,
        [MarshalUsing(typeof(DatatypeForm))] int datatype, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Pack_size(
        int incount, [MarshalUsing(typeof(DatatypeForm))] int datatype, [MarshalUsing(typeof(CommForm))] int comm,
        out int size);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Get_address")]
    public static partial int MPI_Address(nint location, out nint address);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Type_size([MarshalUsing(typeof(DatatypeForm))] int datatype, out int size);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Type_commit([MarshalUsing(typeof(DatatypeForm))] ref int datatype);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Type_free([MarshalUsing(typeof(DatatypeForm))] ref int datatype);
}
