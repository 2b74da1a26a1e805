using System.Runtime.InteropServices;

namespace MPI.Calls;

/// <summary>One argument or result of a method.</summary>
internal abstract unsafe class Parameter(Library.Kind kind, Element element, long count)
{
    private static readonly Dictionary<Type, Library.Kind> Kinds = new()
    {
        [typeof(IGather<>)] = Library.Kind.Gather,
        [typeof(IReduce<>)] = Library.Kind.Reduce,
        [typeof(IScan<>)] = Library.Kind.Scan,
        [typeof(IScatter<>)] = Library.Kind.Any,
        [typeof(DistributedArray<>)] = Library.Kind.Array,
    };

    public bool IsDistributed => kind == Library.Kind.Array;

    /// <summary>Null unless the values are received straight into arrays.</summary>
    public Landing? Landing { get; protected init; }

    /// <summary>Makes a server's part of a distributed array from the shape of the whole.</summary>
    public Func<IReadOnlyList<long>, ArrayPart>? Chooser { get; set; }

    /// <summary>Whether the type says how the senders' values are combined. If not, it can only be sent.</summary>
    public static bool IsReceivable(Type type) => KindOf(type) is not null;

    public static Parameter Create(Type type, bool isReused, Serialization serialization) => KindOf(type) switch
    {
        null => Stubs.Kit(type).Parameter(Library.Kind.Any, isBare: true, isReused, serialization),
        Library.Kind.Array => Stubs.ArrayKit(type.GenericTypeArguments[0]).Parameter(isReused),
        Library.Kind kind =>
            Stubs.Kit(type.GenericTypeArguments[0]).Parameter(kind, isBare: false, isReused, serialization),
    };

    /// <summary>The arena must last as long as the library may receive this parameter.</summary>
    public Library.Parameter Declare(Arena arena) => new()
    {
        Kind = kind,
        Type = element.Datatype,
        Count = count,
        Encoding = arena.Text(element.Encoding),
        Schema = arena.Text(element.Schema),
        Choose = Chooser is null ? null : &Choose,
        Allocate = Landing is null ? null : &Allocate,
        Context = Landing is null ? 0 : arena.Keep(this),
    };

    public abstract Library.Value Write(Arena arena, object? value);

    public abstract object Read(in Library.Received received, int receiver);

    private static Library.Kind? KindOf(Type type) =>
        type.IsGenericType && Kinds.TryGetValue(type.GetGenericTypeDefinition(), out Library.Kind kind) ? kind : null;

    private static Parameter Of(nint context) => (Parameter)GCHandle.FromIntPtr(context).Target!;

    [UnmanagedCallersOnly]
    private static void* Allocate(nint context, Library.Received* received, int sender, long count)
    {
        try
        {
            return Of(context).Landing!.Prepare(sender, count);
        }
        catch (Exception exception) when (exception is OutOfMemoryException or OverflowException)
        {
            return null;
        }
    }

    [UnmanagedCallersOnly]
    private static Library.Failure* Choose(
        nint context, int dimensions, long* shape, int rank, int servers, Library.Part** chosen)
    {
        try
        {
            ArrayPart part = Of(context).Chooser!(new ReadOnlySpan<long>(shape, dimensions).ToArray())
                ?? throw new InvalidOperationException("The part that was chosen is null.");
            *chosen = Library.dunlin_part_share(part.Handle);
            GC.KeepAlive(part);
            return null;
        }
        catch (Exception exception)
        {
            return CallException.FailureOf(exception);
        }
    }
}

/// <summary>A gather, a reduce or a scan; or, if it is bare, a sender's plain T, which is one value for all.</summary>
internal sealed unsafe class ValueParameter<T> : Parameter
{
    private readonly Codec<T> codec;
    private readonly bool isBare;

    public ValueParameter(Library.Kind kind, bool isBare, bool isReused, Codec<T> codec)
        : base(kind, codec.Element, codec.Count)
    {
        (this.codec, this.isBare) = (codec, isBare);
        Landing = codec.IsDirectArray
            ? new(length => Array.CreateInstanceFromArrayType(typeof(T), length), isReused)
            : null;
    }

    public override Library.Value Write(Arena arena, object? value)
    {
        var outgoing = (isBare ? Values.One((T)value!) : value) as Outgoing<T>
            ?? throw new ArgumentException("A value to send must come from Values.One or Values.Each.");
        T[] values = outgoing.Values;
        int size = codec.Element.Size;
        long[] counts = new long[values.Length];
        Library.Value written = default;
        if (codec.InPlace(values) is Array array)
        {
            Array.Fill(counts, codec.IsDirectArray ? array.Length : 1);
            arena.Send(array, size, ref written);
        }
        else
        {
            MessageBuffer buffer = arena.Hold(new MessageBuffer());
            for (int i = 0; i < values.Length; i++)
            {
                long before = buffer.Length;
                codec.Write(buffer.Append(), values[i]);
                counts[i] = (buffer.Length - before) / size;
            }
            arena.Send(buffer, ref written);
        }
        return outgoing.Scatters
            ? written with { Form = Library.Form.Each, Count = values.Length, Counts = (long*)arena.Pin(counts) }
            : written with { Form = Library.Form.One, Count = counts[0] };
    }

    public override object Read(in Library.Received received, int receiver)
    {
        var values = new T[received.Values];
        byte* next = received.Data;
        for (int i = 0; i < values.Length; i++)
        {
            if (Landing is not null)
            {
                values[i] = (T)(object)Landing.Take(i);
                continue;
            }
            long count = codec.Count == Library.Varying ? received.Counts[i] : codec.Count;
            values[i] = codec.Read(next, count);
            next += count * codec.Element.Size;
        }
        return new Incoming<T>(values, receiver);
    }
}

internal sealed unsafe class ArrayParameter<T> : Parameter
    where T : unmanaged
{
    // Calls that follow one plan show the same part.
    private ArrayPart? lastPart;

    public ArrayParameter(bool isReused)
        : base(Library.Kind.Array, Element.Of(typeof(T), Element.AsInMemory(typeof(T))), Library.Varying) =>
        Landing = new(length => GC.AllocateUninitializedArray<T>(length), isReused);

    public override Library.Value Write(Arena arena, object? value)
    {
        ArgumentNullException.ThrowIfNull(value);
        var array = (DistributedArray<T>)value;
        var (block, first, total) = array;
        ArgumentNullException.ThrowIfNull(block);
        Library.Value written =
            new() { Form = Library.Form.Block, Count = block.Length, First = first, Total = total };
        if (array.GivenPart is ArrayPart part)
        {
            written = block.Length == part.Count
                ? new() { Form = Library.Form.Part, Count = -1, Part = part.Handle }
                : throw new ArgumentException($"The block has {block.Length} elements, but its part has {part.Count}.");
            arena.Keep(part);
        }
        arena.Send(block, sizeof(T), ref written);
        return written;
    }

    public override object Read(in Library.Received received, int receiver)
    {
        if (lastPart is null || lastPart.Handle != received.Part)
        {
            lastPart = ArrayPart.Share(received.Part);
        }
        return new DistributedArray<T>((T[])Landing!.Take(0), received.First, received.Total, lastPart);
    }
}
