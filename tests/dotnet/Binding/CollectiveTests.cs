namespace MPI.Tests;

/// <summary>
/// Each test runs for a number, a structure and an object. All three join by appending digits, which shows the order.
/// </summary>
public abstract class CollectiveTests<T>
{
    private static int Last => Size - 1;

    /// <summary>Rank r has r values where the lengths vary.</summary>
    private static int[] Counts => EachRank(rank => rank);

    [Fact]
    public void Broadcasts()
    {
        T value = Make(Rank + 1);
        World.Broadcast(ref value, Last);
        Assert.Equal(Make(Size), value);

        T[] values = Rank == Last ? Block(3) : new T[3], same = values;
        World.Broadcast(ref values, Last);
        Assert.Equal(Block(3), same);

        values = Rank == 0 ? Block(2) : null!;
        World.Broadcast<T[]>(ref values, 0);
        Assert.Equal(Block(2), values);
    }

    [Fact]
    public void Gathers()
    {
        T[] all = EachRank(rank => Make(rank + 1)), joined = [.. EachRank(Block).SelectMany(block => block)];
        Assert.Equal(Rank == Last ? all : null, World.Gather(Make(Rank + 1), Last));
        Assert.Equal(Rank == Last ? joined : null, World.GatherFlattened(Block(Rank), Last));
        Assert.Equal(all, World.Allgather(Make(Rank + 1)));
        Assert.Equal(joined, World.AllgatherFlattened(Block(Rank), Counts));
        Assert.Equal(
            all.SelectMany(value => new[] { value, value }), World.AllgatherFlattened([all[Rank], all[Rank]], 2));
    }

    [Fact]
    public void Scatters()
    {
        T[] joined = [.. EachRank(Block).SelectMany(block => block)];
        Assert.Equal(
            Make(Rank + 1), Rank == Last ? World.Scatter(EachRank(rank => Make(rank + 1))) : World.Scatter<T>(Last));
        Assert.Equal(Block(Rank), World.ScatterFromFlattened(Rank == 0 ? joined : null, Counts, 0));
        Assert.Equal(Block(2 * Size).Skip(2 * Rank).Take(2), World.ScatterFromFlattened(Block(2 * Size), 2, 0));
    }

    [Fact]
    public void Exchanges()
    {
        Assert.Equal(
            EachRank(rank => Make(10 + (10 * rank) + Rank)),
            World.Alltoall(EachRank(rank => Make(10 + (10 * Rank) + rank))));
        T[] sent = [.. EachRank(_ => Block(Rank)).SelectMany(block => block)];
        Assert.Equal(
            EachRank(Block).SelectMany(block => block), World.AlltoallFlattened(sent, EachRank(_ => Rank), Counts));
    }

    [Fact]
    public void ReducesInRankOrder()
    {
        T mine = Make(Rank + 1);
        Assert.Equal(Rank == Last ? Joined(Size) : default, World.Reduce(mine, Join, Last));
        Assert.Equal(Joined(Size), World.Allreduce(mine, Join));
        Assert.Equal([Joined(Size), Joined(Size)], World.Allreduce([mine, mine], Join));
        Assert.Equal(Joined(Rank + 1), World.Scan(mine, Join));
        Assert.Equal(Rank == 0 ? default : Joined(Rank), World.ExclusiveScan(mine, Join));
        Assert.Equal(Rank == 0 ? null : [Joined(Rank)], World.ExclusiveScan([mine], Join));
        Assert.Equal(
            Enumerable.Repeat(Joined(Size), Rank),
            World.ReduceScatter([.. Enumerable.Repeat(mine, Counts.Sum())], Join, Counts));
    }

    [Fact]
    public void OneArrayMayBeBothInputAndResult()
    {
        T[]? values = [Make(Rank + 1)];
        T[] same = values;
        World.Allreduce(values, Join, ref values);
        Assert.Same(same, values);
        Assert.Equal([Joined(Size)], values);

        values = EachRank(_ => Make(Rank + 1));
        World.Alltoall(values, ref values);
        Assert.Equal(EachRank(rank => Make(rank + 1)), values);
    }

