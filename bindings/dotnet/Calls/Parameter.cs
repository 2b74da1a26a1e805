namespace MPI.Calls;

/// <summary>One argument or result of a method.</summary>
internal abstract unsafe class Parameter
{
    private static readonly Dictionary<Type, Library.Kind> Kinds = new()
    {
        [typeof(IGather<>)] = Library.Kind.Gather,
        [typeof(IReduce<>)] = Library.Kind.Reduce,
        [typeof(IScan<>)] = Library.Kind.Scan,
        [typeof(IScatter<>)] = Library.Kind.Any,
    };

    /// <summary>Whether the type says how the senders' values are combined. If not, it can only be sent.</summary>
    public static bool IsReceivable(Type type) => Kinds.ContainsKey(Definition(type)) || IsArray(type);

    public static Parameter Create(Type type, Serialization serialization)
    {
        if (IsArray(type))
        {
            return Make(typeof(ArrayParameter<>), type.GenericTypeArguments[0]);
        }
        return Kinds.TryGetValue(Definition(type), out Library.Kind kind)
            ? Make(typeof(ValueParameter<>), type.GenericTypeArguments[0], kind, false, serialization)
            : Make(typeof(ValueParameter<>), type, Library.Kind.Any, true, serialization);
    }

    public abstract Library.Parameter Declare(Arena arena);

    public abstract Library.Value Write(Arena arena, object? value);

    public abstract object Read(Library.Received received, int receiver);

    protected static Library.Parameter Declare<T>(Arena arena, Library.Kind kind, Codec<T> codec) =>
        new() { Kind = kind, Type = codec.Datatype, Count = codec.Count, Encoding = arena.Text(codec.Encoding) };

    private static Type Definition(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    private static bool IsArray(Type type) => Definition(type) == typeof(DistributedArray<>);

    private static Parameter Make(Type definition, Type item, params object[] arguments) =>
        (Parameter)Activator.CreateInstance(definition.MakeGenericType(item), arguments)!;
}

/// <summary>A gather, a reduce or a scan; or, if it is bare, a sender's plain T, which is one value for all.</summary>
internal sealed unsafe class ValueParameter<T>(Library.Kind kind, bool isBare, Serialization serialization) : Parameter
{
    private readonly Codec<T> codec = Codec<T>.Create(serialization);

    public override Library.Parameter Declare(Arena arena) => Declare(arena, kind, codec);

    public override Library.Value Write(Arena arena, object? value)
    {
        var outgoing = (isBare ? Values.One((T)value!) : value) as Outgoing<T>
            ?? throw new ArgumentException("A value to send must come from Values.One or Values.Each.");
        MessageBuffer buffer = arena.NewBuffer();
        long* counts = arena.New<long>(outgoing.Values.Length);
        for (int i = 0; i < outgoing.Values.Length; i++)
        {
            long before = buffer.Length;
            codec.Write(buffer.Append(), outgoing.Values[i]);
            counts[i] = (buffer.Length - before) / codec.ElementSize;
        }
        return outgoing.Scatters
            ? new() { Form = Library.Form.Each, Data = buffer.Start, Count = outgoing.Values.Length, Counts = counts }
            : new() { Form = Library.Form.One, Data = buffer.Start, Count = counts[0] };
    }

    public override object Read(Library.Received received, int receiver)
    {
        var values = new T[received.Values];
        byte* next = received.Data;
        for (int i = 0; i < values.Length; i++)
        {
            long count = codec.Count == Library.Varying ? received.Counts[i] : codec.Count;
            values[i] = codec.Read(next, count);
            next += count * codec.ElementSize;
        }
        return new Incoming<T>(values, receiver);
    }
}

internal sealed unsafe class ArrayParameter<T> : Parameter where T : unmanaged
{
    private readonly ArrayCodec<T> codec = new();

    public override Library.Parameter Declare(Arena arena) => Declare(arena, Library.Kind.Array, codec);

    public override Library.Value Write(Arena arena, object? value)
    {
        ArgumentNullException.ThrowIfNull(value);
        var (block, first, total) = (DistributedArray<T>)value;
        ArgumentNullException.ThrowIfNull(block);
        byte* data = (byte*)arena.Copy(block);
        return new() { Form = Library.Form.Block, Data = data, Count = block.Length, First = first, Total = total };
    }

    public override object Read(Library.Received received, int receiver) =>
        new DistributedArray<T>(codec.Read(received.Data, received.Count), received.First, received.Total);
}
