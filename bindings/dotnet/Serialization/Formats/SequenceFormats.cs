using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>An array of any rank. Its head is its length, or the length and lower bound of each dimension.</summary>
internal sealed class ArrayFormat(Type type, TypeLayout element)
    : ObjectFormat(type, TypeLayout.Hash($"array {type.GetArrayRank()} {type.IsSZArray}", element.Fingerprint))
{
    private readonly bool isVector = type.IsSZArray;
    private readonly TypeFacts facts = TypeFacts.Of(type.GetElementType()!);

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override object WriteHead(GraphWriter writer, object value)
    {
        Array array = Raw.As<Array>(value);
        if (isVector)
        {
            writer.Bytes.WriteNumber(array.Length);
            return array;
        }
        for (int dimension = 0; dimension < array.Rank; dimension++)
        {
            writer.Bytes.WriteNumber(array.GetLength(dimension));
            writer.Bytes.WriteNumber(array.GetLowerBound(dimension));
        }
        return array;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override void WriteBody(GraphWriter writer, object contents) =>
        writer.Write(element, Raw.As<Array>(contents), Raw.As<Array>(contents).LongLength);

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override object ReadHead(GraphReader reader)
    {
        if (isVector)
        {
            int length = reader.Bytes.ReadInt32();
            return element.IsBytes ? facts.NewUnclearedArray(length) : facts.NewArray(length);
        }
        int[] lengths = new int[Type.GetArrayRank()], lowerBounds = new int[lengths.Length];
        for (int dimension = 0; dimension < lengths.Length; dimension++)
        {
            lengths[dimension] = reader.Bytes.ReadInt32();
            lowerBounds[dimension] = reader.Bytes.ReadInt32();
        }
        return Array.CreateInstanceFromArrayType(Type, lengths, lowerBounds);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override void ReadBody(GraphReader reader, object head) =>
        reader.Read(element, Raw.As<Array>(head), Raw.As<Array>(head).LongLength);
}

/// <summary>A list travels as its items, without its spare capacity.</summary>
internal sealed class ListFormat<T>()
    : ObjectFormat(typeof(List<T>), TypeLayout.Hash("list", TypeLayout.Of<T>().Fingerprint))
{
    private readonly TypeLayout element = TypeLayout.Of<T>();
    private readonly int itemsOffset =
        Fields.OffsetOf(typeof(List<T>), typeof(List<T>).GetField("_items", Fields.Declared)!);

    public override void WriteBody(GraphWriter writer, object contents)
    {
        var list = (List<T>)contents;
        (T[] items, int count) = (ItemsOf(list), list.Count);

        // The items are read without checks of bounds.
        if (count > items.Length)
        {
            throw new InvalidOperationException($"Another thread changed a {Type} while it was being sent.");
        }
        writer.Bytes.WriteNumber(count);
        writer.Write(element, items, count);
    }

    public override object ReadHead(GraphReader reader) => new List<T>();

    public override void ReadBody(GraphReader reader, object head)
    {
        var list = (List<T>)head;
        CollectionsMarshal.SetCount(list, reader.Bytes.ReadInt32());
        reader.Read(element, ItemsOf(list), list.Count);
    }

    // A span would not do: a late item is stored afterwards, and its place is kept as an object and an offset.
    private T[] ItemsOf(List<T> list) => Raw.As<byte, T[]>(ref Raw.Add(ref TypeLayout.StartOf(list), itemsOffset));
}
