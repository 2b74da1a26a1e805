using System.Runtime.InteropServices;

namespace MPI;

// Point-to-point messages and requests.
internal static unsafe partial class Native
{
    [LibraryImport(Library)]
    public static partial int MPI_Send_c(void* buf, long count, nint datatype, int dest, int tag, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Recv_c(
        void* buf, long count, nint datatype, int source, int tag, nint comm, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_Sendrecv_c(
        void* sendbuf, long sendcount, nint sendtype, int dest, int sendtag, void* recvbuf, long recvcount,
        nint recvtype, int source, int recvtag, nint comm, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_Isend_c(
        void* buf, long count, nint datatype, int dest, int tag, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Irecv_c(
        void* buf, long count, nint datatype, int source, int tag, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Mprobe(int source, int tag, nint comm, out nint message, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_Mrecv_c(void* buf, long count, nint datatype, ref nint message, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_Get_count_c(MPI_Status* status, nint datatype, out long count);

    [LibraryImport(Library)]
    public static partial int MPI_Wait(ref nint request, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_Test(ref nint request, out int flag, MPI_Status* status);

    [LibraryImport(Library)]
    public static partial int MPI_Waitsome(
        int incount, nint* requests, out int outcount, int* indices, MPI_Status* statuses);

    [LibraryImport(Library)]
    public static partial int MPI_Waitall(int count, nint* requests, MPI_Status* statuses);

    [LibraryImport(Library)]
    public static partial int MPI_Testall(int count, nint* requests, out int flag, MPI_Status* statuses);

    [LibraryImport(Library)]
    public static partial int MPI_Cancel(ref nint request);
}
