using System.Collections;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.Serialization;

namespace MPI;

/// <summary>
/// What the serializer knows of the runtime's own types. A program marks what must not travel in its classes. The
/// runtime does so only in the few that are <c>[Serializable]</c>, so the rest is judged here.
/// </summary>
internal static class Framework
{
    private const BindingFlags Statics =
        BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    public static bool Owns(Type type) => $"{type.Namespace}.".StartsWith("System.", StringComparison.Ordinal);

    /// <summary>Whether it is a struct such as <c>decimal</c>, whose own callbacks change nothing.</summary>
    public static bool IsBytes(Type type) =>
        type.IsEnum || (type.IsValueType && Owns(type) && DatatypeCache.IsUnmanaged(type));

    /// <summary>Whether it is such a struct, and not generic. Its fields' names differ between runtimes.</summary>
    public static bool IsOpaque(Type type) => !type.IsGenericType && IsBytes(type);

    /// <summary>
    /// Whether an <c>ISerializable</c> of the runtime, or a class derived from one, should travel as such. In classes
    /// that are not marked, it only throws. Collections do better without: theirs leaves them empty during callbacks.
    /// A class derived from <c>Hashtable</c> needs it all the same, since it may hash in its own way.
    /// </summary>
    public static bool NeedsObjectData(Type type) =>
        type.IsAssignableTo(typeof(Exception)) || (type.IsSubclassOf(typeof(Hashtable)) && !Owns(type)) ||
        (Fields.Lineage(type).First(Owns) is var own && IsMarked(own) &&
            !own.Namespace!.StartsWith("System.Collections", StringComparison.Ordinal) &&
            !own.IsAssignableTo(typeof(MemberInfo)));

    /// <summary>Whether that class's constructor from a <c>SerializationInfo</c> does more than throw.</summary>
    public static bool MayConstruct(Type type) => !Owns(type) || IsMarked(type);

    /// <summary>Whether that class's <c>OnDeserialization</c> is wrong after its fields were copied.</summary>
    public static bool CallbackNeedsObjectData(Type type) =>
        Owns(type) && (!IsMarked(type) || type.IsAssignableTo(typeof(ISerializable)));

    /// <summary>Why a field of the runtime would be wrong in another process, or null.</summary>
    [UnconditionalSuppressMessage("Trimming", "IL2075", Justification = Declarations.Kept)]
    public static string? Refusal(FieldInfo field)
    {
        Type owner = field.DeclaringType!;
        if (!Owns(owner) || owner.IsPrimitive || IsMarked(owner) && !owner.IsNested)
        {
            return null;
        }
        Type declared = Generics.Definition(owner).GetField(field.Name, Fields.Declared)!.FieldType;
        bool isInteger = declared == typeof(int) || declared == typeof(uint);

        // A group's hash code serves only its lookup, which is made anew.
        return declared == typeof(nint) ? "is a handle"
            : isInteger && field.Name.Contains("hash", StringComparison.OrdinalIgnoreCase) &&
                owner.Namespace != "System.Linq" ? "is a hash code"
            : null;
    }

    /// <summary>
    /// The instances of a class that the runtime keeps in constants nearby, such as a default comparer or the empty
    /// node of an immutable tree. Its code knows them by their identity, so a copy would not do.
    /// </summary>
    public static object?[] ConstantsOf(Type type)
    {
        if (!Owns(type) || type.IsValueType || type.IsArray)
        {
            return [];
        }
        return [.. Fields.Lineage(type).Concat(Enclosing(type))
            .SelectMany(owner => owner.GetFields(Statics))
            .Where(field => field.IsInitOnly && field.FieldType.IsAssignableFrom(type))
            .Select(field => field.GetValue(null))
            .Where(value => value?.GetType() == type)];
    }

    private static bool IsMarked(Type type) => type.IsDefined(typeof(SerializableAttribute), inherit: false);

    // A nested type has the type arguments of the one around it, and then its own.
    private static Type[] Enclosing(Type type) => type.DeclaringType switch
    {
        null => [],
        { IsGenericType: true } outer =>
            [outer.MakeGenericType(type.GenericTypeArguments[..outer.GetGenericArguments().Length])],
        var outer => [outer],
    };
}
