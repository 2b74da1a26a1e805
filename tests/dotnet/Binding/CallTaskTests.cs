using System.Diagnostics.CodeAnalysis;
using MPI.Calls;
using static MPI.Tests.Coupling;

namespace MPI.Tests;

/// <summary>Tasks, time limits and cancelling. A method that is held waits for a message from each client.</summary>
[Trait("needs", "peers")]
public class CallTaskTests
{
    private const int Entered = 1, Release = 2;

    internal interface IWorker
    {
        Task<IGather<int>> SumAsync(IReduce<int> numbers);

        Task FailAsync();

        IGather<int> Hold();

        /// <summary>Tells each client that it runs, and ends when it is cancelled.</summary>
        Task<IGather<int>> LingerAsync(CancellationToken token);
    }

    internal interface IWorkerClient : IWorker
    {
        IGather<int> Sum(int number);

        Task<IGather<int>> HoldAsync();

        IGather<int> Linger(CancellationToken token);
    }

    internal interface IMisplaced
    {
        [SuppressMessage("Design", "CA1068", Justification = "It is the mistake that is tested.")]
        void Run(CancellationToken token, int steps);
    }

    private static int Clients => Size - 1;

    [Fact]
    public void PendingCallsAreTasks() => WithWorker(async (client, worker, _) =>
    {
        Task<IGather<int>> declared = worker.SumAsync(Values.One(1));
        Task<IGather<int>> started = client.Start(() => worker.Sum(2)).AsTask();
        Task failed = worker.FailAsync();
        await Task.WhenAll(declared, started, client.Start(() => worker.Sum(3)).AsTask());
        Assert.Equal([Clients, 2 * Clients], [(await declared).Gather()[0], (await started).Gather()[0]]);
        Assert.EndsWith("no luck", (await Assert.ThrowsAsync<CallException>(() => failed)).Message);
        Assert.Throws<ArgumentException>(() => client.Start(worker.FailAsync, TestContext.Current.CancellationToken));
        Assert.Contains("must be the last", Assert.Throws<ArgumentException>(() => client.Proxy<IMisplaced>()).Message);
    });

    [Fact]
    [Trait("needs", "threads")]
    public void AnAwaitedCallBlocksNeitherItsThreadNorOtherCalls() => WithWorker(async (_, worker, bridge) =>
    {
        Task<IGather<int>> first = worker.HoldAsync();
        Task<IGather<int>>[] sums = [.. Enumerable.Range(0, 100).Select(i => worker.SumAsync(Values.One(i)))];
        Assert.False(first.IsCompleted);

        // The second hold is released by what follows the first, while this thread waits for it.
        Task releases = Task.Run(async () =>
        {
            bridge.Send(0, 0, Release);
            await first;
            bridge.Send(0, 0, Release);
        });
        worker.Hold();
        await releases;
        IGather<int>[] totals = await Task.WhenAll(sums);
        Assert.Equal(Enumerable.Range(0, 100).Select(i => i * Clients), totals.Select(total => total.Gather()[0]));
    });

    [Fact]
    public void ATimeLimitGivesUpACallAndLeavesTheServiceUsable() => WithWorker((client, worker, bridge) =>
    {
        Assert.Throws<ArgumentOutOfRangeException>(() => client.TimeLimit = TimeSpan.Zero);
        PendingCall held = client.Start(worker.Hold);
        client.TimeLimit = TimeSpan.FromMilliseconds(20);
        Assert.Equal(FailureCause.TimedOut, FailureOf(() => worker.Sum(1)).Cause);
        client.TimeLimit = null;
        bridge.Send(0, 0, Release);
        held.Wait();
        Assert.Equal([2 * Clients], worker.Sum(2).Gather());
        return Task.CompletedTask;
    });

