using System.Runtime.InteropServices;

namespace MPI.Tests;

/// <summary>
/// P/Invoke of the Fortran entry points in the library that Open MPI has for mpif.h, with its constants. Every argument
/// goes by reference, and indices count from 1.
/// </summary>
public class FortranEntryPointTests
{
    private const string Library = "libmpi_mpifh.so";

    private int world;
    private int doublePrecision = 17;
    private int any = -1;

    [Fact]
    public void AReceiveReportsItsSenderAndItsCount()
    {
        double[] sent = [Rank, 2.5], received = new double[5];
        int count = sent.Length, room = received.Length, next = Next, tag = 9;
        MPI_SEND(sent, ref count, ref doublePrecision, ref next, ref tag, ref world, out int error);
        Assert.Equal(0, error);
        MPI_RECV(
            received, ref room, ref doublePrecision, ref any, ref any, ref world, out FortranStatus status, out error);
        Assert.Equal((0, Previous, 9), (error, status.Source, status.Tag));
        MPI_GET_COUNT(ref status, ref doublePrecision, out count, out error);
        Assert.Equal((0, 2), (error, count));
        Assert.Equal([Previous, 2.5, 0, 0, 0], received);
    }

    [Fact]
    public unsafe void RequestsAreInspectedAndWaitedFor()
    {
        const int NullRequest = 0, Undefined = -32766;
        double* received = stackalloc double[2];
        int[] requests = new int[2];
        int one = 1, two = 2, next = Next, previous = Previous;
        for (int tag = 0; tag < 2; tag++)
        {
            MPI_IRECV(
                received + tag, ref one, ref doublePrecision, ref previous, ref tag, ref world, out requests[tag], out _);
        }
        MPI_REQUEST_GET_STATUS(ref requests[1], out int complete, out FortranStatus status, out int error);
        Assert.Equal((0, 0), (error, complete));

        for (int tag = 1; tag >= 0; tag--)
        {
            MPI_BARRIER(ref world, out _);
            MPI_SEND([tag + 0.5], ref one, ref doublePrecision, ref next, ref tag, ref world, out _);
            do
            {
                MPI_REQUEST_GET_STATUS(ref requests[tag], out complete, out status, out _);
            }
            while (complete == 0);
            Assert.Equal((Previous, tag, tag + 0.5), (status.Source, status.Tag, received[tag]));
            Assert.NotEqual(NullRequest, requests[tag]);

            MPI_WAITANY(ref two, requests, out int index, out status, out error);
            Assert.Equal((0, tag + 1, tag, NullRequest), (error, index, status.Tag, requests[tag]));
        }
        MPI_WAITANY(ref two, requests, out int none, out _, out _);
        Assert.Equal(Undefined, none);
    }

    [DllImport(Library)]
    private static extern void MPI_BARRIER(ref int comm, out int error);

    [DllImport(Library)]
    private static extern void MPI_SEND(
        double[] buffer, ref int count, ref int datatype, ref int dest, ref int tag, ref int comm, out int error);

    [DllImport(Library)]
    private static extern void MPI_RECV(
        [Out] double[] buffer, ref int count, ref int datatype, ref int source, ref int tag, ref int comm,
        out FortranStatus status, out int error);

    [DllImport(Library)]
    private static extern unsafe void MPI_IRECV(
        double* buffer, ref int count, ref int datatype, ref int source, ref int tag, ref int comm, out int request,
        out int error);

    [DllImport(Library)]
    private static extern void MPI_GET_COUNT(ref FortranStatus status, ref int datatype, out int count, out int error);

    [DllImport(Library)]
    private static extern void MPI_WAITANY(
        ref int count, [In, Out] int[] requests, out int index, out FortranStatus status, out int error);

    [DllImport(Library)]
    private static extern void MPI_REQUEST_GET_STATUS(
        ref int request, out int flag, out FortranStatus status, out int error);

    [StructLayout(LayoutKind.Sequential, Size = 6 * sizeof(int))]
    private readonly record struct FortranStatus(int Source, int Tag);
}
