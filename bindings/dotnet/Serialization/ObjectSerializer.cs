using System.Collections;
using System.Reflection;
using System.Runtime.Serialization;
using MessagePack;
using MessagePack.Formatters;
using MessagePack.Resolvers;

namespace MPI;

/// <summary>
/// The default serializer, on MessagePack. A class needs no attribute and no particular constructor: all its fields
/// travel but those marked <see cref="NonSerializedAttribute"/>. Derived types, shared references and cycles are kept.
/// A type with MessagePack's own attributes is written as they say. Use it only among processes that trust each other.
/// </summary>
public sealed class ObjectSerializer : ISerializer
{
    private ObjectSerializer()
    {
    }

    /// <summary>The one instance.</summary>
    public static ObjectSerializer Default { get; } = new();

    /// <inheritdoc/>
    /// <exception cref="SerializationException">The value holds something that cannot travel.</exception>
    public void Serialize<T>(Stream stream, T value)
    {
        try
        {
            MessagePackSerializer.Serialize(stream, value, new Graph());
        }
        catch (MessagePackSerializationException failure)
        {
            throw new SerializationException(
                $"Cannot send this {typeof(T)}: {failure.GetBaseException().Message}", failure);
        }
    }

    /// <inheritdoc/>
    /// <exception cref="SerializationException">The stream holds something else.</exception>
    public T Deserialize<T>(Stream stream)
    {
        try
        {
            return MessagePackSerializer.Deserialize<T>(stream, new Graph());
        }
        catch (MessagePackSerializationException failure)
        {
            throw new SerializationException(
                $"Cannot read the message as {typeof(T)}. Was it sent as that type? " +
                failure.GetBaseException().Message,
                failure);
        }
    }
}

/// <summary>Chooses the formatter of each type.</summary>
internal sealed class Formatters : IFormatterResolver
{
    public static Formatters Instance { get; } = new();

    /// <summary>The formatter for the contents of an object whose exact type is known.</summary>
    public static IMessagePackFormatter<T> ForContents<T>()
    {
        Type type = typeof(T);
        if (!Datatype<T>.IsObject)
        {
            return new UnmanagedFormatter<T>();
        }
        if (type.IsSZArray && type.GetElementType() is Type element)
        {
            return Make<IMessagePackFormatter<T>>(
                DatatypeCache.IsUnmanaged(element) ? typeof(UnmanagedArrayFormatter<>) : typeof(SequenceFormatter<>),
                element);
        }
        if (type.IsGenericType && type.GetGenericTypeDefinition() == typeof(List<>))
        {
            return Make<IMessagePackFormatter<T>>(typeof(SequenceFormatter<>), type.GenericTypeArguments[0]);
        }
        if (type.IsDefined(typeof(MessagePackObjectAttribute)) || type.IsDefined(typeof(MessagePackFormatterAttribute)))
        {
            return StandardResolverAllowPrivate.Instance.GetFormatterWithVerify<T>();
        }
        bool standard =
            type.IsArray || IsFromFramework(type) || (IsHashed(type) && FieldsOf(type).All(IsFromFramework));
        IMessagePackFormatter<T>? known = standard
            ? BuiltinResolver.Instance.GetFormatter<T>() ?? DynamicGenericResolver.Instance.GetFormatter<T>()
            : null;
        return known
            ?? (type.IsAssignableTo(typeof(ISerializable)) ? new SerializableFormatter<T>() : new FieldFormatter<T>());
    }

    public static IEnumerable<FieldInfo> FieldsOf(Type? type) => type is null
        ? []
        : FieldsOf(type.BaseType).Concat(type
            .GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly)
            .Where(field => !field.IsDefined(typeof(NonSerializedAttribute)))
            .OrderBy(field => field.MetadataToken));

    public static TMade Make<TMade>(Type definition, Type argument) =>
        (TMade)Activator.CreateInstance(definition.MakeGenericType(argument))!;

    public IMessagePackFormatter<T> GetFormatter<T>() => Cache<T>.Formatter;

    private static bool IsFromFramework(FieldInfo field) => IsFromFramework(field.DeclaringType!);

    private static bool IsFromFramework(Type type) => type.Namespace?.Split('.')[0] == nameof(System);

    // Hash codes differ between processes, so such a collection must be rebuilt from its items.
    private static bool IsHashed(Type type) =>
        type.IsAssignableTo(typeof(IDictionary)) || type.GetInterface(typeof(ISet<>).Name) is not null;

    private static class Cache<T>
    {
        public static readonly IMessagePackFormatter<T> Formatter =
            typeof(T).IsValueType || typeof(T) == typeof(string) ? ForContents<T>() : new ReferenceFormatter<T>();
    }
}
