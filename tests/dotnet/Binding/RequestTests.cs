using System.Runtime.CompilerServices;

namespace MPI.Tests;

public class RequestTests
{
    private static string Large(int rank) => new((char)('a' + rank), 200_000);

    [Fact]
    public void ACompleteRequestCanBeAskedAgain()
    {
        int calls = 0;
        ReceiveRequest receive = World.ImmediateReceive<string>(Previous, 0, _ => calls++);
        Assert.Null(receive.Test());
        World.Barrier();
        World.Send($"from {Rank}", Next, 0);
        CompletedStatus status = receive.Wait();
        Assert.Same(status, receive.Test());
        Assert.Same(status, receive.Test());
        Assert.Equal(($"from {Previous}", $"from {Previous}", 1), (receive.GetValue(), receive.GetValue(), calls));
    }

    [Fact]
    public void AFailedRequestThrowsAtEveryLook()
    {
        Request receive = World.ImmediateReceive(Previous, 0, new int[1]);
        World.Send([1, 2], Next, 0);
        Assert.Throws<MessageTruncatedException>(receive.Wait);
        Assert.Throws<MessageTruncatedException>(receive.Test);
    }

    [Fact]
    public void ObjectReceivesMatchInTheOrderPosted()
    {
        ReceiveRequest first = World.ImmediateReceive<string>(Communicator.anySource, Communicator.anyTag);
        ReceiveRequest second = World.ImmediateReceive<int>(Previous, 0);
        ReceiveRequest third = World.ImmediateReceive<string>(Previous, 0);
        World.Send("first", Next, 0);
        World.Send(2, Next, 0);
        World.Send("third", Next, 0);
        World.Send("fourth", Next, 0);
        Assert.Equal("fourth", World.Receive<string>(Previous, 0));
        Assert.Equal(["third", 2, "first"], [third.GetValue(), second.GetValue(), first.GetValue()]);
    }

    [Theory]
    [Trait("needs", "peers")]
    [InlineData("barrier")]
    [InlineData("receive")]
    [InlineData("split")]
    public void PendingObjectReceivesAdvanceInOtherCalls(string call)
    {
        // The send is too large to complete without its receive, and rank 0 waits for what comes after it.
        ReceiveRequest? receive = Rank == 0 ? World.ImmediateReceive<string>(1, 0) : null;
        if (Rank == 1)
        {
            World.Send(Large(1), 0, 0);
        }
        switch (call)
        {
            case "barrier":
                World.Barrier();
                break;
            case "receive":
                World.SendReceive(0, Previous, 1, Next, 1, out _);
                break;
            default:
                World.Split(0, 0)!.Dispose();
                break;
        }
        Assert.Equal(Rank == 0 ? Large(1) : null, receive?.GetValue());
    }

    [Fact]
    [Trait("needs", "solitude")]
    public void TenThousandObjectReceivesCanBePending()
    {
        ReceiveRequest[] receives =
            [.. Enumerable.Range(0, 10_000).Select(tag => World.ImmediateReceive<string>(0, tag))];
        for (int tag = receives.Length - 1; tag >= 0; tag--)
        {
            World.Send($"{tag}", 0, tag);
            Assert.Equal($"{tag}", receives[tag].GetValue());
        }
    }

