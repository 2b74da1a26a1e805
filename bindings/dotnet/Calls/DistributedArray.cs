namespace MPI.Calls;

/// <summary>One rank's elements of an array that is spread over a group.</summary>
/// <remarks>This form is a range in one dimension. For any other layout, give an <see cref="ArrayPart"/>.</remarks>
/// <param name="Block">This rank's elements.</param>
/// <param name="First">The index of the block's first element in the whole array.</param>
/// <param name="Total">The length of the whole array.</param>
public sealed record DistributedArray<T>(T[] Block, long First, long Total) where T : unmanaged
{
    private readonly ArrayPart? part;

    /// <summary>A part of an array of any number of dimensions.</summary>
    /// <param name="block">The part's elements, in its order.</param>
    /// <param name="part">Where they lie in the whole array.</param>
    public DistributedArray(T[] block, ArrayPart part)
        : this(block, Required(part).FirstIndex(), part.Shape.Aggregate((x, y) => x * y), part)
    {
    }

    internal DistributedArray(T[] block, long first, long total, ArrayPart part)
        : this(block, first, total) => this.part = part;

    /// <summary>This rank's elements, in the order of <see cref="Part"/>.</summary>
    public T[] Block
    {
        get;
        init => (field, part) = (value, part is { IsRange: true } && value?.Length != part.Count ? null : part);
    } = Block;

    /// <summary>The row-major index of the first element. Setting it makes this a range in one dimension.</summary>
    public long First
    {
        get;
        init => (field, part) = (value, null);
    } = First;

    /// <summary>The elements of the whole array. Setting it makes this a range in one dimension.</summary>
    public long Total
    {
        get;
        init => (field, part) = (value, null);
    } = Total;

    /// <summary>The shape of the whole array, and where in it this rank's elements lie.</summary>
    public ArrayPart Part => part ?? ArrayPart.Of(new Axis(Total, First, Block.Length));

    /// <summary>Null for a range that was given by its numbers.</summary>
    internal ArrayPart? GivenPart => part;

    private static ArrayPart Required(ArrayPart part) => part ?? throw new ArgumentNullException(nameof(part));
}

/// <summary>The even blocks that the receivers of a <see cref="DistributedArray{T}"/> get by default.</summary>
public static class DistributedArray
{
    /// <summary>Where the block of a rank starts. It ends where that of the next rank starts.</summary>
    public static long BlockStart(long total, int rank, int ranks) =>
        (total / ranks * rank) + Math.Min(rank, total % ranks);
}

/// <summary>
/// On a parameter or the return value of a service's method: the receiver has finished with the arrays that arrive
/// there by the next call of that method, so they may be filled again. A new array of 1 MiB takes several times as
/// long as its transfer. It applies to distributed arrays and to arrays of unmanaged values.
/// </summary>
/// <remarks>
/// A server may return such an array as a result, and must then leave it alone. A client has only one call of such a
/// method pending at a time.
/// </remarks>
[AttributeUsage(AttributeTargets.Parameter | AttributeTargets.ReturnValue)]
public sealed class ReusedAttribute : System.Attribute;
