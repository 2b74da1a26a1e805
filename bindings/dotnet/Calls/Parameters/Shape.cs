using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using System.Text;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI.Calls;

/// <summary>
/// A type that a schema can describe, with the bytes that docs/calls.md gives it. A place is the field, element or
/// variable that holds a value of the type.
/// </summary>
internal abstract class Shape
{
    protected const long Null = -1;

    /// <summary>Null for bytes that only .NET understands.</summary>
    public required string? Schema { get; init; }

    /// <summary>The bytes of a value if all have equally many, and else 0.</summary>
    public int Size { get; init; }

    public int Alignment { get; init; } = 1;

    /// <summary>Whether the bytes that travel are those in the place.</summary>
    public bool IsDirect { get; init; }

    /// <summary>The size of a place.</summary>
    public int Stride { get; init; } = IntPtr.Size;

    public abstract void Write(ref byte place, Stream stream);

    public abstract void Read(ref byte place, ref ShapeReader reader);

    /// <summary>Writes so many elements of an array of this shape, from a row-major index on.</summary>
    public void WriteRun(Array array, long first, long count, Stream stream)
    {
        long together = IsDirect ? int.MaxValue / Size : 1;
        for (long done = 0; done < count; done += together)
        {
            ref byte place = ref At(array, first + done);
            if (IsDirect)
            {
                stream.Write(MemoryMarshal.CreateSpan(ref place, (int)Math.Min(count - done, together) * Size));
            }
            else
            {
                Write(ref place, stream);
            }
        }
    }

    public void ReadRun(Array array, long first, long count, ref ShapeReader reader)
    {
        if (IsDirect)
        {
            reader.CopyTo(ref At(array, first), count * Size);
            return;
        }
        for (long done = 0; done < count; done++)
        {
            Read(ref At(array, first + done), ref reader);
        }
    }

    protected static ref object? Reference(ref byte place) => ref Raw.As<byte, object?>(ref place);

    protected static void WriteCount(long count, Stream stream) =>
        stream.Write(MemoryMarshal.AsBytes(new ReadOnlySpan<long>(in count)));

    private ref byte At(Array array, long index) =>
        ref Raw.Add(ref MemoryMarshal.GetArrayDataReference(array), (nint)(index * Stride));
}

/// <summary>Bytes that have arrived. Nothing is read, and no memory is taken for anything, beyond their end.</summary>
internal unsafe ref struct ShapeReader(byte* start, long length)
{
    private byte* next = start;

    public long Left { get; private set; } = length;

    public static SerializationException Malformed(string reason) => new($"A value cannot be read: {reason}.");

    public byte* Take(long bytes)
    {
        Require(bytes, 1);
        byte* taken = next;
        next += bytes;
        Left -= bytes;
        return taken;
    }

    public void CopyTo(ref byte place, long bytes)
    {
        fixed (byte* to = &place)
        {
            NativeMemory.Copy(Take(bytes), to, (nuint)bytes);
        }
    }

    public long TakeCount() => Raw.ReadUnaligned<long>(Take(sizeof(long)));

    public readonly void Require(long items, long bytesEach)
    {
        if (items < 0 || items > Left / bytesEach)
        {
            throw Malformed($"it announces {items} items, and has {Left} bytes left");
        }
    }
}

/// <summary>A number, or a struct that travels as it lies in memory.</summary>
internal sealed class DirectShape : Shape
{
    public static DirectShape Of(string? schema, int size, int alignment) =>
        new() { Schema = schema, Size = size, Stride = size, Alignment = alignment, IsDirect = true };

    public override void Write(ref byte place, Stream stream) =>
        stream.Write(MemoryMarshal.CreateSpan(ref place, Size));

    public override void Read(ref byte place, ref ShapeReader reader) => reader.CopyTo(ref place, Size);
}

internal sealed unsafe class TextShape : Shape
{
    private const int ShortText = 256;

    public override void Write(ref byte place, Stream stream)
    {
        if (Reference(ref place) is not string text)
        {
            WriteCount(Null, stream);
            return;
        }
        Span<byte> room = stackalloc byte[ShortText];
        Span<byte> bytes = Encoding.UTF8.TryGetBytes(text, room, out int length)
            ? room[..length]
            : Encoding.UTF8.GetBytes(text);
        WriteCount(bytes.Length, stream);
        stream.Write(bytes);
    }

    public override void Read(ref byte place, ref ShapeReader reader)
    {
        long length = reader.TakeCount();
        Reference(ref place) =
            length == Null ? null : Encoding.UTF8.GetString(reader.Take(length), checked((int)length));
    }
}

/// <summary>An array. One of several dimensions travels as a list of its rows.</summary>
internal sealed class ListShape(Type type, Shape item) : Shape
{
    private readonly int rank = type.GetArrayRank();

    public Shape Item => item;

    public override void Write(ref byte place, Stream stream)
    {
        if (Reference(ref place) is not Array array)
        {
            WriteCount(Null, stream);
            return;
        }
        long index = 0;
        WriteRows(array, 0, ref index, stream);
    }

    public override void Read(ref byte place, ref ShapeReader reader)
    {
        Array? array = New(reader);
        long index = 0;
        if (array is null)
        {
            reader.TakeCount();
        }
        else
        {
            ReadRows(array, 0, ref index, ref reader);
        }
        Reference(ref place) = array;
    }

    /// <summary>The lengths lead the bytes: those of the whole, of its first row, and so on.</summary>
    private Array? New(ShapeReader ahead)
    {
        int[] lengths = new int[rank];
        long elements = 1;
        for (int dimension = 0; dimension < rank && elements > 0; dimension++)
        {
            long length = ahead.TakeCount();
            if (length == Null && dimension == 0)
            {
                return null;
            }
            ahead.Require(length, elements);
            (lengths[dimension], elements) = (checked((int)length), elements * length);
        }
        return Array.CreateInstanceFromArrayType(type, lengths);
    }

    private void WriteRows(Array array, int dimension, ref long index, Stream stream)
    {
        if (array.GetLowerBound(dimension) != 0)
        {
            throw new ArgumentException($"The indices of a {type} that is sent must start at 0.");
        }
        int length = array.GetLength(dimension);
        WriteCount(length, stream);
        if (dimension == rank - 1)
        {
            item.WriteRun(array, index, length, stream);
            index += length;
            return;
        }
        for (int row = 0; row < length; row++)
        {
            WriteRows(array, dimension + 1, ref index, stream);
        }
    }

    private void ReadRows(Array array, int dimension, ref long index, ref ShapeReader reader)
    {
        int length = array.GetLength(dimension);
        if (reader.TakeCount() is var found && found != length)
        {
            throw ShapeReader.Malformed($"a {type} has rows of {length} and of {found} items");
        }
        if (dimension == rank - 1)
        {
            item.ReadRun(array, index, length, ref reader);
            index += length;
            return;
        }
        for (int row = 0; row < length; row++)
        {
            ReadRows(array, dimension + 1, ref index, ref reader);
        }
    }
}
