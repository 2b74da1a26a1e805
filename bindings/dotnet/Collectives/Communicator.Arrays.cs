using System.Diagnostics.CodeAnalysis;

namespace MPI;

// MPI.NET's collectives on single values and arrays, as far as both kinds of communicator have them. An array passed
// by ref is used if it is long enough, and else replaced.
public abstract partial class Communicator
{
    /// <summary>Copies the root's value to the others.</summary>
    public void Broadcast<T>(ref T value, int root)
    {
        if (Datatype<T>.IsObject)
        {
            value = BroadcastObject(value, root);
            return;
        }
        Broadcast(new Span<T>(ref value), root);
    }

    /// <summary>Copies the root's array to the others.</summary>
    /// <remarks>
    /// For unmanaged values theirs must have the same length; <c>Broadcast&lt;T[]&gt;</c> sends an array of any
    /// length, as one object. An array of objects is filled if it has the right length, and else replaced.
    /// </remarks>
    public void Broadcast<T>(ref T[] values, int root)
    {
        if (!Datatype<T>.IsObject)
        {
            bool takesPart = IsRoot(root) || FacesRoot(root);
            Broadcast(takesPart ? (values ?? throw new ArgumentNullException(nameof(values))).AsSpan() : [], root);
            return;
        }
        T[] arrived = BroadcastObject(values, root);
        if (arrived is not null && arrived.Length == values?.Length)
        {
            arrived.CopyTo(values, 0);
            return;
        }
        values = arrived!;
    }

    /// <summary>Collects a value from each process at the root, in rank order. The others get null.</summary>
    public T[]? Gather<T>(T value, int root)
    {
        T[]? values = null;
        Gather(value, root, ref values);
        return values;
    }

    /// <summary>Collects a value from each process at the root, in rank order.</summary>
    public void Gather<T>(T inValue, int root, ref T[]? outValues) =>
        Gather(new ReadOnlySpan<T>(in inValue), IsRoot(root) ? Room(ref outValues, Peers) : [], root);

    /// <summary>Collects a value from each process on every process, in rank order.</summary>
    public T[] Allgather<T>(T value)
    {
        T[]? values = null;
        Allgather(value, ref values);
        return values;
    }

    /// <inheritdoc cref="Allgather{T}(T)"/>
    public void Allgather<T>(T inValue, [NotNull] ref T[]? outValues) =>
        Allgather(new ReadOnlySpan<T>(in inValue), Room(ref outValues, Peers));

    /// <summary>Joins the processes' arrays, of count values each, on every process.</summary>
    public T[] AllgatherFlattened<T>(T[] inValues, int count)
    {
        T[]? values = null;
        AllgatherFlattened(inValues, count, ref values);
        return values;
    }

    /// <inheritdoc cref="AllgatherFlattened{T}(T[], int)"/>
    public void AllgatherFlattened<T>(T[] inValues, int count, [NotNull] ref T[]? outValues) => Allgather(
        this is Intercommunicator ? Required(inValues) : First(inValues, count),
        Room(ref outValues, (long)count * Peers));

    /// <summary>Joins the processes' arrays, of counts[rank] values each, on every process.</summary>
    public T[] AllgatherFlattened<T>(T[] inValues, int[] counts)
    {
        T[]? values = null;
        AllgatherFlattened(inValues, counts, ref values);
        return values;
    }

    /// <inheritdoc cref="AllgatherFlattened{T}(T[], int[])"/>
    public void AllgatherFlattened<T>(T[] inValues, int[] counts, [NotNull] ref T[]? outValues)
    {
        Span<T> room = Room(ref outValues, Total(counts, Peers));
        Allgather(this is Intercommunicator ? Required(inValues) : First(inValues, counts[Rank]), room, counts);
    }

    /// <summary>Sends values[i] to rank i, and gives what each rank sent here.</summary>
    public T[] Alltoall<T>(T[] values) => AlltoallFlattened(values, 1);

    /// <inheritdoc cref="Alltoall{T}(T[])"/>
    public void Alltoall<T>(T[] inValues, [NotNull] ref T[]? outValues) =>
        AlltoallFlattened(inValues, 1, ref outValues);

    /// <summary>Sends count values to each rank in turn, and joins what each rank sent here.</summary>
    public T[] AlltoallFlattened<T>(T[] inValues, int count)
    {
        T[]? values = null;
        AlltoallFlattened(inValues, count, ref values);
        return values;
    }

    /// <inheritdoc cref="AlltoallFlattened{T}(T[], int)"/>
    public void AlltoallFlattened<T>(T[] inValues, int count, [NotNull] ref T[]? outValues) =>
        Alltoall(First(inValues, (long)count * Peers), Room(ref outValues, (long)count * Peers));

