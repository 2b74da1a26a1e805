using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.Serialization;

namespace MPI;

/// <summary>Chooses the format of each type, or refuses it.</summary>
internal static class Formats
{
    private static readonly ConcurrentDictionary<Type, ObjectFormat> Known = new();
    private static readonly ConcurrentDictionary<Type, bool> Boxed = new();

    private static readonly Type[] BoundToTheProcess =
    [
        typeof(Delegate), typeof(MemberInfo), typeof(Assembly), typeof(Module), typeof(Pointer), typeof(Task),
        typeof(System.Runtime.ConstrainedExecution.CriticalFinalizerObject), typeof(ThreadLocal<>),
        typeof(AsyncLocal<>), typeof(MpiObject), typeof(CollectiveObject),
    ];

    public static ObjectFormat Of(Type type) => Known.GetOrAdd(type, Choose);

    /// <summary>Whether a struct has a format or callbacks of its own, and so cannot just be copied.</summary>
    public static bool TravelsBoxed(Type type) => Boxed.GetOrAdd(
        Nullable.GetUnderlyingType(type) ?? type,
        static type => !Framework.IsBytes(type) &&
            (HasOwnFormat(type) || !new Callbacks(type, byFields: true).IsEmpty));

    /// <summary>Whether a type takes part in its own serialization, by an interface or by attributes.</summary>
    public static bool HasItsOwnSay(Type type) =>
        type.IsAssignableTo(typeof(ISerializable)) || UsesMessagePack(type) ||
        !new Callbacks(type, byFields: true).IsEmpty;

    private static bool HasOwnFormat(Type type)
    {
        if (!Declarations.AreRequired)
        {
            return StandIns.Serve(type) || UsesMessagePack(type) || UsesObjectData(type);
        }
        Declarations.Require(type);
        return false;
    }

    private static ObjectFormat Choose(Type type) =>
        type == typeof(string) ? new StringFormat()
        : Array.Find(ComparerFormat.All, each => each.GetType() == type) is { } comparer ? new ComparerFormat(comparer)
        : type.IsArray ? new ArrayFormat(type, TypeLayout.OfElement(type.GetElementType()!))
        : Declarations.AreRequired ? Declarations.FormatOf(type) ?? new FieldFormat(type, TypeLayout.OfContents(type))
        : ChooseByReflection(type);

    private static ObjectFormat ChooseByReflection(Type type) =>
        type == typeof(Type).GetType() ? new TypeFormat(type)
        : Generics.Definition(type) == typeof(List<>)
            ? Generics.Make<ObjectFormat>(typeof(ListFormat<>), type.GenericTypeArguments)
        : StandIns.Serve(type) ? StandIns.FormatOf(type)
        : UsesMessagePack(type) ? Generics.Make<ObjectFormat>(typeof(MessagePackFormat<>), type)
        : UsesObjectData(type) ? new SerializableFormat(type)
        : Fields.Lineage(type).Select(Generics.Definition).Any(BoundToTheProcess.Contains)
            ? throw new SerializationException("It has no meaning in another process. Mark its field [NonSerialized].")
        : Tables.FormatOf(type) ?? new FieldFormat(type, TypeLayout.OfContents(type));

    // By name, so that a program without these attributes never loads MessagePack.
    private static bool UsesMessagePack(Type type) =>
        !Framework.Owns(type) && !DatatypeCache.IsUnmanaged(type) &&
        type.GetCustomAttributes(inherit: true).Any(attribute => attribute.GetType().FullName is
            "MessagePack.MessagePackObjectAttribute" or "MessagePack.MessagePackFormatterAttribute");

    private static bool UsesObjectData(Type type) =>
        !Framework.IsBytes(type) && Callbacks.Implementer(type, typeof(ISerializable)) is { } implementer &&
        (!Framework.Owns(implementer) || Framework.NeedsObjectData(type) ||
            (!Framework.Owns(type) && SerializableFormat.ConstructorOf(type) is not null));
}
