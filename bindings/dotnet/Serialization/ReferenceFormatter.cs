using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;
using MessagePack;
using MessagePack.Formatters;

namespace MPI;

/// <summary>
/// What one message has met so far. Objects and types are numbered in the order of their first mention.
/// </summary>
internal sealed class Graph() : MessagePackSerializerOptions(Settings)
{
    // The depth is bounded by the stack, which the formatters check.
    private static readonly MessagePackSerializerOptions Settings =
        new MessagePackSerializerOptions(Formatters.Instance)
            .WithSecurity(MessagePackSecurity.TrustedData.WithMaximumObjectGraphDepth(int.MaxValue));

    /// <summary>
    /// The objects by number. One that is built only after its contents, as a dictionary is, is null till then.
    /// </summary>
    public List<object?> Objects { get; } = [];

    public List<Type> Types { get; } = [];

    public Dictionary<object, int> Numbers => field ??= new(ReferenceEqualityComparer.Instance);

    /// <summary>
    /// Says that the object being written or read exists before its contents, so they may refer to it.
    /// </summary>
    public void Announce(object value)
    {
        if (!value.GetType().IsValueType)
        {
            Objects[^1] = value;
        }
    }
}

/// <summary>Writes and reads the values of one exact type as objects.</summary>
internal abstract class BoxedFormatter
{
    private static readonly ConcurrentDictionary<Type, BoxedFormatter> Contents = new();

    /// <summary>The formatter for the contents of an object of exactly this type.</summary>
    public static BoxedFormatter For(Type type) =>
        Contents.GetOrAdd(type, static type => Formatters.Make<BoxedFormatter>(typeof(Of<>), type));

    public abstract void Write(ref MessagePackWriter writer, object value, Graph graph);

    public abstract object Read(ref MessagePackReader reader, Graph graph);

    private sealed class Of<T> : BoxedFormatter
    {
        private readonly IMessagePackFormatter<T> formatter = Formatters.ForContents<T>();

        public override void Write(ref MessagePackWriter writer, object value, Graph graph) =>
            formatter.Serialize(ref writer, (T)value, graph);

        public override object Read(ref MessagePackReader reader, Graph graph) =>
            formatter.Deserialize(ref reader, graph)!;
    }
}

/// <summary>
/// Writes a reference as nil, as the number of an object met before, or as a pair of type and contents. The type is nil
/// where it is the declared one, and else its name or, from the second mention on, its number.
/// </summary>
internal sealed class ReferenceFormatter<T> : IMessagePackFormatter<T>
{
    private static readonly ConcurrentDictionary<string, Type> Named = new();

    public void Serialize(ref MessagePackWriter writer, T value, MessagePackSerializerOptions options)
    {
        var graph = (Graph)options;
        if (value is null)
        {
            writer.WriteNil();
            return;
        }
        if (graph.Numbers.TryGetValue(value, out int number))
        {
            _ = graph.Objects[number] ?? throw new SerializationException(
                $"A {value.GetType()} is reachable from its own items. Send an object that holds it instead.");
            writer.Write(number);
            return;
        }
        RuntimeHelpers.EnsureSufficientExecutionStack();
        graph.Numbers[value] = number = graph.Objects.Count;
        graph.Objects.Add(null);
        writer.WriteArrayHeader(2);
        Type type = value is Type ? typeof(Type) : value.GetType();
        WriteType(ref writer, type, graph);
        BoxedFormatter.For(type).Write(ref writer, value, graph);
        graph.Objects[number] = value;
    }

    public T Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options)
    {
        var graph = (Graph)options;
        if (reader.TryReadNil())
        {
            return default!;
        }
        if (reader.NextMessagePackType == MessagePackType.Integer)
        {
            return (T)graph.Objects[reader.ReadInt32()]!;
        }
        RuntimeHelpers.EnsureSufficientExecutionStack();
        int number = graph.Objects.Count;
        graph.Objects.Add(null);
        reader.ReadArrayHeader();
        object value = BoxedFormatter.For(ReadType(ref reader, graph)).Read(ref reader, graph);
        graph.Objects[number] = value;
        return (T)value;
    }

    private static void WriteType(ref MessagePackWriter writer, Type type, Graph graph)
    {
        if (type == typeof(T))
        {
            writer.WriteNil();
        }
        else if (graph.Types.IndexOf(type) is >= 0 and int number)
        {
            writer.Write(number);
        }
        else
        {
            graph.Types.Add(type);
            writer.Write(type.AssemblyQualifiedName);
        }
    }

    private static Type ReadType(ref MessagePackReader reader, Graph graph)
    {
        if (reader.TryReadNil())
        {
            return typeof(T);
        }
        if (reader.NextMessagePackType == MessagePackType.Integer)
        {
            return graph.Types[reader.ReadInt32()];
        }
        Type type = Named.GetOrAdd(reader.ReadString()!, static name => Type.GetType(name, throwOnError: true)!);
        graph.Types.Add(type);
        return type.IsAssignableTo(typeof(T)) ? type : throw new SerializationException($"It holds a {type}.");
    }
}