    [Fact]
    public void AnObjectAboveTheLimitIsTruncated()
    {
        using var comm = (Communicator)World.Clone();
        comm.Serialization.ImmediateReceiveLimit = 1000;
        Request receive = comm.ImmediateReceive<string>(Previous, 0);
        comm.Send(new string('x', 2000), Next, 0);
        Assert.Throws<MessageTruncatedException>(receive.Wait);

        comm.Serialization.ImmediateReceiveLimit = 1L << 60;
        var error = Assert.Throws<InsufficientMemoryException>(() => comm.ImmediateReceive<string>(Previous, 0));
        Assert.Contains("ImmediateReceiveLimit", error.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void CancelledReceivesLeaveMessagesToLaterOnes()
    {
        ReceiveRequest[] receives =
        [
            World.ImmediateReceive<int>(Previous, 0),
            World.ImmediateReceive<string>(Previous, 0),
            World.ImmediateReceive(Previous, 0, new string[1]),
        ];
        foreach (ReceiveRequest receive in receives)
        {
            receive.Cancel();
            Assert.True(receive.Wait().Cancelled);
            Assert.Throws<InvalidOperationException>(receive.GetValue);
        }
        World.Barrier();
        World.Send("kept", Next, 0);
        Assert.Equal("kept", World.Receive<string>(Previous, 0));
    }

    [Fact]
    public void AListGivesEachRequestOnce()
    {
        var list = new RequestList();
        Request[] receives = [.. Enumerable.Range(0, 4).Select(tag => World.ImmediateReceive<string>(Previous, tag))];
        Array.ForEach(receives, list.Add);
        Assert.Equal((null, null, null), (list.TestAny(), list.TestSome(), list.TestAll()));
        void Release(int tag)
        {
            World.Barrier();
            World.Send("go", Next, tag);
        }

        Release(2);
        Assert.Same(receives[2], list.WaitAny());
        Release(0);
        Assert.Equal([receives[0]], list.WaitSome());
        Release(3);
        Release(1);
        Assert.Equal([receives[1], receives[3]], list.WaitAll());
        Assert.Equal(0, list.Count);
        Assert.Throws<InvalidOperationException>(list.WaitAny);
    }

    [Fact]
    public void AListMayHoldARequestTwice()
    {
        var list = new RequestList();
        Request receive = World.ImmediateReceive<int>(Previous, 0);
        list.Add(receive);
        list.Add(receive);
        World.Send(1, Next, 0);
        Assert.Equal([receive, receive], [list.WaitAny(), list.WaitAny()]);
    }

    [Fact]
    public void WaitingForAllRunsActionsAsTheirMessagesCome()
    {
        var list = new RequestList();
        ReceiveRequest answer = World.ImmediateReceive<int>(Next, 1);
        list.Add(answer);
        list.Add(World.ImmediateReceive<int>(Previous, 0, question => World.Send(question + 1, Previous, 1)));
        World.Send(41, Next, 0);
        list.WaitAll();
        Assert.Equal(42, answer.GetValue());
    }

    [Fact]
    public void AListKeepsTheOthersWhenOneRequestFails()
    {
        var list = new RequestList();
        ReceiveRequest good = World.ImmediateReceive<int>(Previous, 1);
        list.Add(World.ImmediateReceive(Previous, 0, new int[1]));
        list.Add(good);
        World.Send([1, 2], Next, 0);
        Assert.Throws<MessageTruncatedException>(list.WaitAny);
        World.Barrier();
        World.Send(5, Next, 1);
        Assert.Equal([good], list.WaitAll());
    }

    [Fact]
    public void BuffersOfDroppedRequestsStayPinnedUntilComplete()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static WeakReference SendAndForget()
        {
            // Too large to leave at once, and small enough for the collector to move.
            int[] values = [.. Enumerable.Range(Rank, 20_000)];
            World.ImmediateSend(values, Next, 0);
            return new(values);
        }

        WeakReference buffer = SendAndForget();
        CollectGarbage();
        World.Group.Dispose();
        CollectGarbage();
        World.Barrier();
        int[]? received = null;
        World.Receive(Previous, 0, ref received);
        Assert.Equal(Enumerable.Range(Previous, 20_000), received);

        // Another dropped handle makes the binding look at its orphans again. MPI does not say at which look the sender
        // learns that the message has been received.
        World.Barrier();
        bool IsReleased()
        {
            DropAHandle();
            CollectGarbage();
            World.Group.Dispose();
            CollectGarbage();
            return !buffer.IsAlive;
        }

        Assert.True(SpinWait.SpinUntil(IsReleased, TimeSpan.FromMinutes(1)));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void DropAHandle() => _ = World.Group;
}