    /// <summary>
    /// Sends sendCounts[i] values to each rank i in turn, and joins the recvCounts[i] that each sent here.
    /// </summary>
    public T[] AlltoallFlattened<T>(T[] inValues, int[] sendCounts, int[] recvCounts)
    {
        T[]? values = null;
        AlltoallFlattened(inValues, sendCounts, recvCounts, ref values);
        return values;
    }

    /// <inheritdoc cref="AlltoallFlattened{T}(T[], int[], int[])"/>
    public void AlltoallFlattened<T>(T[] inValues, int[] sendCounts, int[] recvCounts, [NotNull] ref T[]? outValues) =>
        Alltoall(Required(inValues), Required(sendCounts), Room(ref outValues, Total(recvCounts, Peers)), recvCounts);

    /// <summary>Deals the root's array out, count values to each process.</summary>
    public void ScatterFromFlattened<T>(T[]? inValues, int count, int root, ref T[]? outValues) => Scatter(
        IsRoot(root) ? First(inValues, (long)count * Peers) : [], FacesRoot(root) ? Room(ref outValues, count) : [],
        root);

    /// <summary>Deals the root's array out, counts[rank] values to each process.</summary>
    public void ScatterFromFlattened<T>(T[]? inValues, int[] counts, int root, ref T[]? outValues)
    {
        Span<T> room = FacesRoot(root) ? Room(ref outValues, OwnCount(counts)) : [];
        Scatter(IsRoot(root) ? Required(inValues) : [], counts, room, root);
    }

    /// <summary>
    /// Combines a value from each process at the root, in rank order. The others get the default value.
    /// </summary>
    public T Reduce<T>(T value, ReductionOperation<T> op, int root)
    {
        T result = default!;
        Reduce(new ReadOnlySpan<T>(in value), new Span<T>(ref result), op, root);
        return result;
    }

    /// <summary>Combines the processes' arrays at the root, element by element. The others get null.</summary>
    public T[]? Reduce<T>(T[] values, ReductionOperation<T> op, int root)
    {
        T[]? results = null;
        Reduce(values, op, root, ref results);
        return results;
    }

    /// <summary>
    /// Combines the processes' arrays at the root, element by element. The root of an intercommunicator has no values
    /// of its own: the length of its outValues, or else of its inValues, says how many arrive.
    /// </summary>
    public void Reduce<T>(T[]? inValues, ReductionOperation<T> op, int root, ref T[]? outValues)
    {
        ReadOnlySpan<T> send = FacesRoot(root) ? Required(inValues) : [];
        int count = FacesRoot(root) ? send.Length : (outValues ?? inValues)?.Length ?? 0;
        Reduce(send, IsRoot(root) ? Room(ref outValues, count) : [], op, root);
    }

    /// <summary>Combines a value from each process, in rank order, and gives every process the result.</summary>
    public T Allreduce<T>(T value, ReductionOperation<T> op)
    {
        T result = default!;
        Allreduce(new ReadOnlySpan<T>(in value), new Span<T>(ref result), op);
        return result;
    }

    /// <summary>Combines the processes' arrays, element by element, and gives every process the result.</summary>
    public T[] Allreduce<T>(T[] values, ReductionOperation<T> op)
    {
        T[]? results = null;
        Allreduce(values, op, ref results);
        return results;
    }

    /// <inheritdoc cref="Allreduce{T}(T[], ReductionOperation{T})"/>
    public void Allreduce<T>(T[] inValues, ReductionOperation<T> op, [NotNull] ref T[]? outValues) =>
        Allreduce(Required(inValues), Room(ref outValues, inValues.Length), op);

    /// <summary>Combines the processes' arrays and deals the results out: process i gets counts[i] of them.</summary>
    public T[] ReduceScatter<T>(T[] values, ReductionOperation<T> op, int[] counts)
    {
        T[]? results = null;
        ReduceScatter(values, op, counts, ref results);
        return results;
    }

    /// <inheritdoc cref="ReduceScatter{T}(T[], ReductionOperation{T}, int[])"/>
    public void ReduceScatter<T>(T[] inValues, ReductionOperation<T> op, int[] counts, [NotNull] ref T[]? outValues) =>
        ReduceScatter(Required(inValues), Room(ref outValues, OwnCount(counts)), op, counts);

    /// <summary>The first elements of a result array, which is replaced if it has too few.</summary>
    private protected static Span<T> Room<T>([NotNull] ref T[]? array, long count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, Array.MaxLength);
        if (array is null || array.Length < count)
        {
            array = GC.AllocateUninitializedArray<T>((int)count);
        }
        return array.AsSpan(0, (int)count);
    }

    private protected static ReadOnlySpan<T> First<T>(T[]? values, long count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        Layout.RequireRoom(Required(values).Length, count);
        return new(values, 0, (int)count);
    }

    private protected static long Total(int[]? counts, int ranks) =>
        Layout.Of(Required(counts), ranks, int.MaxValue).Total;

    private protected int OwnCount(int[] counts) => First(counts, Size)[Rank];
}
