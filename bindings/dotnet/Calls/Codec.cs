using System.Runtime.InteropServices;

namespace MPI.Calls;

/// <summary>How a value of one type becomes elements of an MPI datatype, and back.</summary>
internal abstract unsafe class Codec<T>(Type element, int elementSize)
{
    public virtual nint Datatype => DatatypeCache.HandleOf(element);

    public int ElementSize => elementSize;

    /// <summary>The elements in a value.</summary>
    public virtual long Count => Library.Varying;

    /// <summary>A struct travels as its bytes, so only its name tells it from another of the same size.</summary>
    public virtual string? Encoding => DatatypeCache.HasPredefinedDatatype(element) ? null : element.Name;

    public static Codec<T> Create(Serialization serialization)
    {
        Type type = typeof(T);
        return (Codec<T>)(
            type == typeof(string) ? new TextCodec()
            : DatatypeCache.IsUnmanaged(type) ? Generics.Make<object>(typeof(UnmanagedCodec<>), type)
            : type.IsSZArray && type.GetElementType() is Type item && DatatypeCache.IsUnmanaged(item)
                ? Generics.Make<object>(typeof(ArrayCodec<>), item)
            : new ObjectCodec<T>(serialization));
    }

    public abstract void Write(Stream stream, T value);

    public abstract T Read(byte* start, long count);

    protected static T Required(T value) =>
        value ?? throw new ArgumentNullException(nameof(value), $"A {typeof(T)} that is null cannot be sent.");
}

internal sealed unsafe class UnmanagedCodec<T>() : Codec<T>(typeof(T), sizeof(T))
{
    public override long Count => 1;

    public override void Write(Stream stream, T value) => stream.Write(new(&value, sizeof(T)));

    public override T Read(byte* start, long count) => *(T*)start;
}

internal sealed unsafe class ArrayCodec<T>() : Codec<T[]>(typeof(T), sizeof(T))
{
    public override void Write(Stream stream, T[] value)
    {
        fixed (byte* start = &MemoryMarshal.GetArrayDataReference((Array)Required(value)))
        {
            long size = (long)value.Length * sizeof(T);
            for (long done = 0; done < size; done += int.MaxValue)
            {
                stream.Write(new(start + done, (int)Math.Min(size - done, int.MaxValue)));
            }
        }
    }

    public override T[] Read(byte* start, long count) => new ReadOnlySpan<T>(start, checked((int)count)).ToArray();
}

internal sealed unsafe class TextCodec() : Codec<string>(typeof(byte), sizeof(byte))
{
    public override nint Datatype => DatatypeForm.ConvertToUnmanaged(MPI_CHAR);

    public override void Write(Stream stream, string value) =>
        stream.Write(System.Text.Encoding.UTF8.GetBytes(Required(value)));

    public override string Read(byte* start, long count) =>
        System.Text.Encoding.UTF8.GetString(start, checked((int)count));
}

internal sealed unsafe class ObjectCodec<T>(Serialization serialization) : Codec<T>(typeof(byte), sizeof(byte))
{
    public override string Encoding => $".NET {typeof(T)}";

    public override void Write(Stream stream, T value) => serialization.Serializer.Serialize(stream, value);

    public override T Read(byte* start, long count) => serialization.Unpack<T>(start, count);
}