    [Fact]
    public void ATokenCancelsAStartedCall() => WithWorker(async (client, worker, bridge) =>
    {
        using var source = new CancellationTokenSource();
        PendingCall<IGather<int>> call = client.Start(() => worker.Linger(default), source.Token);
        bridge.Receive<int>(0, Entered);
        await source.CancelAsync();
        await AssertCancelledAsync(call.AsTask(), bridge, source.Token);
        Assert.Equal([Clients], worker.Sum(1).Gather());
    });

    [Fact]
    [Trait("needs", "threads")]
    public void ATokenCancelsATaskAndABlockingCall() => WithWorker(async (_, worker, bridge) =>
    {
        Func<CancellationToken, Task>[] forms =
            [worker.LingerAsync, token => Task.Run(() => worker.Linger(token), token)];
        foreach (Func<CancellationToken, Task> linger in forms)
        {
            using var source = new CancellationTokenSource();
            Task call = linger(source.Token);
            bridge.Receive<int>(0, Entered);
            await source.CancelAsync();
            await AssertCancelledAsync(call, bridge, source.Token);
        }
    });

    [Fact]
    public void ATokenMayBeCancelledBeforeTheCall() => WithWorker(async (client, worker, bridge) =>
    {
        CancellationToken token = new(canceled: true);
        PendingCall held = client.Start(worker.Hold);
        await AssertCancelledAsync(client.Start(() => worker.Sum(1), token).AsTask(), bridge, token);
        held.Wait();
    });

    [Theory]
    [InlineData(false)]
    [InlineData(true)]
    public void ATokenEndsACallThatHoldsUpALaterCallOrTheStop(bool stops) => WithWorker((client, worker, bridge) =>
    {
        using var source = new CancellationTokenSource();
        PendingCall lingering = client.Start(() => worker.Linger(default), source.Token);
        bridge.Receive<int>(0, Entered);
        bridge.Send(0, 0, Release);
        source.CancelAfter(20);
        if (stops)
        {
            client.Stop();
        }
        else
        {
            Assert.Equal([Clients], worker.Sum(1).Gather());
        }

        // Another client's token may have ended the method first.
        Assert.True(Record.Exception(lingering.Wait) is null or OperationCanceledException);
        return Task.CompletedTask;
    });

    private static async Task AssertCancelledAsync(Task call, Intercommunicator bridge, CancellationToken token)
    {
        Exception? error = await Record.ExceptionAsync(() => call);
        Assert.Equal(token, Assert.IsAssignableFrom<OperationCanceledException>(error).CancellationToken);
        Assert.True(call.IsCanceled);
        bridge.Send(0, 0, Release);
    }

    private static void WithWorker(Func<CallClient, IWorkerClient, Intercommunicator, Task> script) => Run(
        (server, bridge) => server.Add<IWorker>(new Worker(server, bridge)),
        (client, bridge) => Task.Run(() => script(client, client.Proxy<IWorkerClient>("worker"), bridge)).Wait());

    private sealed class Worker(CallServer server, Intercommunicator bridge) : IWorker
    {
        public async Task<IGather<int>> SumAsync(IReduce<int> numbers)
        {
            await Task.Yield();
            return Values.One(numbers.Reduce((x, y) => x + y, 0));
        }

        public async Task FailAsync()
        {
            await Task.Yield();
            throw new InvalidOperationException("no luck");
        }

        public IGather<int> Hold()
        {
            for (int client = 0; client < Clients; client++)
            {
                bridge.Receive<int>(client, Release);
            }
            return Values.One(0);
        }

        public async Task<IGather<int>> LingerAsync(CancellationToken token)
        {
            for (int client = 0; client < Clients; client++)
            {
                bridge.Send(0, client, Entered);
            }
            while (Environment.Threading != Threading.Multiple && !server.IsCallCancelled)
            {
                Thread.Sleep(1);
            }
            await Assert.ThrowsAnyAsync<OperationCanceledException>(() => Task.Delay(Timeout.Infinite, token));

            // No client has the answer before all have given up.
            return Hold();
        }
    }
}
