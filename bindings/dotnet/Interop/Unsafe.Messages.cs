using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MPI;

// Point-to-point messages and requests.
public unsafe partial class Unsafe
{
    [LibraryImport(Native.Library)]
    public static partial int MPI_Send(
        nint buf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype, int dest, int tag,
        [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Recv(
        nint buf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype, int source, int tag,
        [MarshalUsing(typeof(CommForm))] int comm, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Sendrecv(
        nint sendbuf, int sendcount, [MarshalUsing(typeof(DatatypeForm))] int senddatatype, int dest, int sendtag,
        nint recvbuf, int recvcount, [MarshalUsing(typeof(DatatypeForm))] int recvdatatype, int source, int recvtag,
        [MarshalUsing(typeof(CommForm))] int comm, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Test_cancelled(ref MPI_Status status, out int flag);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Get_count(
        ref MPI_Status status, [MarshalUsing(typeof(DatatypeForm))] int datatype, out int count);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Isend(
        nint buf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype, int dest, int tag,
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(RequestForm))] out int request);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Irecv(
        nint buf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype, int source, int tag,
        [MarshalUsing(typeof(CommForm))] int comm, [MarshalUsing(typeof(RequestForm))] out int request);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Wait([MarshalUsing(typeof(RequestForm))] ref int request, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Test(
        [MarshalUsing(typeof(RequestForm))] ref int request, out int flag, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Request_free([MarshalUsing(typeof(RequestForm))] ref int request);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Waitany(
        int count, [In, Out, MarshalUsing(typeof(RequestForm), ElementIndirectionDepth = 1)] int[] array_of_requests,
        out int index, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Testany(
        int count, [In, Out, MarshalUsing(typeof(RequestForm), ElementIndirectionDepth = 1)] int[] array_of_requests,
        out int index, out int flag, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Waitsome(
        int incount, [In, Out, MarshalUsing(typeof(RequestForm), ElementIndirectionDepth = 1)] int[] array_of_requests,
        out int outcount, [Out] int[] array_of_indices, [Out] MPI_Status[]? array_of_statuses);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Testsome(
        int incount, [In, Out, MarshalUsing(typeof(RequestForm), ElementIndirectionDepth = 1)] int[] array_of_requests,
        out int outcount, [Out] int[] array_of_indices, [Out] MPI_Status[]? array_of_statuses);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Iprobe(
        int source, int tag, [MarshalUsing(typeof(CommForm))] int comm, out int flag, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Probe(
        int source, int tag, [MarshalUsing(typeof(CommForm))] int comm, out MPI_Status status);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Cancel([MarshalUsing(typeof(RequestForm))] ref int request);
}
