using System.Runtime.InteropServices;

namespace MPI;

// Collectives, blocking and not.
internal static unsafe partial class Native
{
    [LibraryImport(Library)]
    public static partial int MPI_Barrier(nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Bcast(void* buffer, int count, nint datatype, int root, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Gather(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, int root, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Gatherv_c(
        void* sendbuf, long sendcount, nint sendtype, void* recvbuf, long* recvcounts, nint* displs, nint recvtype,
        int root, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Allgather(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Allgatherv_c(
        void* sendbuf, long sendcount, nint sendtype, void* recvbuf, long* recvcounts, nint* displs, nint recvtype,
        nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Scatter(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, int root, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Scatterv_c(
        void* sendbuf, long* sendcounts, nint* displs, nint sendtype, void* recvbuf, long recvcount, nint recvtype,
        int root, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Alltoall(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Alltoallv_c(
        void* sendbuf, long* sendcounts, nint* sdispls, nint sendtype, void* recvbuf, long* recvcounts, nint* rdispls,
        nint recvtype, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Reduce(
        void* sendbuf, void* recvbuf, int count, nint datatype, nint op, int root, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Allreduce(void* sendbuf, void* recvbuf, int count, nint datatype, nint op, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Reduce_scatter(
        void* sendbuf, void* recvbuf, int* recvcounts, nint datatype, nint op, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Scan(void* sendbuf, void* recvbuf, int count, nint datatype, nint op, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Exscan(void* sendbuf, void* recvbuf, int count, nint datatype, nint op, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Bcast_c(void* buffer, long count, nint datatype, int root, nint comm);

    [LibraryImport(Library)]
    public static partial int MPI_Ibarrier(nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Ibcast(void* buffer, int count, nint datatype, int root, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Igather(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, int root, nint comm,
        out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Igatherv_c(
        void* sendbuf, long sendcount, nint sendtype, void* recvbuf, long* recvcounts, nint* displs, nint recvtype,
        int root, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Iallgather(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, nint comm,
        out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Iallgatherv_c(
        void* sendbuf, long sendcount, nint sendtype, void* recvbuf, long* recvcounts, nint* displs, nint recvtype,
        nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Iscatter(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, int root, nint comm,
        out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Iscatterv_c(
        void* sendbuf, long* sendcounts, nint* displs, nint sendtype, void* recvbuf, long recvcount, nint recvtype,
        int root, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Ialltoall(
        void* sendbuf, int sendcount, nint sendtype, void* recvbuf, int recvcount, nint recvtype, nint comm,
        out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Ialltoallv_c(
        void* sendbuf, long* sendcounts, nint* sdispls, nint sendtype, void* recvbuf, long* recvcounts, nint* rdispls,
        nint recvtype, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Ireduce(
        void* sendbuf, void* recvbuf, int count, nint datatype, nint op, int root, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Iallreduce(
        void* sendbuf, void* recvbuf, int count, nint datatype, nint op, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Ireduce_scatter(
        void* sendbuf, void* recvbuf, int* recvcounts, nint datatype, nint op, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Iscan(
        void* sendbuf, void* recvbuf, int count, nint datatype, nint op, nint comm, out nint request);

    [LibraryImport(Library)]
    public static partial int MPI_Iexscan(
        void* sendbuf, void* recvbuf, int count, nint datatype, nint op, nint comm, out nint request);
}
