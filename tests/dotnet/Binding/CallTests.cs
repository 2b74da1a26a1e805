using MPI.Calls;
using static MPI.Tests.Coupling;

namespace MPI.Tests;

/// <summary>The last rank serves, and the others call.</summary>
[Trait("needs", "peers")]
public class CallTests
{
    internal interface IStore
    {
        IGather<Node?> Chain(IReduce<Node?> nodes);

        (IGather<Point>, IGather<long[]>) Echo(IGather<Point> points, IGather<long[]> rows);

        void Add(IReduce<int> amounts);

        IReduce<int> Total();
    }

    /// <summary>The same service as a client may see it, with two mistakes.</summary>
    internal interface IStoreClient
    {
        void Add(int amount);

        IScatter<int> Total();

        IGather<string> Chain(IScatter<string> nodes);

        IGather<int> Missing();
    }

    internal interface IUnclear
    {
        int Count(int items);
    }

    private static int Clients => Size - 1;

    [Fact]
    public void ObjectsAreFoldedInRankOrder() => WithStore((_, store) =>
    {
        Node? chain = Assert.Single(store.Chain(Values.One<Node?>(new(Rank, null))).Gather());
        Assert.Equal(Enumerable.Range(0, Clients).Aggregate((Node?)null, (next, rank) => new(rank, next)), chain);
    });

    [Fact]
    public void StructsAndArraysAreScattered() => WithStore((_, store) =>
    {
        long[] row = [.. Enumerable.Repeat(7L, 5000 * Rank)];
        var (points, rows) = store.Echo(Values.Each(new Point(Rank, 0.5)), Values.One(row));
        Assert.Equal([new Point(Rank, 0.5)], points.Gather());
        Assert.Equal(row, Assert.Single(rows.Gather()));
    });

    [Fact]
    public void StartedCallsAreAwaitedInAnyOrder() => WithStore((client, store) =>
    {
        PendingCall added = client.Start(() => store.Add(Values.One(2)));
        PendingCall<IReduce<int>> before = client.Start(store.Total);
        store.Add(Values.One(3));
        async Task<int> TotalAsync() => (await client.Start(store.Total)).Reduce(Operation<int>.Add, 0);
        Assert.Equal(5 * Clients, TotalAsync().Result);
        Assert.True(added.Test());
        added.Wait();
        client.Stop();
        Assert.Equal(2 * Clients, before.Wait().Reduce(Operation<int>.Add, 0));
        Assert.Same(before.Wait(), before.Wait());
        Assert.Throws<ObjectDisposedException>(store.Total);
    });

    [Fact]
    public void AValueThatOneClientCannotSendFailsAtAll() => WithStore((client, store) =>
    {
        long[] row = Rank == 0 ? null! : [];
        CallFailure failure = FailureOf(() => store.Echo(Values.One(new Point()), Values.One(row)));
        Assert.Equal((FailureCause.MethodFailed, false, 0), (failure.Cause, failure.AtServer, failure.Rank));
        Assert.Contains("null cannot be sent", failure.Message);
        Assert.Equal(FailureCause.WrongLength, FailureOf(() => store.Chain(Values.Each<Node?>(null, null))).Cause);
        Assert.Throws<ArgumentException>(() => client.Start(() => 1, TestContext.Current.CancellationToken));
        Assert.Equal(0, store.Total().Reduce(Operation<int>.Add, 0));
    });

    [Fact]
    public void AnExceptionArrivesAtTheNextCall() => WithStore((_, store) =>
    {
        store.Add(Values.One(-1));
        Assert.Equal(
            "server 0 in an earlier call of Store.Add: System.ArithmeticException: in debt",
            Assert.Throws<CallException>(store.Total).Message);
        Assert.Equal(0, store.Total().Reduce(Operation<int>.Add, 0));
    });

    [Fact]
    public void TheSidesMayHaveTheirOwnInterfaces() => WithStore((client, _) =>
    {
        IStoreClient store = client.Proxy<IStoreClient>("store");
        Assert.Equal(FailureCause.UnknownMethod, FailureOf(() => store.Missing()).Cause);
        Assert.Equal(FailureCause.WrongSignature, FailureOf(() => store.Chain(Values.One("x"))).Cause);
        store.Add(4);
        Assert.Equal([4 * Clients], store.Total().Gather());
        Assert.Equal([0], client.Proxy<IStoreClient>("spare").Total().Gather());
        var unclear = Assert.Throws<ArgumentException>(() => client.Proxy<IUnclear>());
        Assert.Contains("IUnclear.Count: the receiver must", unclear.Message);
    });

    private static void WithStore(Action<CallClient, IStore> script) => Run(
        (server, _) => server.Add<IStore>(new Store()).Add<IStore>(new Store(), "spare"),
        (client, _) => script(client, client.Proxy<IStore>()));

    internal readonly record struct Point(int X, double Y);

    internal sealed record Node(int Rank, Node? Next);

    private sealed class Store : IStore
    {
        private int total;

        public IGather<Node?> Chain(IReduce<Node?> nodes) =>
            Values.One(nodes.Reduce((chain, node) => node! with { Next = chain }, null));

        public (IGather<Point>, IGather<long[]>) Echo(IGather<Point> points, IGather<long[]> rows)
        {
            CollectGarbage();
            return (Values.Each(points.Gather()), Values.Each<long[]>(rows.Gather()));
        }

        // The server must wait for its end, and catch its exception, although it gives no task.
        public async void Add(IReduce<int> amounts)
        {
            await Task.Delay(10);
            int sum = amounts.Reduce(Operation<int>.Add, total);
            total = sum >= 0 ? sum : throw new ArithmeticException("in debt");
        }

        public IReduce<int> Total() => Values.One(total);
    }
}
