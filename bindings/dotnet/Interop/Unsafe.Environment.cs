using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MPI;

// Start-up, errors, clocks and memory.
public unsafe partial class Unsafe
{
    [LibraryImport(Native.Library)]
    public static partial int MPI_Init(ref int argc, ref byte** argv);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Finalize();

    [LibraryImport(Native.Library)]
    public static partial int MPI_Initialized(out int flag);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Finalized(out int flag);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Abort([MarshalUsing(typeof(CommForm))] int comm, int errcode);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Init_thread(ref int argc, ref byte** argv, int required, out int provided);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Is_thread_main(out int flag);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Query_thread(out int provided);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Get_processor_name([Out] byte[] name, ref int len);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Comm_create_errhandler")]
    public static partial int MPI_Errhandler_create(
        nint function, [MarshalUsing(typeof(ErrhandlerForm))] out int errhandler);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Comm_set_errhandler")]
    public static partial int MPI_Errhandler_set(
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(ErrhandlerForm))] int errhandler);

    [LibraryImport(Native.Library, EntryPoint = "MPI_Comm_get_errhandler")]
    public static partial int MPI_Errhandler_get(
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(ErrhandlerForm))] out int errhandler);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Errhandler_free([MarshalUsing(typeof(ErrhandlerForm))] ref int errhandler);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Error_string(int errorcode, [Out] byte[] text, ref int resultlen);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Error_class(int errorcode, out int errorclass);

    [LibraryImport(Native.Library)]
    public static partial double MPI_Wtime();

    [LibraryImport(Native.Library)]
    public static partial double MPI_Wtick();

    [LibraryImport(Native.Library)]
    public static partial int MPI_Alloc_mem(nint size, [MarshalUsing(typeof(InfoForm))] int info, out nint baseptr);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Free_mem(nint ptr);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Comm_get_parent([MarshalUsing(typeof(CommForm))] out int comm);
}
