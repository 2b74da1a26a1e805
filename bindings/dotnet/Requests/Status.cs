namespace MPI;

/// <summary>The sender, tag and length of a received message. Getting one allocates nothing.</summary>
public readonly struct MessageStatus
{
    internal readonly MPI_Status Raw;
    private readonly nint datatype;
    private readonly int count;

    /// <summary>Counting the elements is a call into MPI, so it is left until somebody asks.</summary>
    internal MessageStatus(in MPI_Status raw, nint datatype) => (Raw, this.datatype) = (raw, datatype);

    internal MessageStatus(in MPI_Status raw, int count) => (Raw, this.count) = (raw, count);

    /// <summary>The rank of the sender.</summary>
    public int Source => Raw.MPI_SOURCE;

    /// <summary>The tag of the message.</summary>
    public int Tag => Raw.MPI_TAG;

    /// <summary>
    /// The number of elements that arrived, or <see cref="MPI_UNDEFINED"/> if the last is incomplete.
    /// </summary>
    public int Count => datatype == 0 ? count : (int)Status.CountOf(Raw, datatype);
}

/// <summary>Describes a message that has been found or received.</summary>
public class Status
{
    private MPI_Status raw;

    internal Status(in MPI_Status raw, bool cancelled = false) => (this.raw, Cancelled) = (raw, cancelled);

    /// <summary>The rank of the sender.</summary>
    public int Source => raw.MPI_SOURCE;

    /// <summary>The tag of the message.</summary>
    public int Tag => raw.MPI_TAG;

    /// <summary>Whether the operation was cancelled.</summary>
    public bool Cancelled { get; }

    /// <summary>
    /// The number of elements of an unmanaged type in the message. Null if the type holds references, or if the message
    /// is not a whole number of such elements that an array could hold.
    /// </summary>
    public int? Count(Type type)
    {
        nint datatype = DatatypeCache.HandleOf(type);
        return datatype != MPI_DATATYPE_NULL && CountOf(raw, datatype) is >= 0 and <= int.MaxValue and long count
            ? (int)count
            : null;
    }

    internal static unsafe long CountOf(MPI_Status status, nint datatype)
    {
        Environment.RequireRunning();
        Native.Check(Native.MPI_Get_count_c(&status, datatype, out long count));
        return count;
    }
}

/// <summary>Describes an operation that is complete. For a send or a collective only Cancelled has a meaning.</summary>
public class CompletedStatus : Status
{
    private readonly int count;

    internal CompletedStatus(in MessageStatus status, bool cancelled = false)
        : base(status.Raw, cancelled) => count = cancelled ? 0 : status.Count;

    /// <summary>The number of elements or objects that arrived.</summary>
    public int Count() => count;
}
