namespace MPI;

/// <summary>Turns objects into bytes and back. Several threads may use one at the same time.</summary>
public interface ISerializer
{
    /// <summary>Writes a value to a stream that cannot seek.</summary>
    void Serialize<T>(Stream stream, T value);

    /// <summary>Reads a value from a stream that holds nothing else.</summary>
    T Deserialize<T>(Stream stream);
}

/// <summary>
/// How a communicator sends values that hold references. One made from it starts with the same settings.
/// </summary>
public partial class Serialization
{
    /// <summary>The serializer. All processes of the communicator must use the same kind.</summary>
    public ISerializer Serializer
    {
        get;
        set => field = value ?? throw new ArgumentNullException(nameof(value));
    } = ObjectSerializer.Default;

    /// <summary>
    /// The most bytes that an object may have for <c>ImmediateReceive</c>: 2 GiB unless it is set. Each pending receive
    /// of an object reserves that much address space, but no memory. Blocking calls have no limit.
    /// </summary>
    public long ImmediateReceiveLimit
    {
        get;
        set
        {
            ArgumentOutOfRangeException.ThrowIfNegativeOrZero(value);
            field = value;
        }
    } = 1L << 31;

    internal Serialization Copy() => (Serialization)MemberwiseClone();

    internal MessageBuffer Pack<T>(T value) => Pack(1, _ => value, out _);

    /// <summary>Serializes several values, one after the other.</summary>
    internal MessageBuffer Pack<T>(int count, Func<int, T> valueAt, out long[] lengths)
    {
        var buffer = new MessageBuffer();
        lengths = new long[count];
        try
        {
            for (int i = 0; i < count; i++)
            {
                long start = buffer.Length;
                Serializer.Serialize(buffer.Append(), valueAt(i));
                lengths[i] = buffer.Length - start;
            }
            return buffer;
        }
        catch
        {
            buffer.Dispose();
            throw;
        }
    }

    internal unsafe T Unpack<T>(byte* start, long length)
    {
        using var stream = new UnmanagedMemoryStream(start, length);
        return Serializer.Deserialize<T>(stream);
    }
}
