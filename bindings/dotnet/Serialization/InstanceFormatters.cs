using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Serialization;
using MessagePack;
using MessagePack.Formatters;

namespace MPI;

/// <summary>
/// What the two formatters for a program's own types share: no constructor runs, and the callbacks do.
/// </summary>
internal abstract class InstanceFormatter<T> : IMessagePackFormatter<T>
{
    private protected const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    private readonly MethodInfo[] serializing = Callbacks<OnSerializingAttribute>(typeof(T));
    private readonly MethodInfo[] serialized = Callbacks<OnSerializedAttribute>(typeof(T));
    private readonly MethodInfo[] deserializing = Callbacks<OnDeserializingAttribute>(typeof(T));
    private readonly MethodInfo[] deserialized = Callbacks<OnDeserializedAttribute>(typeof(T));

    public void Serialize(ref MessagePackWriter writer, T value, MessagePackSerializerOptions options)
    {
        object instance = value!;
        if (instance is Delegate or MemberInfo or SafeHandle or MpiObject or CollectiveObject)
        {
            throw new SerializationException(
                $"A {typeof(T)} has no meaning in another process. Mark its field [NonSerialized].");
        }
        ((Graph)options).Announce(instance);
        Call(serializing, instance);
        Write(ref writer, instance, (Graph)options);
        Call(serialized, instance);
    }

    public T Deserialize(ref MessagePackReader reader, MessagePackSerializerOptions options)
    {
        object instance = RuntimeHelpers.GetUninitializedObject(typeof(T));
        ((Graph)options).Announce(instance);
        Call(deserializing, instance);
        Read(ref reader, instance, (Graph)options);
        Call(deserialized, instance);
        (instance as IDeserializationCallback)?.OnDeserialization(null);
        return (T)instance;
    }

    private protected abstract void Write(ref MessagePackWriter writer, object instance, Graph graph);

    private protected abstract void Read(ref MessagePackReader reader, object instance, Graph graph);

    private static MethodInfo[] Callbacks<TMark>(Type? type) => type is null
        ? []
        : [.. Callbacks<TMark>(type.BaseType),
           .. type.GetMethods(Members | BindingFlags.DeclaredOnly)
               .Where(method => method.IsDefined(typeof(TMark), false))];

    private static void Call(MethodInfo[] callbacks, object instance)
    {
        foreach (MethodInfo callback in callbacks)
        {
            callback.Invoke(instance, [default(StreamingContext)]);
        }
    }
}

/// <summary>Writes an object as the list of its fields, those of base classes first.</summary>
internal sealed class FieldFormatter<T> : InstanceFormatter<T>
{
    private Field[] Fields => field ??= [.. Formatters.FieldsOf(typeof(T)).Select(Field.For)];

    private protected override void Write(ref MessagePackWriter writer, object instance, Graph graph)
    {
        writer.WriteArrayHeader(Fields.Length);
        foreach (Field field in Fields)
        {
            field.Write(ref writer, instance, graph);
        }
    }

    private protected override void Read(ref MessagePackReader reader, object instance, Graph graph)
    {
        int count = reader.ReadArrayHeader();
        if (count != Fields.Length)
        {
            throw new SerializationException($"It has {count} fields where a {typeof(T)} has {Fields.Length}.");
        }
        foreach (Field field in Fields)
        {
            field.Read(ref reader, instance, graph);
        }
    }
}

/// <summary>Writes and reads one field with the formatter of its declared type.</summary>
internal abstract class Field
{
    private FieldInfo info = null!;

    public static Field For(FieldInfo info)
    {
        if (info.FieldType.IsPointer || info.FieldType.IsFunctionPointer)
        {
            throw new SerializationException(
                $"{info.DeclaringType}.{info.Name} is a pointer. Mark it [NonSerialized].");
        }
        var field = Formatters.Make<Field>(typeof(Of<>), info.FieldType);
        field.info = info;
        return field;
    }

    public abstract void Write(ref MessagePackWriter writer, object instance, Graph graph);

    public abstract void Read(ref MessagePackReader reader, object instance, Graph graph);

    private sealed class Of<T> : Field
    {
        public override void Write(ref MessagePackWriter writer, object instance, Graph graph) =>
            Formatters.Instance.GetFormatter<T>().Serialize(ref writer, (T)info.GetValue(instance)!, graph);

        public override void Read(ref MessagePackReader reader, object instance, Graph graph) =>
            info.SetValue(instance, Formatters.Instance.GetFormatter<T>().Deserialize(ref reader, graph));
    }
}

// .NET marks ISerializable obsolete, but programs written for MPI.NET use it, and so do exceptions.
#pragma warning disable SYSLIB0050

/// <summary>Writes an <see cref="ISerializable"/> as a map of the values that it gives.</summary>
internal sealed class SerializableFormatter<T> : InstanceFormatter<T>
{
    private readonly ConstructorInfo? constructor =
        typeof(T).GetConstructor(Members, [typeof(SerializationInfo), typeof(StreamingContext)]);

    private ConstructorInfo Constructor => constructor ?? throw new SerializationException(
        $"{typeof(T)} is ISerializable, but has no constructor (SerializationInfo, StreamingContext).");

    private protected override void Write(ref MessagePackWriter writer, object instance, Graph graph)
    {
        _ = Constructor;
        var info = new SerializationInfo(typeof(T), new FormatterConverter());
        ((ISerializable)instance).GetObjectData(info, default);
        writer.WriteMapHeader(info.MemberCount);
        foreach (SerializationEntry entry in info)
        {
            writer.Write(entry.Name);
            Formatters.Instance.GetFormatter<object?>().Serialize(ref writer, entry.Value, graph);
        }
    }

    private protected override void Read(ref MessagePackReader reader, object instance, Graph graph)
    {
        var info = new SerializationInfo(typeof(T), new FormatterConverter());
        for (int left = reader.ReadMapHeader(); left > 0; left--)
        {
            info.AddValue(
                reader.ReadString()!, Formatters.Instance.GetFormatter<object?>().Deserialize(ref reader, graph));
        }
        Constructor.Invoke(instance, [info, default(StreamingContext)]);
    }
}
