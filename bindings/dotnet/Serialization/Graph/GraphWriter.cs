using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>
/// Writes a graph of objects breadth first, so that its depth takes no stack.
/// <code>
/// message   = signature, reference to the root, the body of each object in the order of their numbers
/// reference = 0 for null
///           | 1, text                                                for a short string
///           | 2 n + 3 for object n
///           | 2 t + 2, [name and fingerprint], [constant], head      for the next object, of type t
/// </code>
/// Objects and types are numbered as they are first mentioned, and only then is a type named. A head holds what it
/// takes to allocate the object, so a reader can store each reference at once, cycles included. A body holds the rest.
/// </summary>
/// <remarks>
/// What runs for each object, here and in the reader, is optimised at once: the runtime's tiers would take a second of
/// a rank's only core to get there.
/// </remarks>
internal sealed class GraphWriter
{
    /// <summary>Tells these messages from others, and changes with their format.</summary>
    public const long Signature = 0x2ad2;

    /// <summary>
    /// Where a string is declared, a short one is a value and is written each time. Numbering it too would take more
    /// than twice as long. Longer ones are shared, so that a message grows no faster than its graph.
    /// </summary>
    private const int LongestUnsharedString = 64;

    private readonly ObjectNumbers numbers = new();
    private readonly List<Node> nodes = [];
    private readonly List<ObjectFormat> types = [];
    private readonly Dictionary<ObjectFormat, int> typeNumbers = [];
    private readonly List<(Callbacks Callbacks, object Instance)> announced = [];
    private readonly List<(int From, int To)> lateReferences = [];
    private int lastType;
    private int current;
    private bool currentIsLate;

    public ByteWriter Bytes { get; } = new();

    public static void Write(Stream stream, Slot root, object? value)
    {
        GraphWriter writer = Spare<GraphWriter>.Take() ?? new();
        writer.WriteMessage(stream, root, value);
        writer.Clear();
        Spare<GraphWriter>.Keep(writer, writer.nodes.Capacity);
    }

    /// <summary>Runs an object's <c>OnSerializing</c> now, and its <c>OnSerialized</c> when all is written.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Announce(Callbacks callbacks, object instance)
    {
        if (callbacks.ConcernSender)
        {
            callbacks.Serializing(instance);
            announced.Add((callbacks, instance));
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Write(TypeLayout layout, ref byte start)
    {
        foreach ((int offset, int length) in layout.Runs)
        {
            Bytes.Write(ref Raw.Add(ref start, offset), length);
        }
        foreach (Slot slot in layout.Slots)
        {
            WriteReference(slot, slot.Load(ref Raw.Add(ref start, slot.Offset)));
        }
    }

    /// <summary>Writes the first elements of an array.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Write(TypeLayout element, Array array, long count)
    {
        ref byte start = ref MemoryMarshal.GetArrayDataReference(array);
        if (element.IsBytes)
        {
            Bytes.Write(ref start, count * element.Size);
            return;
        }
        for (long i = 0; i < count; i++)
        {
            Write(element, ref Raw.Add(ref start, (nint)(i * element.Size)));
        }
    }

    /// <summary>Writes an array that is part of the current object, and to which nothing else refers.</summary>
    public void WritePart<T>(T[] part)
    {
        Bytes.WriteNumber(part.Length);
        Write(TypeLayout.Of<T>(), part, part.Length);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void WriteMessage(Stream stream, Slot root, object? value)
    {
        Bytes.Stream = stream;
        Bytes.WriteNumber(Signature);
        (current, currentIsLate) = (-1, false);
        WriteReference(root, value);
        for (current = 0; current < nodes.Count; current++)
        {
            Node node = nodes[current];
            if (node.Contents is not null)
            {
                currentIsLate = node.IsLate;
                types[node.Type].WriteBody(this, node.Contents);
            }
        }
        RefuseLateCycles();
        Bytes.Flush();
        foreach ((Callbacks callbacks, object instance) in announced)
        {
            callbacks.Serialized(instance);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void WriteReference(Slot slot, object? value)
    {
        if (value is null)
        {
            Bytes.WriteNumber(0);
            return;
        }
        if (slot.IsString && value is string { Length: <= LongestUnsharedString } text)
        {
            Bytes.WriteNumber(1);
            Bytes.WriteText(text);
            return;
        }
        if (numbers.Add(value, out int number))
        {
            WriteHead(slot, value);
        }
        else
        {
            Bytes.WriteNumber((2L * number) + 3);
        }
        if (currentIsLate && nodes[number].IsLate)
        {
            lateReferences.Add((current, number));
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void WriteHead(Slot slot, object value)
    {
        try
        {
            ObjectFormat format = slot.FormatOf(value.GetType());
            int type = WriteType(format);
            bool isConstant = format.Constants.Length > 0 && WriteConstant(format.Constants, value);
            object? contents = isConstant ? null : format.WriteHead(this, value);
            nodes.Add(new(contents, type, contents is not null && format.IsLate(contents)));
        }
        catch (Exception failure)
        {
            throw Refusal(slot, value, failure);
        }
    }

    private SerializationException Refusal(Slot slot, object value, Exception failure)
    {
        string place = slot.Field is { } field ? $" in {field.DeclaringType}.{field.Name}"
            : current >= 0 ? $" in a {types[nodes[current].Type].Type}"
            : "";
        return new($"The {value.GetType()}{place} cannot travel. {failure.Message}", failure);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private int WriteType(ObjectFormat format)
    {
        if ((lastType < types.Count && types[lastType] == format) || typeNumbers.TryGetValue(format, out lastType))
        {
            Bytes.WriteNumber((2L * lastType) + 2);
        }
        else
        {
            WriteNewType(format);
        }
        return lastType;
    }

    private void WriteNewType(ObjectFormat format)
    {
        lastType = typeNumbers[format] = types.Count;
        types.Add(format);
        Bytes.WriteNumber((2L * lastType) + 2);
        Bytes.WriteText(format.Name);
        Bytes.WriteNumber(format.Fingerprint);
    }

    private bool WriteConstant(object?[] constants, object value)
    {
        int place = constants.Length;
        while (place > 0 && constants[place - 1] != value)
        {
            place--;
        }
        Bytes.WriteNumber(place);
        return place > 0;
    }

    /// <summary>A late object is made from its contents, so it cannot be among them.</summary>
    private void RefuseLateCycles()
    {
        // Numbers cannot rise all the way round a cycle.
        if (lateReferences.TrueForAll(static each => each.From < each.To))
        {
            return;
        }
        var graph = new Digraph();
        for (int from = 0, next = 0; from < nodes.Count; from++)
        {
            graph.AddVertex();
            for (; next < lateReferences.Count && lateReferences[next].From == from; next++)
            {
                graph.AddEdge(lateReferences[next].To);
            }
        }
        foreach (ArraySegment<int> component in graph.Components())
        {
            if (component.Count > 1 || graph.HasEdge(component[0], component[0]))
            {
                throw new SerializationException(
                    $"A {types[nodes[component[0]].Type].Type} can be made only from its finished contents, " +
                    "but it is itself among them.");
            }
        }
    }

    private void Clear()
    {
        Bytes.Stream = Stream.Null;
        numbers.Clear();
        nodes.Clear();
        types.Clear();
        announced.Clear();
        lateReferences.Clear();
        typeNumbers.Clear();
    }

    /// <summary>An object that has a number. It has no contents if its head says it all.</summary>
    private readonly record struct Node(object? Contents, int Type, bool IsLate);
}
