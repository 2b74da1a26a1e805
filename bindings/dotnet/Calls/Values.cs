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

    /// <summary>The same for C# 12, which takes only arrays as <c>params</c>.</summary>
    public static IScatter<T> Each<T>(T first, T second, params T[] rest) =>
        new Outgoing<T>([first, second, .. rest], scatters: true);
}

internal class Incoming<T>(T[] values, int receiver) : IScatter<T>
{
    public T[] Gather() => [.. values];

    public T Reduce(ReductionOperation<T> operation, T start) => Fold(values.Length, operation, start);

    public T Scan(ReductionOperation<T> operation, T start) => Fold(receiver, operation, start);

    private T Fold(int senders, ReductionOperation<T> operation, T start)
    {
        ArgumentNullException.ThrowIfNull(operation);
        for (int i = 0; i < Math.Min(senders, values.Length); i++)
        {
            start = operation(start, values[i]);
        }
        return start;
    }
}

internal sealed class Outgoing<T>(T[] values, bool scatters)
    : Incoming<T>(values.Length > 1 ? [values[0]] : values, receiver: 0)
{
    public T[] Values => values;

    public bool Scatters => scatters;
}
