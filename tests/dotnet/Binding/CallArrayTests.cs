using MPI.Calls;
using static MPI.Tests.Coupling;

namespace MPI.Tests;

[Trait("needs", "peers")]
public class CallArrayTests
{
    // Large enough for the pieces to travel without a copy.
    private static readonly long[] Shape = [13, 11, 37];

    private static readonly Layout[] Layouts =
    [
        (rank, ranks) => ArrayPart.Of(Axis.Whole(13), Axis.Even(11, rank, ranks), Axis.Whole(37)),
        (rank, ranks) =>
            ArrayPart.Of(ArrayOrder.ColumnMajor, Axis.Cyclic(13, 2, rank, ranks), Axis.Whole(11), Axis.Whole(37)),
        (rank, ranks) => ArrayPart.Of(Axis.Whole(13), Axis.Whole(11), Axis.Cyclic(37, 40, rank, ranks)),
        (rank, ranks) => ArrayPart.List(Shape, Dealt(rank, ranks)),
        (rank, ranks) => ArrayPart.List(Shape, Dealt(rank, ranks), ArrayOrder.ColumnMajor),
    ];

    private delegate ArrayPart Layout(int rank, int ranks);

    internal interface IGrid
    {
        DistributedArray<long> Negate(DistributedArray<long> grid);

        /// <summary>Also gives the number of arrays that the server has seen.</summary>
        (DistributedArray<long>, IGather<int>) NegateInPlace([Reused] DistributedArray<long> grid);

        IGather<int> Rearrange(IGather<int> layout);
    }

    internal interface IGridClient : IGrid
    {
        [return: Reused]
        Task<DistributedArray<long>> NegateAsync(DistributedArray<long> grid);

        Task<(DistributedArray<long> Grid, IGather<int>)> NegateInPlaceAsync(DistributedArray<long> grid);
    }

    [Fact]
    public void APartTellsItsIndices()
    {
        Axis[] axes = [Axis.Cyclic(7, 2, 1, 2), new(5, 3, 2)];
        Assert.Equal(["2 3", "2 4", "3 3", "3 4", "6 3", "6 4"], Indices(ArrayPart.Of(axes)));
        Assert.Equal(["2 3", "3 3", "6 3", "2 4", "3 4", "6 4"], Indices(ArrayPart.Of(ArrayOrder.ColumnMajor, axes)));
        Assert.Equal(["1 4", "0 0"], Indices(ArrayPart.List([7, 5], [9, 0])));
        Assert.Equal(["2 1", "0 0"], Indices(ArrayPart.List([7, 5], [9, 0], ArrayOrder.ColumnMajor)));
        var (_, first, total) = new DistributedArray<int>(new int[6], ArrayPart.Of(axes));
        Assert.Equal((13, 35), (first, total));

        Assert.Throws<ArgumentException>(() => ArrayPart.Of(new Axis(5, 4, 2)));
        Assert.Throws<ArgumentException>(() => ArrayPart.Of());
        Assert.Throws<ArgumentException>(() => ArrayPart.List([7, 5], [35]));
        Assert.Throws<ArgumentOutOfRangeException>(() => Axis.Even(5, 2, 2));
    }

    [Fact]
    public void AnArrayTravelsAsAnObjectWithItsPart() => WithGrid((_, grid, bridge) =>
    {
        foreach (Layout layout in Layouts)
        {
            ArrayPart own = layout(bridge.Rank, bridge.Size);
            DistributedArray<long> copy = Sent(grid.Negate(Filled(own, 1)));
            CollectGarbage();
            AssertHolds(own, 1, grid.Negate(copy));
        }
    });

    [Fact]
    public void LentArraysOutliveCollections() => WithGrid((_, grid, bridge) =>
    {
        ArrayPart own = Layouts[0](bridge.Rank, bridge.Size);
        Task<(DistributedArray<long> Grid, IGather<int>)>[] calls =
            [.. Enumerable.Range(1, 6).Select(factor => grid.NegateInPlaceAsync(Filled(own, factor)))];
        CollectGarbage();
        foreach ((int index, var call) in calls.Index())
        {
            AssertHolds(own, -1 - index, call.Result.Grid);
        }
    });

    [Fact]
    public void EveryLayoutReachesEveryOther() => WithGrid((client, grid, bridge) =>
    {
        for (int served = 0; served < Layouts.Length; served++)
        {
            grid.Rearrange(Values.One(served));
            foreach ((int index, Layout layout) in Layouts.Index())
            {
                ArrayPart own = layout(bridge.Rank, bridge.Size);
                client.Want(grid, nameof(IGrid.Negate), null);
                AssertHolds(own, -1, grid.Negate(Filled(own, 1)));

                ArrayPart wanted = Layouts[(index + 1) % Layouts.Length](0, 2);
                client.Want(grid, nameof(IGrid.Negate), wanted);
                AssertHolds(wanted, -1, client.Start(() => grid.Negate(Filled(own, 1))).Wait());
            }
        }
    });

