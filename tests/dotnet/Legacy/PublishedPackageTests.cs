using System.Runtime.CompilerServices;

namespace MPI.Tests;

/// <summary>MPI.NET 1.4.0 as published: it asks for msmpi.dll and uses the handles of MS-MPI.</summary>
public class PublishedPackageTests
{
    [Fact]
    public void EveryValueTypeKeepsItsSize()
    {
        static void Ring<T>(Func<int, T> valueOf)
        {
            T[] received = new T[3];
            Request send = World.ImmediateSend<T>([valueOf(Rank), valueOf(1), valueOf(2)], Next, 0);
            World.Receive(Previous, 0, ref received, out CompletedStatus status);
            send.Wait();
            Assert.Equal([valueOf(Previous), valueOf(1), valueOf(2)], received);
            Assert.Equal((Previous, 3), (status.Source, status.Count(typeof(T))));
        }

        Ring(rank => (byte)(200 + rank));
        Ring(rank => (sbyte)-rank);
        Ring(rank => (char)('\u4e00' + rank));
        Ring(rank => (short)-rank);
        Ring(rank => (ushort)(60_000 + rank));
        Ring(rank => -rank);
        Ring(rank => uint.MaxValue - (uint)rank);
        Ring(rank => long.MinValue + rank);
        Ring(rank => ulong.MaxValue - (ulong)rank);
        Ring(rank => rank + 0.5f);
        Ring(rank => rank + 0.25);
        Ring(rank => new Particle { Id = rank, Mass = 1.5 * rank });
    }

    [Theory]
    [InlineData(0x4c000407, 4)]
    [InlineData(0x4c000408, 4)]
    [InlineData(0x4c00020e, 2)]
    [InlineData(0x4c00080c, 8)]
    public void TheFourWindowsTypesHaveTheirWindowsSizes(int datatype, int bytes)
    {
        Assert.Equal(0, Unsafe.MPI_Type_size(datatype, out int size));
        Assert.Equal(bytes, size);
    }

    [Fact]
    public void CollectivesWork()
    {
        Assert.Equal(Size * (Size - 1) / 2, World.Allreduce(Rank, Operation<int>.Add));
        Assert.Equal((1L << 40) + Size - 1, World.Allreduce((1L << 40) + Rank, Operation<long>.Max));
        Assert.Equal(Size - 1.0, World.Allreduce<double>(Rank, (_, higher) => higher));
        Assert.Equal(Rank + 1, World.Scan(1, Operation<int>.Add));
        Assert.Equal(EachRank(rank => (10 * rank) + Rank), World.Alltoall(EachRank(rank => (10 * Rank) + rank)));
        Assert.Equal(Rank * Rank, World.Scatter(EachRank(rank => rank * rank), 0));
    }

    [Fact]
    public void RequestsComplete()
    {
        ReceiveRequest receive = World.ImmediateReceive<double>(Communicator.anySource, 4);
        var requests = new RequestList();
        requests.Add(receive);
        requests.Add(World.ImmediateSend(Rank + 0.5, Next, 4));
        requests.WaitAll();
        Assert.Equal(Previous + 0.5, receive.GetValue());
        Assert.Equal((Previous, 4), (receive.Wait().Source, receive.Wait().Tag));
    }

    [Fact]
    public void TruncationIsAnException()
    {
        World.Send([1, 2, 3], Next, 0);
        int[] room = new int[2];
        Assert.Throws<MessageTruncatedException>(() => World.Receive(Previous, 0, ref room));
    }

    [Fact]
    public void GroupsAndGridsWork()
    {
        Group last = World.Group.IncludeOnly([Size - 1]);
        Assert.Equal([Group.NoProcess, 0], World.Group.TranslateRanks([0, Size - 1], last));
        Assert.Equal(Comparison.Similar, (last | World.Group).Compare(World.Group));

        var ring = new CartesianCommunicator(World, 1, [Size], [true], reorder: false);
        ring.Shift(0, 1, out int source, out int dest);
        Assert.Equal((Previous, Next), (source, dest));
    }

    [Fact]
    public void TheFinalizerThreadFreesHandlesWhileMessagesFlow()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static int DropHandles() => World.Split(0, Rank).Group.Size;

        for (int round = 0; round < 200; round++)
        {
            Assert.Equal(Size, DropHandles());
            if (round % 20 == Rank)
            {
                GC.Collect();
            }
            Assert.Equal(Size * round, World.Allreduce(round, Operation<int>.Add));
        }
        CollectGarbage();
    }

    private struct Particle
    {
        public int Id;
        public double Mass;
    }
}
