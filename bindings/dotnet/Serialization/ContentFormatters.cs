using System.Buffers;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using MessagePack;
using MessagePack.Formatters;

namespace MPI;

/// <summary>Writes an unmanaged value as its bytes.</summary>
internal sealed unsafe class UnmanagedFormatter<T> : IMessagePackFormatter<T>
{
    public void Serialize(ref MessagePackWriter writer, T value, MessagePackSerializerOptions options) =>
        writer.Write(new ReadOnlySpan<byte>(&value, sizeof(T)));

    public T Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options)
    {
        T value;
        ReadOnlySequence<byte> bytes = reader.ReadBytes() ?? default;
        if (bytes.Length != sizeof(T))
        {
            throw new SerializationException($"It has {bytes.Length} bytes where a {typeof(T)} needs {sizeof(T)}.");
        }
        bytes.CopyTo(new(&value, sizeof(T)));
        return value;
    }
}

/// <summary>
/// Writes an array of unmanaged values as its length and then its bytes, in pieces that a span can hold.
/// </summary>
internal sealed unsafe class UnmanagedArrayFormatter<T> : IMessagePackFormatter<T[]>
{
    private static int PieceLength => Math.Max(1, (1 << 20) / sizeof(T));

    public void Serialize(ref MessagePackWriter writer, T[] value, MessagePackSerializerOptions options)
    {
        writer.Write(value.Length);
        for (long start = 0; start < value.Length; start += PieceLength)
        {
            writer.Write(Piece(value, (int)start));
        }
    }

    public T[] Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options)
    {
        var value = new T[reader.ReadInt32()];
        for (long start = 0; start < value.Length; start += PieceLength)
        {
            ReadOnlySequence<byte> bytes = reader.ReadBytes() ?? default;
            Span<byte> piece = Piece(value, (int)start);
            if (bytes.Length != piece.Length)
            {
                throw new SerializationException($"Its elements are not of the size of {typeof(T)}.");
            }
            bytes.CopyTo(piece);
        }
        return value;
    }

    private static Span<byte> Piece(T[] array, int start) => MemoryMarshal.CreateSpan(
        ref System.Runtime.CompilerServices.Unsafe.As<T, byte>(ref array[start]),
        Math.Min(PieceLength, array.Length - start) * sizeof(T));
}

/// <summary>
/// Writes arrays and lists. Unlike MessagePack's own formatters, it lets items refer to their sequence.
/// </summary>
internal sealed class SequenceFormatter<T> : IMessagePackFormatter<T[]>, IMessagePackFormatter<List<T>>
{
    public void Serialize(ref MessagePackWriter writer, T[] value, MessagePackSerializerOptions options) =>
        Write(ref writer, value, value, (Graph)options);

    public void Serialize(ref MessagePackWriter writer, List<T> value, MessagePackSerializerOptions options) =>
        Write(ref writer, value, CollectionsMarshal.AsSpan(value), (Graph)options);

    T[] IMessagePackFormatter<T[]>.Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options)
    {
        var array = new T[reader.ReadArrayHeader()];
        Read(ref reader, array, array, (Graph)options);
        return array;
    }

    List<T> IMessagePackFormatter<List<T>>.Deserialize(
        ref MessagePackReader reader, MessagePackSerializerOptions options)
    {
        List<T> list = [];
        CollectionsMarshal.SetCount(list, reader.ReadArrayHeader());
        Read(ref reader, list, CollectionsMarshal.AsSpan(list), (Graph)options);
        return list;
    }

    private static void Write(ref MessagePackWriter writer, object sequence, ReadOnlySpan<T> items, Graph graph)
    {
        graph.Announce(sequence);
        writer.WriteArrayHeader(items.Length);
        IMessagePackFormatter<T> formatter = Formatters.Instance.GetFormatter<T>();
        foreach (T item in items)
        {
            formatter.Serialize(ref writer, item, graph);
        }
    }

    private static void Read(ref MessagePackReader reader, object sequence, Span<T> items, Graph graph)
    {
        graph.Announce(sequence);
        IMessagePackFormatter<T> formatter = Formatters.Instance.GetFormatter<T>();
        foreach (ref T item in items)
        {
            item = formatter.Deserialize(ref reader, graph);
        }
    }
}
