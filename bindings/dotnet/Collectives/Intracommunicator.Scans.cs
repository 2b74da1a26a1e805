using System.Diagnostics.CodeAnalysis;

namespace MPI;

// Prefix reductions, which only a single group has.
public unsafe partial class Intracommunicator
{
    /// <summary>Combines the values of the ranks up to and including this one.</summary>
    public T Scan<T>(T value, ReductionOperation<T> op) => Prefix(value, op, inclusive: true);

    /// <summary>Combines the values of the ranks up to and including this one, element by element.</summary>
    public void Scan<T>(ReadOnlySpan<T> send, Span<T> receive, ReductionOperation<T> op) =>
        Prefix(send, receive, op, inclusive: true);

    /// <inheritdoc cref="Scan{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T})"/>
    public T[] Scan<T>(T[] values, ReductionOperation<T> op)
    {
        T[]? results = null;
        Scan(values, op, ref results);
        return results;
    }

    /// <inheritdoc cref="Scan{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T})"/>
    public void Scan<T>(T[] inValues, ReductionOperation<T> op, [NotNull] ref T[]? outValues) =>
        Scan(Required(inValues), Room(ref outValues, inValues.Length), op);

    /// <summary>Combines the values of the ranks below this one. Rank 0 gets the default value.</summary>
    public T ExclusiveScan<T>(T value, ReductionOperation<T> op) =>
        Prefix(value, op, inclusive: false) is var result && Rank > 0 ? result : default!;

    /// <summary>Combines the values of the ranks below this one, element by element. Rank 0 gets nothing.</summary>
    public void ExclusiveScan<T>(ReadOnlySpan<T> send, Span<T> receive, ReductionOperation<T> op) =>
        Prefix(send, receive, op, inclusive: false);

    /// <summary>Combines the values of the ranks below this one, element by element. Rank 0 gets null.</summary>
    public T[]? ExclusiveScan<T>(T[] values, ReductionOperation<T> op)
    {
        T[]? results = null;
        ExclusiveScan(values, op, ref results);
        return results;
    }

    /// <inheritdoc cref="ExclusiveScan{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T})"/>
    public void ExclusiveScan<T>(T[] inValues, ReductionOperation<T> op, ref T[]? outValues) =>
        ExclusiveScan(
            Required(inValues), Rank == 0 ? new T[inValues.Length] : Room(ref outValues, inValues.Length), op);

    /// <summary>Starts <see cref="Scan{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T})"/>.</summary>
    public Request ImmediateScan<T>(ReadOnlyMemory<T> send, Memory<T> receive, ReductionOperation<T> op)
        where T : unmanaged => StartPrefix(send, receive, op, &Native.MPI_Iscan);

    /// <summary>Starts <see cref="ExclusiveScan{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T})"/>.</summary>
    public Request ImmediateExclusiveScan<T>(ReadOnlyMemory<T> send, Memory<T> receive, ReductionOperation<T> op)
        where T : unmanaged => StartPrefix(send, receive, op, &Native.MPI_Iexscan);

    private Request StartPrefix<T>(
        ReadOnlyMemory<T> send, Memory<T> receive, ReductionOperation<T> op,
        delegate*<void*, void*, int, nint, nint, nint, out nint, int> start)
    {
        Layout.RequireRoom(receive.Length, send.Length);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(transfer, start(from, to, send.Length, type, transfer.Keep(op), Handle, out transfer.Handle));
    }

    private T Prefix<T>(T value, ReductionOperation<T> op, bool inclusive)
    {
        T result = default!;
        Prefix(new ReadOnlySpan<T>(in value), new Span<T>(ref result), op, inclusive);
        return result;
    }

    private void Prefix<T>(ReadOnlySpan<T> send, Span<T> receive, ReductionOperation<T> op, bool inclusive)
    {
        Layout.RequireRoom(receive.Length, send.Length);
        if (Datatype<T>.IsObject)
        {
            PrefixOfObjects(send, op, inclusive).CopyTo(receive);
            return;
        }
        using var reduction = new Reduction<T>(op);
        fixed (T* from = Apart(send, receive), to = receive)
        {
            Check(inclusive
                ? Native.MPI_Scan(from, to, send.Length, Datatype<T>.Handle, reduction.Handle, Handle)
                : Native.MPI_Exscan(from, to, send.Length, Datatype<T>.Handle, reduction.Handle, Handle));
        }
    }

    private T[] PrefixOfObjects<T>(ReadOnlySpan<T> send, ReductionOperation<T> op, bool inclusive)
    {
        ArgumentNullException.ThrowIfNull(op);
        T[][] blocks = GatherObjects(send, root: 0);
        T[] prefix = [];
        T[] UpTo(int last) => prefix = last < 0 ? [] : last == 0 ? blocks[0] : Fold(prefix, blocks[last], op);
        return ScatterObjects(rank => UpTo(inclusive ? rank : rank - 1), root: 0);
    }
}