    [Fact]
    public void ReusedArraysAreNotFilledWhileTheyAreSent() => WithGrid((client, grid, bridge) =>
    {
        const int Calls = 4, Rounds = 5;
        ArrayPart own = Layouts[0](bridge.Rank, bridge.Size);
        var pending = Enumerable.Range(1, Calls)
            .Select(factor => client.Start(() => grid.NegateInPlace(Filled(own, factor)))).ToArray();
        for (int factor = Calls; factor > 0; factor--)
        {
            AssertHolds(own, -factor, pending[factor - 1].Wait().Item1);
        }
        int[] seen = [];
        for (int round = 0; round < Rounds; round++)
        {
            (DistributedArray<long> negated, IGather<int> arrays) = grid.NegateInPlace(Filled(own, round));
            AssertHolds(own, -round, negated);
            seen = arrays.Gather();
        }
        Assert.All(seen, arrays => Assert.InRange(arrays, 1, Calls + 1));

        DistributedArray<long> first = grid.NegateAsync(Filled(own, 1)).Result;
        DistributedArray<long> second = grid.NegateAsync(first).Result;
        Assert.Same(first.Block, second.Block);
        AssertHolds(own, 1, second);
    });

    [Fact]
    public void AStartedCallHasCopiedItsArguments() => WithGrid((client, grid, bridge) =>
    {
        ArrayPart own = Layouts[0](bridge.Rank, bridge.Size);
        DistributedArray<long> sent = Filled(own, 1);
        PendingCall<DistributedArray<long>> call = client.Start(() => grid.Negate(sent));
        Array.Clear(sent.Block);
        CollectGarbage();
        client.Stop();
        AssertHolds(own, -1, call.Wait());
    });

    [Fact]
    public void PartsThatDoNotFitFailTheCall() => WithGrid((client, grid, bridge) =>
    {
        ArrayPart own = Layouts[0](bridge.Rank, bridge.Size);
        Assert.Contains("has 1 elements, but its part has", FailureOf(() => grid.Negate(new([1], own))).Message);
        ArrayPart half = Layouts[0](bridge.Rank, 2 * bridge.Size);
        Assert.Equal(FailureCause.WrongLength, FailureOf(() => grid.Negate(Filled(half, 1))).Cause);
        ArrayPart flat = ArrayPart.Of(Axis.Even(4, bridge.Rank, bridge.Size));
        Assert.Contains("it has 1 dimensions", FailureOf(() => grid.Negate(Filled(flat, 1))).Message);
        Assert.Throws<ArgumentException>(() => client.Want(grid, nameof(IGrid.Rearrange), own));
        Assert.Throws<ArgumentException>(() => client.Want(grid, nameof(IGrid.NegateInPlace), own, result: 1));
        Assert.Throws<ArgumentException>(() => client.Want(grid, "Missing", own));
        AssertHolds(own, -1, grid.Negate(Filled(own, 1)));
    });

    private static long[] Dealt(int rank, int ranks) =>
        [.. Enumerable.Range(0, 13 * 11 * 37).Where(n => n / 3 % ranks == rank).Reverse().Select(n => (long)n)];

    private static IEnumerable<long[]> Places(ArrayPart part) =>
        Enumerable.Range(0, (int)part.Count).Select(position => part.IndicesAt(position));

    private static IEnumerable<string> Indices(ArrayPart part) => Places(part).Select(at => string.Join(' ', at));

    private static DistributedArray<long> Filled(ArrayPart part, long factor) =>
        new([.. Places(part).Select(at => factor * at.Aggregate(1L, (number, index) => (100 * number) + index))], part);

    private static void AssertHolds(ArrayPart part, long factor, DistributedArray<long> array)
    {
        Assert.Equal(Shape, array.Part.Shape);
        long[] expected = Filled(part, factor).Block;
        Assert.True(expected.AsSpan().SequenceEqual(Filled(array.Part, factor).Block), "Another part has arrived.");
        Assert.Equal(expected.AsSpan(), array.Block.AsSpan());
    }

    private static void WithGrid(Action<CallClient, IGridClient, Intercommunicator> script)
    {
        for (int servers = 1; servers < Size; servers++)
        {
            Run(
                (server, bridge) =>
                {
                    var grid = new Grid(server, bridge);
                    server.Add<IGrid>(grid).Choose(nameof(IGrid.Negate), grid.Choose);
                },
                (client, bridge) => script(client, client.Proxy<IGridClient>("grid"), bridge),
                servers);
        }
    }

    private sealed class Grid(CallServer server, Intercommunicator bridge) : IGrid
    {
        private readonly HashSet<long[]> seen = [];
        private Layout layout = Layouts[0];

        public ArrayPart Choose(IEnumerable<long> shape) => shape.SequenceEqual(Shape)
            ? layout(bridge.Rank, bridge.Size)
            : throw new ArgumentException($"it has {shape.Count()} dimensions");

        public DistributedArray<long> Negate(DistributedArray<long> grid)
        {
            AssertHolds(Choose(Shape), Math.Sign(grid.Block.FirstOrDefault()), grid);
            return grid with { Block = Array.ConvertAll(grid.Block, number => -number) };
        }

        public (DistributedArray<long>, IGather<int>) NegateInPlace(DistributedArray<long> grid)
        {
            Assert.Equal([Axis.Even(13, bridge.Rank, bridge.Size), Axis.Whole(11), Axis.Whole(37)], grid.Part.Axes);
            for (int i = 0; i < grid.Block.Length; i++)
            {
                grid.Block[i] *= -1;
            }
            seen.Add(grid.Block);
            return (grid, Values.One(seen.Count));
        }

        public IGather<int> Rearrange(IGather<int> layout)
        {
            this.layout = Layouts[layout.Gather()[0]];
            server.ChooseAgain();
            return Values.One(0);
        }
    }
}
