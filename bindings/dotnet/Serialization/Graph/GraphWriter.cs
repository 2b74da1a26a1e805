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
internal sealed class GraphWriter
{
    /// <summary>Tells these messages from others, and changes with their format.</summary>
    public const long Signature = 0x2ad1;

    /// <summary>A thread keeps its tables for the next message, unless they grew beyond this many objects.</summary>
    public const int MostKeptObjects = 1 << 16;

    /// <summary>
    /// Where a string is declared, a short one is a value and is written each time. Numbering it too would take more
    /// than twice as long. Longer ones are shared, so that a message grows no faster than its graph.
    /// </summary>
    private const int LongestUnsharedString = 64;

    [ThreadStatic]
    private static GraphWriter? spare;

    private readonly Dictionary<Identity, int> numbers = [];
    private readonly List<Node> nodes = [];
    private readonly Dictionary<ObjectFormat, int> types = [];
    private readonly List<(Callbacks Callbacks, object Instance)> announced = [];
    private readonly List<(int From, int To)> lateReferences = [];
    private (ObjectFormat? Format, int Number) lastType;
    private int current;

    public ByteWriter Bytes { get; } = new();

    public static void Write(Stream stream, Slot root, object? value)
    {
        // A callback may send a message of its own, so the spare writer is taken away while it works.
        GraphWriter writer = spare ?? new();
        spare = null;
        writer.WriteMessage(stream, root, value);
        spare = writer.Clear() ? writer : null;
    }

    /// <summary>Runs an object's <c>OnSerializing</c> now, and its <c>OnSerialized</c> when all is written.</summary>
    public void Announce(Callbacks callbacks, object instance)
    {
        if (callbacks.ConcernSender)
        {
            callbacks.Serializing(instance);
            announced.Add((callbacks, instance));
        }
    }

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

    private void WriteMessage(Stream stream, Slot root, object? value)
    {
        Bytes.Stream = stream;
        Bytes.WriteNumber(Signature);
        current = -1;
        WriteReference(root, value);
        for (current = 0; current < nodes.Count; current++)
        {
            Node node = nodes[current];
            if (node.Contents is not null)
            {
                node.Format.WriteBody(this, node.Contents);
            }
        }
        RefuseLateCycles();
        Bytes.Flush();
        foreach ((Callbacks callbacks, object instance) in announced)
        {
            callbacks.Serialized(instance);
        }
    }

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
        ref int entry = ref CollectionsMarshal.GetValueRefOrAddDefault(numbers, new(value), out bool isKnown);
        int number = isKnown ? entry : entry = nodes.Count;
        if (isKnown)
        {
            Bytes.WriteNumber((2L * number) + 3);
        }
        else
        {
            WriteHead(slot, value);
        }
        if (current >= 0 && nodes[current].IsLate && nodes[number].IsLate)
        {
            lateReferences.Add((current, number));
        }
    }

    private void WriteHead(Slot slot, object value)
    {
        try
        {
            ObjectFormat format = slot.FormatOf(value.GetType());
            WriteType(format);
            object? contents = WriteConstant(format.Constants, value) ? null : format.WriteHead(this, value);
            nodes.Add(new(contents, format, contents is not null && format.IsLate(contents)));
        }
        catch (Exception failure)
        {
            string place = slot.Field is { } field ? $" in {field.DeclaringType}.{field.Name}"
                : current >= 0 ? $" in a {nodes[current].Format.Type}"
                : "";
            throw new SerializationException($"The {value.GetType()}{place} cannot travel. {failure.Message}", failure);
        }
    }

    private void WriteType(ObjectFormat format)
    {
        bool isNew = false;
        if (format != lastType.Format)
        {
            isNew = !types.TryGetValue(format, out int number);
            lastType = (format, isNew ? types[format] = types.Count : number);
        }
        Bytes.WriteNumber((2L * lastType.Number) + 2);
        if (isNew)
        {
            Bytes.WriteText(format.Name);
            Bytes.WriteNumber(format.Fingerprint);
        }
    }

    private bool WriteConstant(object?[] constants, object value)
    {
        int place = constants.Length;
        if (place > 0)
        {
            while (place > 0 && constants[place - 1] != value)
            {
                place--;
            }
            Bytes.WriteNumber(place);
        }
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
                    $"A {nodes[component[0]].Format.Type} can be made only from its finished contents, " +
                    "but it is itself among them.");
            }
        }
    }

    /// <summary>Gives whether the writer is worth keeping.</summary>
    private bool Clear()
    {
        // Clearing takes as long as the table is large, which a short message should not pay for.
        if (nodes.Count > MostKeptObjects || numbers.EnsureCapacity(0) > (64 * nodes.Count) + 4096)
        {
            return false;
        }
        Bytes.Stream = Stream.Null;
        numbers.Clear();
        nodes.Clear();
        types.Clear();
        announced.Clear();
        lateReferences.Clear();
        lastType = default;
        return true;
    }

    /// <summary>As a key it is compared without the virtual calls that a comparer takes.</summary>
    private readonly record struct Identity(object Value)
    {
        public bool Equals(Identity other) => Value == other.Value;

        public override int GetHashCode() => RuntimeHelpers.GetHashCode(Value);
    }

    /// <summary>An object that has a number. It has no contents if its head says it all.</summary>
    private readonly record struct Node(object? Contents, ObjectFormat Format, bool IsLate);
}
