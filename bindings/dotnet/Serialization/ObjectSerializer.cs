using System.Runtime.Serialization;

namespace MPI;

/// <summary>
/// The default serializer. A class needs no attribute and no particular constructor: all its fields travel but those
/// marked <see cref="NonSerializedAttribute"/>. Derived types, shared references, cycles and the comparers of
/// collections are kept, at any depth. A type with MessagePack's attributes is written as they say. Use it only among
/// processes that trust each other.
/// </summary>
public sealed class ObjectSerializer : ISerializer
{
    private ObjectSerializer()
    {
    }

    /// <summary>The one instance.</summary>
    public static ObjectSerializer Default { get; } = new();

    /// <inheritdoc/>
    /// <exception cref="SerializationException">The value holds something that cannot travel.</exception>
    public void Serialize<T>(Stream stream, T value)
    {
        ArgumentNullException.ThrowIfNull(stream);
        try
        {
            GraphWriter.Write(stream, Root<T>.Slot, value);
        }
        catch (Exception failure)
        {
            throw new SerializationException($"Cannot send this {typeof(T)}: {failure.Message}", failure);
        }
    }

    /// <inheritdoc/>
    /// <exception cref="SerializationException">The stream holds something else.</exception>
    public T Deserialize<T>(Stream stream)
    {
        ArgumentNullException.ThrowIfNull(stream);
        try
        {
            return (T)GraphReader.Read(stream, Root<T>.Slot)!;
        }
        catch (Exception failure)
        {
            throw new SerializationException($"Cannot read the message as {typeof(T)}: {failure.Message}", failure);
        }
    }

    private static class Root<T>
    {
        public static readonly Slot Slot = new(0, Nullable.GetUnderlyingType(typeof(T)) ?? typeof(T), null);
    }
}
