namespace MPI.Tests;

public class AwaitTests
{
    private static CancellationToken TestEnd => TestContext.Current.CancellationToken;

    [Fact]
    public async Task RequestsCanBeAwaitedAtEveryLevel()
    {
        ReceiveRequest receive = World.ImmediateReceive<string>(Previous, 2);
        await World.ImmediateSend($"{Rank}", Next, 2);
        CompletedStatus status = await receive;
        Assert.Equal((Previous, $"{Previous}"), (status.Source, receive.GetValue()));
    }

    [Fact]
    public void AnAsynchronousActionEndsBeforeTheWaitDoes()
    {
        int sum = 0;
        async ValueTask AddAsync(int value)
        {
            await Task.Delay(20, TestEnd);
            sum += value;
        }

        Action<int> declaredAsAction = async value => await AddAsync(value);
        Request[] receives =
        [
            World.ImmediateReceive<int>(Previous, 0, async value => await AddAsync(value)),
            World.ImmediateReceive<int>(Previous, 0, value => AddAsync(value)),
            World.ImmediateReceive(Previous, 0, declaredAsAction),
        ];
        foreach ((int before, Request receive) in receives.Index())
        {
            World.Send(1, Next, 0);
            receive.Wait();
            Assert.Equal(before + 1, sum);
        }
    }

    [Fact]
    public async Task ValueTasksCarryDataAndErrors()
    {
        double[] received = new double[50_000];
        ValueTask<MessageStatus> receive = World.ReceiveAsync<double>(Previous, 0, received);
        await World.SendAsync<double>(Enumerable.Repeat<double>(Rank, 40_000).ToArray(), Next, 0);
        Assert.Equal((40_000, Previous), ((await receive).Count, received[39_999]));

        receive = World.ReceiveAsync(Previous, 0, received.AsMemory(0, 1));
        await World.SendAsync<double>(new double[2], Next, 0);
        await Assert.ThrowsAsync<MessageTruncatedException>(receive.AsTask);

        string[] words = new string[2];
        receive = World.ReceiveAsync<string>(Previous, 0, words);
        await World.SendAsync<string>(new[] { "one" }, Next, 0);
        Assert.Equal((1, "one"), ((await receive).Count, words[0]));
    }

    [Fact]
    [Trait("needs", "solitude")]
    public async Task ValueTasksAllocateNothing()
    {
        // A collection that still runs in the background would disturb the count.
        CollectGarbage();
        Memory<long> buffer = new long[2];
        long before = 0;
        for (int round = 0; round < 3; round++)
        {
            before = GC.GetAllocatedBytesForCurrentThread();
            ValueTask<MessageStatus> receive = World.ReceiveAsync(0, 0, buffer[1..]);
            await World.SendAsync<long>(buffer[..1], 0, 0);
            await receive;
        }
        Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
    }

    [Fact]
    [Trait("needs", "solitude")]
    public async Task ATaskNeedsThreads()
    {
        Request barrier = World.ImmediateBarrier();
        var error = await Assert.ThrowsAsync<InvalidOperationException>(() => barrier.WaitAsync(TestEnd));
        Assert.Contains("Threading.Multiple", error.Message, StringComparison.Ordinal);
        barrier.Wait();
    }

    [Fact]
    [Trait("needs", "threads")]
    public async Task AwaitingBlocksNobody()
    {
        static async Task<int> Listen(int tag)
        {
            if (tag % 2 == 0)
            {
                ReceiveRequest receive = World.ImmediateReceive<int>(Previous, tag);
                await receive;
                return (int)receive.GetValue();
            }
            int[] value = new int[1];
            await World.ReceiveAsync<int>(Previous, tag, value);
            return value[0];
        }

        Task<int>[] listeners = [.. Enumerable.Range(0, 200).Select(Listen)];
        Assert.DoesNotContain(listeners, listener => listener.IsCompleted);
        await World.ImmediateBarrier();
        for (int tag = listeners.Length - 1; tag >= 0; tag--)
        {
            World.Send(3 * tag, Next, tag);
        }
        Assert.Equal(Enumerable.Range(0, 200).Select(tag => 3 * tag), await Task.WhenAll(listeners));
    }

    [Fact]
    [Trait("needs", "threads")]
    public async Task AwaitsThatPollAndAwaitsThatSuspendMix()
    {
        static async Task CirculateAsync(int tag)
        {
            int[] sent = [0], received = [0];
            for (int round = 0; round < 300; round++)
            {
                sent[0] = round + Rank;
                Task<MessageStatus> receive = World.ReceiveAsync<int>(Previous, tag, received).AsTask();
                await World.ImmediateSend(sent, Next, tag);
                Assert.Equal((1, round + Previous), ((await receive).Count, received[0]));
            }
        }

        await Task.WhenAll(Enumerable.Range(0, 4).Select(tag => Task.Run(() => CirculateAsync(tag), TestEnd)));
    }

    [Fact]
    [Trait("needs", "threads")]
    public async Task ATokenCancelsAnAwaitedReceive()
    {
        using var patience = new CancellationTokenSource();
        Request receive = World.ImmediateReceive<string>(Previous, 0);
        Task waiting = receive.WaitAsync(patience.Token);
        Assert.Null(receive.Test());
        await patience.CancelAsync();
        await Assert.ThrowsAnyAsync<OperationCanceledException>(() => waiting);
        Assert.True(receive.Wait().Cancelled);
    }

    [Fact]
    [Trait("needs", "threads")]
    public async Task ThreadsThatShareATagNeverMixObjects()
    {
        const int Threads = 3, Each = 8;
        static string Text(int number) => new((char)('A' + number), 1 + (number * 5_000));
        static Task<T> OnThread<T>(Func<T> work) =>
            Task.Factory.StartNew(work, TestEnd, TaskCreationOptions.LongRunning, TaskScheduler.Default);
        static string[] Receive() => [.. Enumerable.Range(0, Each).Select(i => i % 2 == 0
            ? World.Receive<string>(Communicator.anySource, 0)
            : (string)World.ImmediateReceive<string>(Communicator.anySource, 0).GetValue())];

        Task<string[]>[] receivers = [.. Enumerable.Range(0, Threads).Select(_ => OnThread(Receive))];
        Parallel.For(0, Threads * Each, number => World.Send(Text(number), Next, 0));
        IEnumerable<string> received = (await Task.WhenAll(receivers)).SelectMany(texts => texts);
        Assert.Equal(Enumerable.Range(0, Threads * Each).Select(Text), received.OrderBy(text => text.Length));
    }
}
