using System.Runtime.InteropServices;
using System.Runtime.InteropServices.Marshalling;

namespace MPI;

// Collectives and reduction operations.
public unsafe partial class Unsafe
{
    [LibraryImport(Native.Library)]
    public static partial int MPI_Allreduce(
        nint sendbuf, nint recvbuf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype,
        [MarshalUsing(typeof(OpForm))] int op, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Allgather(
        nint sendbuf, int sendcount, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf, int recvcount,
        [MarshalUsing(typeof(DatatypeForm))] int recvtype, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Allgatherv(
        nint sendbuf, int sendcount, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf, int[] recvcounts,
        int[] displs, [MarshalUsing(typeof(DatatypeForm))] int recvtype, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Alltoall(
        nint sendbuf, int sendcount, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf, int recvcount,
        [MarshalUsing(typeof(DatatypeForm))] int recvtype, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Alltoallv(
        nint sendbuf, int[] sendcounts, int[] sdispls, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf,
        int[] recvcounts, int[] rdispls, [MarshalUsing(typeof(DatatypeForm))] int recvtype,
        [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Alltoallw(
        nint sendbuf, int[] sendcnts, int[] sdispls,
        [MarshalUsing(typeof(DatatypeForm), ElementIndirectionDepth = 1)] int[] sendtypes, nint recvbuf, int[] recvcnts,
        int[] rdispls, [MarshalUsing(typeof(DatatypeForm), ElementIndirectionDepth = 1)] int[] recvtypes,
        [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Barrier([MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Bcast(
        nint buffer, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype, int root,
        [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Exscan(
        nint sendbuf, nint recvbuf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype,
        [MarshalUsing(typeof(OpForm))] int op, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Gather(
        nint sendbuf, int sendcount, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf, int recvcount,
        [MarshalUsing(typeof(DatatypeForm))] int recvtype, int root, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Gatherv(
        nint sendbuf, int sendcount, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf, int[] recvcounts,
        int[] displs, [MarshalUsing(typeof(DatatypeForm))] int recvtype, int root,
        [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Reduce(
        nint sendbuf, nint recvbuf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype,
        [MarshalUsing(typeof(OpForm))] int op, int root, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Reduce_scatter(
        nint sendbuf, nint recvbuf, int[] recvcounts, [MarshalUsing(typeof(DatatypeForm))] int datatype,
        [MarshalUsing(typeof(OpForm))] int op, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Scan(
        nint sendbuf, nint recvbuf, int count, [MarshalUsing(typeof(DatatypeForm))] int datatype,
        [MarshalUsing(typeof(OpForm))] int op, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Scatter(
        nint sendbuf, int sendcount, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf, int recvcount,
        [MarshalUsing(typeof(DatatypeForm))] int rectype, int root, [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Scatterv(
        nint sendbuf, int[] sendcounts, int[] displs, [MarshalUsing(typeof(DatatypeForm))] int sendtype, nint recvbuf,
        int recvcount, [MarshalUsing(typeof(DatatypeForm))] int recvtype, int root,
        [MarshalUsing(typeof(CommForm))] int comm);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Op_create(nint function, int commute, [MarshalUsing(typeof(OpForm))] out int op);

    [LibraryImport(Native.Library)]
    public static partial int MPI_Op_free([MarshalUsing(typeof(OpForm))] ref int op);
}
