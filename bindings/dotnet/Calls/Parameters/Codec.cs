using System.Runtime.CompilerServices;
using System.Text;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI.Calls;

/// <summary>What the library is told of the elements that make up a value.</summary>
internal sealed record Element(nint Datatype, int Size, string? Schema = null, string? Encoding = null)
{
    /// <summary>The shape of an unmanaged type that travels as it lies in memory.</summary>
    public static Shape AsInMemory(Type type) => Shapes.Of(type) is { IsDirect: true } shape
        ? shape
        : DirectShape.Of(schema: null, RuntimeHelpers.SizeOf(type.TypeHandle), alignment: 1);

    /// <summary>To a side without a schema, only its name tells a struct from another of the same size.</summary>
    public static Element Of(Type type, Shape shape) =>
        DatatypeCache.HasPredefinedDatatype(type) ? new(DatatypeCache.HandleOf(type), shape.Size)
        : shape.Schema is null ? new(DatatypeCache.HandleOf(type), shape.Size, Encoding: type.Name)
        : new(MPI_BYTE, Math.Max(shape.Size, 1), shape.Schema, shape.IsDirect ? type.Name : null);
}

/// <summary>How a value of one type becomes elements, and back.</summary>
internal abstract unsafe class Codec<T>(Element element)
{
    public Element Element => element;

    /// <summary>The elements in a value.</summary>
    public virtual long Count => Library.Varying;

    /// <summary>Whether a value is an array that holds its elements as they travel.</summary>
    public virtual bool IsDirectArray => false;

    public static Codec<T> Create(Serialization serialization)
    {
        Type type = typeof(T);
        if (type == typeof(string))
        {
            return (Codec<T>)(object)new TextCodec();
        }

        // A program that has set another serializer wants it for all that holds references.
        if (serialization.Serializer is not ObjectSerializer &&
            !DatatypeCache.IsUnmanaged(type.IsSZArray ? type.GetElementType()! : type))
        {
            return new ObjectCodec<T>(serialization);
        }
        if (type.IsSZArray && ShapeOf(type.GetElementType()!) is { Size: > 0 } item)
        {
            return new RunCodec<T>(item);
        }
        return ShapeOf(type) is Shape shape ? new ShapeCodec<T>(shape) : new ObjectCodec<T>(serialization);
    }

    /// <summary>The array from which some values can be sent without a copy, if there is one.</summary>
    public virtual Array? InPlace(T[] values) => null;

    public abstract void Write(Stream stream, T value);

    public abstract T Read(byte* start, long count);

    protected static T Required(T value) =>
        value ?? throw new ArgumentNullException(nameof(value), $"A {typeof(T)} that is null cannot be sent.");

    // A struct's layout is its author's choice, which a peer in C may share. That of a tuple is the runtime's.
    private static Shape? ShapeOf(Type type) =>
        (Shapes.IsTuple(type) || !DatatypeCache.IsUnmanaged(type) ? Shapes.Of(type) : null) ??
        (DatatypeCache.IsUnmanaged(type) ? Element.AsInMemory(type) : null);
}

/// <summary>A value that is one element if its size is fixed, and else its bytes.</summary>
internal sealed unsafe class ShapeCodec<T>(Shape shape) : Codec<T>(Element.Of(typeof(T), shape))
{
    public override long Count => shape.Size > 0 ? 1 : Library.Varying;

    public override Array? InPlace(T[] values) => shape.IsDirect ? values : null;

    public override void Write(Stream stream, T value) => shape.Write(ref Raw.As<T, byte>(ref value), stream);

    public override T Read(byte* start, long count)
    {
        T value = default!;
        var reader = new ShapeReader(start, count * Element.Size);
        shape.Read(ref Raw.As<T, byte>(ref value), ref reader);
        return reader.Left == 0 ? value : throw ShapeReader.Malformed($"{reader.Left} bytes follow a {typeof(T)}");
    }
}

/// <summary>An array of items of a fixed size, each of which is an element.</summary>
internal sealed unsafe class RunCodec<T>(Shape item) : Codec<T>(Element.Of(typeof(T).GetElementType()!, item))
{
    public override bool IsDirectArray => item.IsDirect;

    public override Array? InPlace(T[] values) => item.IsDirect && values is [T only] ? AsArray(only) : null;

    public override void Write(Stream stream, T value) =>
        item.WriteRun(AsArray(value), 0, AsArray(value).Length, stream);

    public override T Read(byte* start, long count)
    {
        var array = Array.CreateInstanceFromArrayType(typeof(T), checked((int)count));
        var reader = new ShapeReader(start, count * item.Size);
        item.ReadRun(array, 0, count, ref reader);
        return (T)(object)array;
    }

    private static Array AsArray(T value) => (Array)(object)Required(value)!;
}

internal sealed unsafe class TextCodec() : Codec<string>(new(DatatypeForm.ConvertToUnmanaged(MPI_CHAR), 1))
{
    public override void Write(Stream stream, string value) => stream.Write(Encoding.UTF8.GetBytes(Required(value)));

    public override string Read(byte* start, long count) =>
        count == 0 ? "" : Encoding.UTF8.GetString(start, checked((int)count));
}

internal sealed unsafe class ObjectCodec<T>(Serialization serialization)
    : Codec<T>(new(Datatype<byte>.Handle, 1, Encoding: $".NET {typeof(T)}"))
{
    public override void Write(Stream stream, T value) => serialization.Serializer.Serialize(stream, value);

    public override T Read(byte* start, long count) => serialization.Unpack<T>(start, count);
}
