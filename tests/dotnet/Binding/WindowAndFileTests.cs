using System.Buffers;

namespace MPI.Tests;

public class WindowAndFileTests
{
    [Fact]
    public void BuffersStayInPlaceUntilTheFence()
    {
        double[] memory = [Rank, 0, 0], read = new double[1];
        using Window<double> window = Window.Create<double>(World, memory);
        window.Fence();
        window.Put(new[] { Rank + 0.5 }, Next, 1);
        window.Get(read, Next, 0);
        window.Accumulate(new[] { 2.0 }, 0, 2, Operation<double>.Add);
        CollectGarbage();
        window.Fence();
        Assert.Equal([Rank, Previous + 0.5, Rank == 0 ? 2.0 * Size : 0], memory);
        Assert.Equal([Next], read);
    }

    [Fact]
    public void AtomicsLoseNoUpdate()
    {
        using Window<long> window = Window.Allocate<long>(World, Rank == 0 ? 2 : 0);
        window.LockAll();
        long ticket = window.FetchAndOp(1, 0, 0, Operation<long>.Add);
        bool won = window.CompareExchange(Rank + 1, 0, 0, 1) == 0;
        window.UnlockAll();
        Assert.Equal(EachRank(rank => (long)rank), World.Allgather(ticket).Order());
        Assert.Single(World.Allgather(won), true);
        if (won)
        {
            window.Lock(0);
            Assert.Equal(Rank + 1, window.Exchange(0, 0, 1));
            window.Unlock(0);
        }
    }

    [Fact]
    public void SharedWindowsAndGroupEpochsWork()
    {
        using Intracommunicator machine = World.SplitShared(Rank);
        using Window<int> window = Window.AllocateShared<int>(machine, Rank + 1);
        window.Post(World.Group.IncludeOnly([Previous]));
        window.Start(World.Group.IncludeOnly([Next]));
        window.Put(new[] { 50 + Next }, Next, 0);
        window.Complete();
        window.Wait();
        machine.Barrier();
        Assert.Equal((50 + Rank, 50 + Previous), (window.Span[0], window.SharedSpan(Previous)[0]));
        Assert.Equal(Previous + 1, window.SharedSpan(Previous).Length);
    }

    [Fact]
    public void MisusedWindowsThrow()
    {
        Window<int> window = Window.Allocate<int>(World, 1);
        Assert.Equal(Unsafe.MPI_ERR_RMA_SYNC, Assert.Throws<MpiException>(() => window.Exchange(1, 0, 0)).ErrorClass);
        window.Fence();
        Assert.Equal(
            Unsafe.MPI_ERR_RMA_RANGE, Assert.Throws<MpiException>(() => window.Put(new int[2], 0, 0)).ErrorClass);
        Assert.Throws<ArgumentException>(() => window.Accumulate(new int[1], 0, 0, (x, y) => x + y));
        window.Fence();
        window.Dispose();
        Assert.Throws<ObjectDisposedException>(() => window.Span.Length);
    }

    [Fact]
    public void ADisposedWindowPinsNothing()
    {
        Window<int> window = Window.Allocate<int>(World, 1);
        window.Dispose();
        using var buffer = new CountedPins();
        Assert.Throws<ObjectDisposedException>(() => window.Put(buffer.Memory, 0, 0));
        Assert.Throws<ObjectDisposedException>(() => window.Get(buffer.Memory, 0, 0));
        Assert.Throws<ObjectDisposedException>(() => window.Accumulate(buffer.Memory, 0, 0, Operation<int>.Add));
        Assert.Equal(0, buffer.Pins);
    }

    [Fact]
    public async Task ColumnsOfAnArrayMeetInAFile()
    {
        string path = Rank == 0 ? Path.GetTempFileName() : "";
        World.Broadcast(ref path, 0);
        using (var file = ParallelFile.Open(World, path, FileMode.Create))
        {
            file.SetView<byte>(0, [2, Size], [2, 1], [0, Rank]);
            file.WriteAtAll<byte>(0, [(byte)('a' + Rank), (byte)('A' + Rank)]);
        }
        using (var file = ParallelFile.Open(World, path, FileMode.Append, FileAccess.Write))
        {
            file.WriteOrdered([(byte)('0' + Rank)]);
        }
        using (var file = ParallelFile.Open(World, path, FileMode.Open, FileAccess.Read))
        {
            byte[] all = new byte[100];
            Assert.Equal((3 * Size, 3 * Size), (file.Length, (await file.ImmediateReadAt<byte>(0, all)).Count()));
            Assert.Equal([.. "abcde"u8[..Size], .. "ABCDE"u8[..Size], .. "01234"u8[..Size]], all[..(3 * Size)]);
            Assert.Equal(3 * Size / 2, file.ReadAt<short>(0, new short[50]));
            Assert.Throws<MpiException>(() => file.WriteAt<byte>(0, all));
        }
        World.Barrier();
        File.Delete(path);
        var error = Assert.Throws<MpiException>(() => ParallelFile.Open(World, path, FileMode.Open));
        Assert.Equal(Unsafe.MPI_ERR_NO_SUCH_FILE, error.ErrorClass);
    }

    private sealed unsafe class CountedPins : MemoryManager<int>
    {
        public int Pins { get; private set; }

        public override Span<int> GetSpan() => new int[1];

        public override MemoryHandle Pin(int elementIndex = 0)
        {
            Pins++;
            return new(null, pinnable: this);
        }

        public override void Unpin() => Pins--;

        protected override void Dispose(bool disposing)
        {
        }
    }
}