    [Fact]
    public void BuffersAndCountsThatAreTooShortThrowBeforeAnythingIsSent()
    {
        Assert.Throws<ArgumentException>(() => World.Allgather<T>(Block(2), new T[(2 * Size) - 1]));
        Assert.Throws<ArgumentException>(() => World.Allreduce<T>(Block(2), new T[1], Join));
        Assert.Throws<ArgumentException>(() => World.Alltoall(Block(Size - 1)));
        Assert.Throws<ArgumentException>(() => World.AllgatherFlattened(Block(1), new int[Size - 1]));
        Assert.Throws<ArgumentOutOfRangeException>(() => World.AllgatherFlattened(Block(1), EachRank(_ => -1)));
        Assert.Equal(Unsafe.MPI_ERR_ROOT, Assert.Throws<MpiException>(() => World.Gather(Make(1), Size)).ErrorClass);
    }

    [Fact]
    [Trait("needs", "peers")]
    public void CollectivesCrossAnIntercommunicator()
    {
        // World rank 0 is alone on its side.
        bool alone = Rank == 0;
        using var side = (Intracommunicator)World.Split(alone ? 0 : 1, Rank)!;
        using var link = new Intercommunicator(side, 0, World, alone ? 1 : 0, tag: 0);
        T mine = Make(link.Rank + 1);
        T[] theirs = [.. Enumerable.Range(1, link.RemoteSize).Select(Make)];
        int fromMany = alone ? 0 : link.Rank == 0 ? Intercommunicator.Root : Intercommunicator.Null;
        int fromOne = alone ? Intercommunicator.Root : 0;

        Assert.Equal(theirs, link.Allgather(mine));
        Assert.Equal(theirs, link.Alltoall([.. theirs.Select(_ => mine)]));
        Assert.Equal(Joined(link.RemoteSize), link.Allreduce(mine, Join));
        Assert.Equal(alone ? theirs : null, link.Gather(mine, fromOne));
        Assert.Equal(alone ? Joined(Size - 1) : default, link.Reduce(mine, Join, fromOne));

        T value = Make(Rank + 5);
        link.Broadcast(ref value, fromMany);
        Assert.Equal(Make(Math.Max(Rank, 1) + 5), value);

        T[]? block = null;
        int[] counts = [.. Enumerable.Range(1, Size - 1)];
        if (alone)
        {
            link.Scatter(theirs);
            block = link.GatherFlattened<T>(counts);
            Assert.Equal(counts.SelectMany(Block), block);
            link.ScatterFromFlattened(block, counts);
            return;
        }
        Assert.Equal(mine, link.Scatter<T>(0));
        link.GatherFlattened(Block(Rank), 0);
        link.ScatterFromFlattened(counts, 0, ref block);
        Assert.Equal(Block(Rank), block);
    }

    protected abstract T Make(int number);

    protected abstract T Join(T lower, T higher);

    private T[] Block(int length) => [.. Enumerable.Range(10 * length, length).Select(Make)];

    private T Joined(int ranks) => Make(Enumerable.Range(1, ranks).Aggregate((digits, digit) => (10 * digits) + digit));
}

public class NumberCollectiveTests : CollectiveTests<long>
{
    public static long Append(long lower, long higher) => (lower * (long)Math.Pow(10, $"{higher}".Length)) + higher;

    protected override long Make(int number) => number;

    protected override long Join(long lower, long higher) => Append(lower, higher);
}

public class StructureCollectiveTests : CollectiveTests<(byte Mark, long Digits)>
{
    protected override (byte Mark, long Digits) Make(int number) => (7, number);

    protected override (byte Mark, long Digits) Join((byte Mark, long Digits) lower, (byte Mark, long Digits) higher) =>
        (lower.Mark, NumberCollectiveTests.Append(lower.Digits, higher.Digits));
}

public class ObjectCollectiveTests : CollectiveTests<string>
{
    protected override string Make(int number) => $"{number}";

    protected override string Join(string lower, string higher) => lower + higher;
}
