namespace MPI.Calls;

/// <summary>An argument or result whose receiver gets the values of all senders.</summary>
public interface IGather<T>
{
    /// <summary>The senders' values, in rank order.</summary>
    T[] Gather();
}

/// <summary>An argument or result whose receiver folds the values of all senders.</summary>
public interface IReduce<T>
{
    /// <summary>
    /// The left fold from <paramref name="start"/>, in rank order. The operation may be any function.
    /// </summary>
    T Reduce(ReductionOperation<T> operation, T start);
}

/// <summary>An argument or result whose receiver folds the values of the senders below its own rank.</summary>
public interface IScan<T>
{
    /// <summary>The left fold from <paramref name="start"/>, in rank order. Receiver 0 gets the start value.</summary>
    T Scan(ReductionOperation<T> operation, T start);
}

/// <summary>
/// What a sender passes, made by <see cref="Values"/>. In a declaration it agrees with gather, reduce or scan on the
/// other side. Read without a call, as in a unit test, it is what receiver 0 would get from this sender alone.
/// </summary>
public interface IScatter<T> : IGather<T>, IReduce<T>, IScan<T>;

/// <summary>Makes the arguments and results of collective calls.</summary>
public static class Values
{
    /// <summary>One value for all receivers.</summary>
    public static IScatter<T> One<T>(T value) => new Outgoing<T>([value], scatters: false);

    /// <summary>One value for each receiver, in rank order.</summary>
    public static IScatter<T> Each<T>(params IEnumerable<T> values) => new Outgoing<T>([.. values], scatters: true);
}

/// <summary>One rank's block of an array that is spread over a group in rank order.</summary>
/// <param name="Block">This rank's elements. A sender's block may have any length; the receivers get even ones.</param>
/// <param name="First">The index of the block's first element in the whole array.</param>
/// <param name="Total">The length of the whole array.</param>
public sealed record DistributedArray<T>(T[] Block, long First, long Total) where T : unmanaged;

/// <summary>The even blocks that the receivers of a <see cref="DistributedArray{T}"/> get.</summary>
public static class DistributedArray
{
    /// <summary>Where the block of a rank starts. It ends where that of the next rank starts.</summary>
    public static long BlockStart(long total, int rank, int ranks) =>
        (total / ranks * rank) + Math.Min(rank, total % ranks);
}

internal class Incoming<T>(T[] values, int receiver) : IScatter<T>
{
    public T[] Gather() => [.. values];

    public T Reduce(ReductionOperation<T> operation, T start) => values.Aggregate(start, operation.Invoke);

    public T Scan(ReductionOperation<T> operation, T start) => values.Take(receiver).Aggregate(start, operation.Invoke);
}

internal sealed class Outgoing<T>(T[] values, bool scatters) : Incoming<T>([.. values.Take(1)], receiver: 0)
{
    public T[] Values => values;

    public bool Scatters => scatters;
}
