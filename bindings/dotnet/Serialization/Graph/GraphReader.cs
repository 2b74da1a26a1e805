using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>
/// Reads what a <see cref="GraphWriter"/> wrote. It allocates every object and sets every field first. Whatever runs
/// code that could look at other objects is left to the <see cref="Finisher"/>.
/// </summary>
internal sealed class GraphReader
{
    private readonly List<Node> nodes = [];
    private readonly List<ObjectFormat> types = [];
    private readonly List<Unfinished> unfinishedNodes = [];
    private readonly Digraph references = new();
    private readonly object?[] root = new object?[1];
    private bool runsCode;
    private bool readsKeys;

    public ByteReader Bytes { get; } = new();

    /// <summary>The object whose body is being read, if it is unfinished.</summary>
    public Unfinished? Current { get; private set; }

    public static object? Read(Stream stream, Slot root)
    {
        GraphReader reader = Spare<GraphReader>.Take() ?? new();
        object? value = reader.ReadMessage(stream, root);
        reader.Clear();
        Spare<GraphReader>.Keep(reader, Math.Max(reader.nodes.Capacity, reader.references.Capacity));
        return value;
    }

    /// <summary>Fills memory that lies within the holder.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Read(TypeLayout layout, object holder, ref byte start)
    {
        foreach ((int offset, int length) in layout.Runs)
        {
            Bytes.Read(ref Raw.Add(ref start, offset), length);
        }
        foreach (Slot slot in layout.Slots)
        {
            ReadReference(slot, holder, ref Raw.Add(ref start, slot.Offset));
        }
    }

    /// <summary>Fills the first elements of an array.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Read(TypeLayout element, Array array, long count)
    {
        ref byte start = ref MemoryMarshal.GetArrayDataReference(array);
        if (element.IsBytes)
        {
            Bytes.Read(ref start, count * element.Size);
            return;
        }
        for (long i = 0; i < count; i++)
        {
            Read(element, array, ref Raw.Add(ref start, (nint)(i * element.Size)));
        }
    }

    /// <summary>Reads an array that is part of the current object. It is whole once that object is built.</summary>
    public T[] ReadPart<T>()
    {
        int length = Bytes.ReadInt32();
        T[] part = length == 0 ? [] : new T[length];
        Read(TypeLayout.Of<T>(), part, part.Length);
        return part;
    }

    /// <summary>The same for keys, which must not be hashed before their constructors have run.</summary>
    public T[] ReadKeys<T>()
    {
        readsKeys = true;
        T[] keys = ReadPart<T>();
        readsKeys = false;
        return keys;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private object? ReadMessage(Stream stream, Slot rootSlot)
    {
        Bytes.Stream = stream;
        if (Bytes.ReadNumber() != GraphWriter.Signature)
        {
            throw new SerializationException("It was not sent as an object, or not by this serializer.");
        }
        ReadReference(rootSlot, root, ref MemoryMarshal.GetArrayDataReference((Array)root));
        for (int number = 0; number < nodes.Count; number++)
        {
            Node node = nodes[number];
            references.AddVertex();
            if (node.HasBody)
            {
                Current = node.Unfinished;
                types[node.Type].ReadBody(this, node.Value);
            }
        }
        Bytes.GiveBackUnread();
        if (unfinishedNodes.Count > 0)
        {
            new Finisher(runsCode).Finish(unfinishedNodes, references, number => nodes[number].Unfinished);
        }
        return root[0];
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void ReadReference(Slot slot, object holder, ref byte place)
    {
        long tag = Bytes.ReadNumber();
        if (tag <= 1)
        {
            slot.Store(ref place, tag == 0 ? null : Bytes.ReadText());
            return;
        }
        int index = checked((int)(tag >> 1)) - 1;
        int number = (tag & 1) == 1 ? index : ReadHead(slot, type: index);
        Node node = nodes[number];
        if (node.HasBody)
        {
            references.AddEdge(number);
        }
        if (node.Unfinished is { } unfinished)
        {
            StoreUnfinished(unfinished, slot, holder, ref place);
        }
        else
        {
            slot.Store(ref place, node.Value);
        }
    }

    private void StoreUnfinished(Unfinished unfinished, Slot slot, object holder, ref byte place)
    {
        if (unfinished.IsLate)
        {
            unfinished.StoreLater(slot, holder, Raw.ByteOffset(ref TypeLayout.StartOf(holder), ref place));
        }
        else
        {
            slot.Store(ref place, unfinished.Instance);
        }
        if (unfinished.IsLate || (readsKeys && unfinished.HasConstructor))
        {
            Current?.WaitFor(unfinished);
        }
    }

    /// <summary>Gives the new object's number.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int ReadHead(Slot slot, int type)
    {
        if (type == types.Count)
        {
            types.Add(ReadType(slot));
        }
        ObjectFormat format = types[type];
        if (format.Constants.Length > 0 && Bytes.ReadInt32() is > 0 and int place)
        {
            nodes.Add(new(format.Constants[place - 1]!, type, HasBody: false, IsUnfinished: false));
        }
        else
        {
            object value = format.ReadHead(this);
            var unfinished = value as Unfinished;
            if (unfinished is not null)
            {
                unfinishedNodes.Add(unfinished);
                runsCode |= unfinished is not UnfinishedTable { Callbacks.IsEmpty: true };
            }
            nodes.Add(new(value, type, format.HasBody, unfinished is not null));
        }
        return nodes.Count - 1;
    }

    /// <summary>
    /// Two programs may each define a class of their own for the same data. So the declared type stands in for one
    /// that is unknown here or does not fit, if the fields agree.
    /// </summary>
    private ObjectFormat ReadType(Slot slot)
    {
        string name = Bytes.ReadText();
        long fingerprint = Bytes.ReadNumber();
        Type? named = slot.LastFormat is { } last && last.Name == name ? last.Type : TypeNames.Find(name);
        Type type = named is not null && slot.Admits(named) ? named : slot.Type;
        bool canBeMade = type == named || !(type.IsAbstract || type == typeof(object));
        if (canBeMade && slot.FormatOf(type) is var format && format.Fingerprint == fingerprint)
        {
            return format;
        }
        string verb = Declarations.AreRequired ? "declare" : "have";
        throw new SerializationException(
            named is null ? $"It holds a {name}, which this program does not {verb}."
            : named == type ? $"The sender's {type} has other fields than this program's."
            : $"It holds a {named} where a {slot.Type} is expected.");
    }

    private void Clear()
    {
        Bytes.Stream = Stream.Null;
        nodes.Clear();
        types.Clear();
        unfinishedNodes.Clear();
        references.Clear();
        (root[0], Current, runsCode) = (null, null, false);
    }

    /// <summary>An object that has a number: what its head gave, and the number of its type.</summary>
    private readonly record struct Node(object Value, int Type, bool HasBody, bool IsUnfinished)
    {
        public Unfinished? Unfinished => IsUnfinished ? Raw.As<Unfinished>(Value) : null;
    }
}
