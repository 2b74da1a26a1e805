using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.Serialization;

// .NET marks these protocols obsolete, but programs written for MPI.NET use them, and so do exceptions.
#pragma warning disable SYSLIB0050

namespace MPI;

/// <summary>The methods by which a type takes part in its own serialization, those of base classes first.</summary>
internal sealed class Callbacks
{
    public static readonly object Context = new StreamingContext(StreamingContextStates.All);

    private const int MostStandInsInARow = 100;

    private readonly MethodInvoker[] serializing;
    private readonly MethodInvoker[] serialized;
    private readonly MethodInvoker[] deserializing;
    private readonly MethodInvoker[] deserialized;
    private readonly bool awaitsGraph;
    private readonly bool isStandIn;

    /// <param name="type">The type.</param>
    /// <param name="byFields">Whether it travels as its fields, and not as what <c>GetObjectData</c> gives.</param>
    public Callbacks(Type type, bool byFields)
    {
        serializing = Marked<OnSerializingAttribute>(type);
        serialized = Marked<OnSerializedAttribute>(type);
        deserializing = Marked<OnDeserializingAttribute>(type);
        deserialized = Marked<OnDeserializedAttribute>(type);
        awaitsGraph = AwaitsGraph(type, byFields);
        isStandIn = IsStandIn(type);
        ConcernSender = serializing.Length + serialized.Length > 0;
        FollowReading = deserialized.Length > 0 || awaitsGraph;
        IsEmpty = !ConcernSender && !FollowReading && deserializing.Length == 0 && !isStandIn;
        MakeLate = isStandIn || (type.IsValueType && (!IsEmpty || !byFields));
    }

    public static Callbacks None { get; } = new(typeof(object), byFields: true);

    public bool ConcernSender { get; }

    /// <summary>Whether any runs after the object has been read.</summary>
    public bool FollowReading { get; }

    public bool IsEmpty { get; }

    /// <summary>Whether the object can be stored only after they have run; see <see cref="Unfinished"/>.</summary>
    public bool MakeLate { get; }

    public static bool IsStandIn(Type type) => type.IsAssignableTo(typeof(IObjectReference));

    /// <summary>The class whose method serves an interface of one method, or null if the type lacks it.</summary>
    public static Type? Implementer(Type type, Type contract) =>
        type.IsAssignableTo(contract) ? type.GetInterfaceMap(contract).TargetMethods[0].DeclaringType : null;

    public void Serializing(object instance) => Call(serializing, instance);

    public void Serialized(object instance) => Call(serialized, instance);

    public void Deserializing(object instance) => Call(deserializing, instance);

    public void Deserialized(object instance) => Call(deserialized, instance);

    public void GraphDeserialized(object instance)
    {
        if (awaitsGraph)
        {
            ((IDeserializationCallback)instance).OnDeserialization(null);
        }
    }

    /// <summary>The object that an instance stands for, which may be itself or another stand-in's.</summary>
    public object? RealObject(object instance)
    {
        object? real = instance;
        for (int step = 0; isStandIn && real is IObjectReference standIn; step++)
        {
            real = standIn.GetRealObject((StreamingContext)Context);
            if (real?.GetType() == standIn.GetType())
            {
                break;
            }
            if (step == MostStandInsInARow)
            {
                throw new SerializationException($"{instance.GetType()}.GetRealObject leads to no real object.");
            }
        }
        return real;
    }

    // Declared classes derive from none of the runtime's, whose own callbacks are not needed.
    private static bool AwaitsGraph(Type type, bool byFields) => Declarations.AreRequired
        ? type.IsAssignableTo(typeof(IDeserializationCallback)) && !Framework.Owns(type)
        : Implementer(type, typeof(IDeserializationCallback)) is { } implementer &&
            !(byFields && Framework.CallbackNeedsObjectData(implementer));

    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = Declarations.Kept)]
    private static MethodInvoker[] Marked<TMark>(Type type) =>
        [.. Fields.Lineage(type).Reverse()
            .Where(each => each != typeof(object) && each != typeof(ValueType))
            .SelectMany(each => each.GetMethods(Fields.Declared))
            .Where(method => method.IsDefined(typeof(TMark), false))
            .Select(MethodInvoker.Create)];

    private static void Call(MethodInvoker[] methods, object instance)
    {
        foreach (MethodInvoker method in methods)
        {
            method.Invoke(instance, Context);
        }
    }
}
