using System.Numerics;

namespace MPI.Tests;

public class MessageTests
{
    private enum Colour : short
    {
        Red,
        Green,
    }

    [Fact]
    public void UnmanagedValuesTravelAsTheyLieInMemory()
    {
        static void Ring<T>(Func<int, T> valueOf, int bytes)
            where T : unmanaged
        {
            Request send = World.ImmediateSend(valueOf(Rank), Next, 0);
            Assert.Equal(bytes, World.Probe(Previous, 0).Count(typeof(byte)));
            Assert.Equal(valueOf(Previous), World.Receive<T>(Previous, 0));
            send.Wait();
        }

        Ring(rank => rank % 2 == 0, 1);
        Ring(rank => (char)('\u4e00' + rank), 2);
        Ring(rank => (Colour)(rank % 2), 2);
        Ring(rank => long.MinValue + rank, 8);
        Ring(rank => new Complex(rank, -1), 16);
        Ring(rank => 1m / (rank + 3), 16);
        Ring(rank => new DateTime(2000 + rank, 1, 1), 8);
        Ring(rank => ((byte)rank, 0.5), 16);
    }

    [Fact]
    public void AShortMessageFillsTheStartOfASpan()
    {
        World.Send([Rank, 7], Next, 3);
        Span<int> buffer = [-1, -1, -1, -1];
        MessageStatus status = World.Receive(Communicator.anySource, Communicator.anyTag, buffer[1..]);
        Assert.Equal((Previous, 3, 2), (status.Source, status.Tag, status.Count));
        Assert.Equal([-1, Previous, 7, -1], buffer.ToArray());
    }

    [Fact]
    public void EveryKindOfBufferIsSentAsItsElements()
    {
        int[] values = [1, 2, 3];
        World.Send(values, Next, 0);
        World.Send(values.AsSpan(), Next, 0);
        World.Send(values.AsMemory(), Next, 0);
        World.Send(new ReadOnlyMemory<int>(values), Next, 0);
        World.ImmediateSend(values.AsMemory(), Next, 0).Wait();
        for (int i = 0; i < 5; i++)
        {
            int[]? received = null;
            World.Receive(Previous, 0, ref received, out CompletedStatus status);
            Assert.Equal(values, received);
            Assert.Equal((3, 3, null), (status.Count(), status.Count(typeof(int)), status.Count(typeof(string))));
        }
    }

    [Fact]
    public void ABufferThatIsTooShortThrows()
    {
        World.Send([1, 2, 3], Next, 0);
        World.Send(["a", "b", "c"], Next, 1);
        int[]? numbers = new int[2];
        string[]? words = new string[2];
        Assert.Throws<MessageTruncatedException>(() => World.Receive(Previous, 0, ref numbers));
        Assert.Throws<MessageTruncatedException>(() => World.Receive(Previous, 1, ref words));
    }

    [Fact]
    public void ErrorsAreExceptionsThatNameTheCause()
    {
        var error = Assert.Throws<MpiException>(() => World.Send(1, dest: Size + 40, tag: 0));
        Assert.Equal(Unsafe.MPI_ERR_RANK, error.ErrorClass);
        Assert.Contains($"{Size + 40}", error.Message, StringComparison.Ordinal);
        Assert.Equal(Unsafe.MPI_ERR_TAG, Assert.Throws<MpiException>(() => World.ImmediateSend("x", 0, -9)).ErrorClass);
        Assert.Throws<ArgumentNullException>(() => World.Send((int[])null!, 0, 0));
    }

    [Fact]
    public void ARingOfLargeExchangesDoesNotDeadlock()
    {
        static string Text(int rank) => new((char)('a' + rank), 300_000);
        World.SendReceive(Text(Rank), Next, 1, Previous, 1, out string text, out CompletedStatus status);
        Assert.Equal((Text(Previous), Previous, 1), (text, status.Source, status.Count()));

        double[]? values = [.. Enumerable.Repeat<double>(Rank, 50_000)];
        World.SendReceive(values, Next, 2, Previous, 2, ref values);
        Assert.Equal(-1, values.AsSpan().IndexOfAnyExcept(Previous));
    }

    [Fact]
    public void MessagesWithNoProcessDoNothing()
    {
        const int Nobody = Unsafe.MPI_PROC_NULL;
        World.SendReceive("lost", Nobody, 0, Nobody, 0, out string text, out CompletedStatus status);
        Assert.Equal((null, Nobody, 0), (text, status.Source, status.Count()));
        Assert.Equal(0, World.Receive<int>(Nobody, 0));
        Assert.Equal(0, World.ImmediateReceive(Nobody, 0, new string[2]).Wait().Count());
    }

    [Fact]
    public void ObjectsFromAnySourceKeepTheirSenders()
    {
        static string Text(int rank, int number) => new((char)('a' + rank), 1 + (number * 30_000));
        var sends = new RequestList();
        for (int number = 0; number < 6; number++)
        {
            sends.Add(World.ImmediateSend(Text(Rank, number), 0, 0));
        }
        int[] seen = new int[Size];
        for (int i = 0; Rank == 0 && i < 6 * Size; i++)
        {
            World.Receive(Communicator.anySource, 0, out string text, out CompletedStatus status);
            Assert.Equal(Text(status.Source, seen[status.Source]++), text);
        }
        sends.WaitAll();
    }

    [Fact]
    public void AnObjectIsOneMessage()
    {
        Request send = World.ImmediateSend(new List<double[]> { new double[100_000] }, Next, 0);
        byte[]? bytes = null;
        World.Receive(Previous, 0, ref bytes);
        send.Wait();
        World.Barrier();
        Assert.Null(World.ImmediateProbe(Communicator.anySource, Communicator.anyTag));
        Assert.Equal(100_000, ObjectSerializer.Default.Deserialize<List<double[]>>(new MemoryStream(bytes))[0].Length);
    }

    [Fact]
    public void BlockingCallsOnSpansAllocateNothing()
    {
        static void Round(Span<double> buffer)
        {
            World.Send(buffer[..4], Next, 0);
            Assert.True(World.Receive(Previous, 0, buffer[4..]).Count == 4);
            World.Send(1L, Next, 1);
            World.Receive<long>(Previous, 1);
            World.Broadcast(buffer, 0);
            World.Allreduce(buffer, buffer, Operation<double>.Max);
            World.Allreduce(1, Operation<int>.Add);
        }

        // A collection that still runs in the background would disturb the count.
        CollectGarbage();
        Span<double> buffer = stackalloc double[8];
        Round(buffer);
        long before = GC.GetAllocatedBytesForCurrentThread();
        Round(buffer);
        Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
    }
}
