using System.Runtime.Serialization;

namespace MPI.Calls;

/// <summary>Which index runs fastest in a rank's own memory.</summary>
public enum ArrayOrder
{
    /// <summary>The last, as in C#.</summary>
    RowMajor,

    /// <summary>The first, as in Fortran.</summary>
    ColumnMajor,
}

/// <summary>The indices that an <see cref="ArrayPart"/> has along one axis of a distributed array.</summary>
/// <param name="Total">The whole array's length along this axis.</param>
/// <param name="First">The first index.</param>
/// <param name="Count">The number of indices, or <see cref="ToTheEnd"/>.</param>
/// <param name="Block">They come in blocks of this length; with 0 they are one range.</param>
/// <param name="Stride">The distance between the starts of the blocks.</param>
public readonly record struct Axis(long Total, long First, long Count, long Block = 0, long Stride = 0)
{
    /// <summary>As a count: as many as the array has. <see cref="ArrayPart.Axes"/> tells how many that is.</summary>
    public const long ToTheEnd = -1;

    /// <summary>The index in the whole array that is at this position in the part.</summary>
    public long this[long position] =>
        First + (Block == 0 ? position : (position / Block * Stride) + (position % Block));

    /// <summary>All indices.</summary>
    public static Axis Whole(long total) => new(total, 0, total);

    /// <summary>One of so many even blocks. The first <c>total % ranks</c> are one longer than the rest.</summary>
    public static Axis Even(long total, int rank, int ranks)
    {
        RequireRank(rank, ranks);
        long first = DistributedArray.BlockStart(total, rank, ranks);
        return new(total, first, DistributedArray.BlockStart(total, rank + 1, ranks) - first);
    }

    /// <summary>What a rank gets if blocks of this length are dealt to the ranks in turn.</summary>
    public static Axis Cyclic(long total, long block, int rank, int ranks)
    {
        RequireRank(rank, ranks);
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(block);
        return new(total, rank * block, ToTheEnd, block, checked(ranks * block));
    }

    private static void RequireRank(int rank, int ranks)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(rank);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(rank, ranks);
    }
}

/// <summary>The elements of a distributed array that one rank has, and their order in its memory.</summary>
public sealed unsafe class ArrayPart
{
    private readonly Axis[] axes;

    // A copy of a list's indices for the serializer, which cannot send the handle.
    private long[]? sentIndices;

    private ArrayPart(Library.Part* owned)
    {
        Handle = owned;
        axes = new ReadOnlySpan<Axis>(owned->Axes, owned->Dimensions).ToArray();
        Axes = axes.AsReadOnly();
        Shape = Array.ConvertAll(axes, axis => axis.Total).AsReadOnly();
        (Order, Count, IsList) = (owned->Order, owned->Count, owned->Indices != null);
    }

    /// <summary>Frees the library's description, which needs no call of MPI.</summary>
    ~ArrayPart() => Library.dunlin_part_free(Handle);

    /// <summary>The lengths of the whole array.</summary>
    public IReadOnlyList<long> Shape { get; }

    /// <summary>The part's indices along each axis. For a list only their totals have a meaning.</summary>
    public IReadOnlyList<Axis> Axes { get; }

    /// <summary>How the elements lie in memory; for a list, how its indices count.</summary>
    public ArrayOrder Order { get; }

    /// <summary>The number of elements.</summary>
    public long Count { get; }

    /// <summary>Whether it was made by <see cref="List"/>.</summary>
    public bool IsList { get; }

    [field: NonSerialized]
    internal Library.Part* Handle { get; private set; }

    internal bool IsRange => !IsList && axes is [{ Block: 0 }];

    /// <summary>A box, a block-cyclic part or a mixture: all elements whose indices lie on these axes.</summary>
    /// <exception cref="ArgumentException">An axis leaves the array, or there are not 1 to 32.</exception>
    public static ArrayPart Of(params Axis[] axes) => Of(ArrayOrder.RowMajor, axes);

    /// <inheritdoc cref="Of(Axis[])"/>
    public static ArrayPart Of(ArrayOrder order, params Axis[] axes)
    {
        ArgumentNullException.ThrowIfNull(axes);
        fixed (Axis* first = axes)
        {
            CallException.CheckArguments(Library.dunlin_part_new(axes.Length, first, order, out Library.Part* part));
            return new(part);
        }
    }

    /// <summary>These elements, in this sequence.</summary>
    /// <param name="shape">The lengths of the whole array.</param>
    /// <param name="indices">They count through the whole array: row-major, (i, j) is i * shape[1] + j.</param>
    /// <param name="order">How the indices count.</param>
    /// <exception cref="ArgumentException">An index lies outside the array.</exception>
    public static ArrayPart List(
        ReadOnlySpan<long> shape, ReadOnlySpan<long> indices, ArrayOrder order = ArrayOrder.RowMajor)
    {
        fixed (long* lengths = shape, first = indices)
        {
            CallException.CheckArguments(Library.dunlin_part_new_list(
                shape.Length, lengths, order, indices.Length, first, out Library.Part* part));
            return new(part);
        }
    }

    /// <summary>The indices in the whole array of the element at this position in the rank's memory.</summary>
    public long[] IndicesAt(long position)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(position);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(position, Count);
        long rest = IsList ? Handle->Indices[position] : position;
        GC.KeepAlive(this);
        long[] indices = new long[axes.Length];
        for (int i = 0; i < axes.Length; i++)
        {
            int dimension = Order == ArrayOrder.RowMajor ? axes.Length - 1 - i : i;
            Axis axis = IsList ? Axis.Whole(axes[dimension].Total) : axes[dimension];
            (rest, long along) = Math.DivRem(rest, axis.Count);
            indices[dimension] = axis[along];
        }
        return indices;
    }

    /// <summary>A part that the library shows for a while.</summary>
    internal static ArrayPart Share(Library.Part* part) => new(Library.dunlin_part_share(part));

    /// <summary>The row-major index of the first element, or where an empty range would start.</summary>
    internal long FirstIndex()
    {
        long[] indices = Count > 0 ? IndicesAt(0) : Array.ConvertAll(axes, axis => IsList ? 0 : axis.First);
        return axes.Zip(indices).Aggregate(0L, (index, along) => (index * along.First.Total) + along.Second);
    }

    [OnSerializing]
    private void CopyIndices(StreamingContext context)
    {
        sentIndices ??= IsList ? new ReadOnlySpan<long>(Handle->Indices, checked((int)Count)).ToArray() : null;
        GC.KeepAlive(this);
    }

    [OnDeserialized]
    private void MakeHandle(StreamingContext context)
    {
        ArrayPart twin = IsList ? List([.. Shape], sentIndices, Order) : Of(Order, axes);
        Handle = Library.dunlin_part_share(twin.Handle);
        GC.KeepAlive(twin);
    }
}
