using System.Numerics;

namespace MPI.Tests;

public class OperationTests
{
    [Fact]
    public void MpiAndCSharpAgreeOnEveryPredefinedOperation()
    {
        static void Agree<T>(Func<int, T> valueOf, params ReductionOperation<T>[] operations)
        {
            foreach (ReductionOperation<T> op in operations)
            {
                Assert.NotEqual(Unsafe.MPI_OP_NULL, Operation<T>.GetPredefinedOperation(op));
                Assert.Equal(EachRank(valueOf).Aggregate(op.Invoke), World.Allreduce(valueOf(Rank), op));
            }
        }

        static void Integers<T>()
            where T : IBinaryInteger<T> => Agree(
            rank => T.CreateTruncating(rank == 0 ? -3 : rank), Operation<T>.Min, Operation<T>.Max, Operation<T>.Add,
            Operation<T>.Multiply, Operation<T>.LogicalAnd, Operation<T>.LogicalOr, Operation<T>.BitwiseAnd,
            Operation<T>.BitwiseOr, Operation<T>.ExclusiveOr);

        Integers<byte>();
        Integers<short>();
        Integers<int>();
        Integers<ulong>();
        Integers<nuint>();
        Agree(rank => rank + 0.5, Operation<double>.Min, Operation<double>.Max, Operation<double>.Multiply);
        Agree(rank => rank == 1, Operation<bool>.LogicalAnd, Operation<bool>.LogicalOr);
        Agree(rank => new Complex(rank, 1), Operation<Complex>.Add, Operation<Complex>.Multiply);
    }

    [Fact]
    public void OtherTypesUseTheirOwnOperators()
    {
        Assert.Equal(0.1m * Size, World.Allreduce(0.1m, Operation<decimal>.Add));
        Assert.Equal(TimeSpan.FromDays(Size - 1), World.Allreduce(TimeSpan.FromDays(Rank), Operation<TimeSpan>.Max));
        Assert.Equal(
            BigInteger.Pow(10, 30 * Size), World.Allreduce(BigInteger.Pow(10, 30), Operation<BigInteger>.Multiply));
        Assert.Equal(string.Concat(EachRank(rank => rank)), World.Allreduce($"{Rank}", Operation<string>.Add));
        Assert.Equal(Size % 2 == 1, World.Allreduce(true, Operation<bool>.ExclusiveOr));
        Assert.Equal(FileAccess.Read, World.Allreduce(FileAccess.Read, Operation<FileAccess>.BitwiseOr));
        Assert.Throws<NotSupportedException>(() => Operation<Guid>.Multiply);
    }

    [Fact]
    public void AnOperationMayChangeItsLeftOperand()
    {
        static List<int> Extend(List<int> lower, List<int> higher)
        {
            lower.AddRange(higher);
            return lower;
        }

        List<int> mine = [Rank];
        Assert.Equal(Enumerable.Range(0, Rank + 1), World.Scan(mine, Extend));
        Assert.Equal([Rank], mine);
    }

    [Fact]
    [Trait("needs", "peers")]
    public void AnExceptionInAnOperationReachesTheCaller()
    {
        Exception? error = Record.Exception(() => World.Allreduce(0, (x, y) => x / y));
        Assert.True(error is null or DivideByZeroException, $"{error}");
        Assert.True(World.Allreduce(error is not null, Operation<bool>.LogicalOr));
    }

    [Fact]
    public void LongReductionsRunEveryKindOfDelegate()
    {
        static long Static(long lower, long higher) => (lower & 0xff00) | (higher & 0xff);

        // Each of these takes bits from both ends, so the order matters. They do enough to get loops of their own.
        ReductionOperation<long> Closure(long mask) => (lower, higher) => (lower & ~mask) | (higher & mask);
        ReductionOperation<long>[] operations =
        [
            Static, Closure(0x0f), Closure(0xf0), Static + Closure(0x3c), new Mask(0x33).Blend,
            ((Blender)new Reversed()).Blend, Operation<long>.ExclusiveOr.Invoke,
        ];
        static long ValueOf(int rank, int index) => (index * 7919L) + (rank * 0x5a5b);
        long[] mine = [.. Enumerable.Range(0, 100_001).Select(index => ValueOf(Rank, index))];
        foreach (ReductionOperation<long> op in operations)
        {
            long[] expected = [.. mine.Select((_, at) => EachRank(rank => ValueOf(rank, at)).Aggregate(op.Invoke))];
            for (int round = 0; round < 12; round++)
            {
                Assert.True(expected.AsSpan().SequenceEqual(World.Allreduce(mine, op)), $"{op.Method}, round {round}");
            }
        }
    }

    [Fact]
    public void AnOperationOfADroppedRequestCanBeUsedAgain()
    {
        static ushort Last(ushort lower, ushort higher) => higher;
        ushort[] result = [0];
        Action drop = () => World.ImmediateAllreduce(new ushort[] { 7 }, result.AsMemory(), Last);
        drop();
        for (int round = 0; round < 4; round++)
        {
            CollectGarbage();
            World.ImmediateBarrier().Wait();
            Assert.Equal(Size - 1, World.Allreduce((ushort)Rank, Last));
        }
    }

    [Fact]
    public async Task NonblockingCollectivesGiveWhatBlockingOnesDo()
    {
        int[] counts = EachRank(rank => rank + 1), own = EachRank(_ => Rank + 1), pairs = EachRank(_ => 2);
        int[] data = [.. Enumerable.Range(100 * Rank, (Size + 2) * Size)];
        Memory<int> mine = data.AsMemory(0, Rank + 1), two = data.AsMemory(0, 2);
        ReductionOperation<int> last = (_, higher) => higher, add = Operation<int>.Add;
        (Func<Memory<int>, Request> Start, Action<int[]> Do)[] forms =
        [
            (to => World.ImmediateGather(two, to, 0), to => World.Gather<int>(two.Span, to, 0)),
            (to => World.ImmediateGather(mine, to, counts, 0), to => World.Gather<int>(mine.Span, to, counts, 0)),
            (to => World.ImmediateAllgather(two, to), to => World.Allgather<int>(two.Span, to)),
            (to => World.ImmediateAllgather(mine, to, counts), to => World.Allgather<int>(mine.Span, to, counts)),
            (to => World.ImmediateScatter(data, to[..2], 0), to => World.Scatter(data, to.AsSpan(0, 2), 0)),
            (to => World.ImmediateScatter(data, pairs, to[..2], 0),
                to => World.Scatter(data, pairs, to.AsSpan(0, 2), 0)),
            (to => World.ImmediateAlltoall(data, to), to => World.Alltoall<int>(data, to)),
            (to => World.ImmediateAlltoall(data, counts, to, own), to => World.Alltoall<int>(data, counts, to, own)),
            (to => World.ImmediateReduce(data, to, add, 0), to => World.Reduce(data, to, add, 0)),
            (to => World.ImmediateAllreduce(data, to, last), to => World.Allreduce(data, to, last)),
            (to => World.ImmediateReduceScatter(data, to, add, counts),
                to => World.ReduceScatter(data, to, add, counts)),
            (to => World.ImmediateScan(data, to, add), to => World.Scan(data, to, add)),
            (to => World.ImmediateExclusiveScan(data, to, last), to => World.ExclusiveScan(data, to, last)),
        ];
        int[][] results = [.. forms.Select(_ => new int[data.Length])];
        Request[] requests = [.. forms.Select((form, i) => form.Start(results[i]))];
        int[] broadcast = [Rank + 9];
        Request spreading = World.ImmediateBroadcast<int>(broadcast, 0);
        CollectGarbage();

        for (int i = 0; i < forms.Length; i++)
        {
            int[] expected = new int[data.Length];
            forms[i].Do(expected);
            await requests[i];
            Assert.Equal(expected, results[i]);
        }
        await spreading;
        Assert.Equal([9], broadcast);
    }

    private readonly struct Mask(long bits)
    {
        public long Blend(long lower, long higher) => (lower & ~bits) | (higher & bits);
    }

    private class Blender
    {
        public virtual long Blend(long lower, long higher) => higher;
    }

    private sealed class Reversed : Blender
    {
        public override long Blend(long lower, long higher) => lower;
    }
}
