using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;

// .NET marks ISerializable obsolete, but programs written for MPI.NET use it, and so do exceptions.
#pragma warning disable SYSLIB0050

namespace MPI;

/// <summary>
/// An <see cref="ISerializable"/> travels as the names and values that it gives. Its head names the type that is to be
/// made of them, if that is another. The fields of derived classes that take no part in the protocol travel too.
/// </summary>
internal sealed class SerializableFormat(Type type) : ObjectFormat(type, Target.Of(type).Fingerprint)
{
    private readonly Target own = Target.Of(type);

    /// <summary>The type's own constructor (SerializationInfo, StreamingContext), or null.</summary>
    public static ConstructorInfo? ConstructorOf(Type type) =>
        type.GetConstructor(Fields.Declared, [typeof(SerializationInfo), typeof(StreamingContext)]);

    public override object WriteHead(GraphWriter writer, object value)
    {
        writer.Announce(own.Callbacks, value);
        var info = new SerializationInfo(Type, new FormatterConverter());
        ((ISerializable)value).GetObjectData(info, (StreamingContext)Callbacks.Context);
        Type made = TypeToMake(info);
        writer.Bytes.WriteText(made == Type ? "" : TypeNames.Of(made));

        var contents = new Contents(
            new string[info.MemberCount],
            new object?[info.MemberCount],
            made == Type ? Array.ConvertAll(own.OtherFields, field => field.GetValue(value)) : []);
        int count = 0;
        foreach (SerializationEntry entry in info)
        {
            (contents.Names[count], contents.Values[count]) = (entry.Name, entry.Value);
            count++;
        }
        return (contents, Target.Of(made).Callbacks.MakeLate || Type.IsValueType);
    }

    public override bool IsLate(object contents) => (((Contents, bool IsLate))contents).IsLate;

    public override void WriteBody(GraphWriter writer, object contents)
    {
        ((string[] names, object?[] values, object?[] otherFields), _) = ((Contents, bool))contents;
        writer.WritePart(names);
        writer.WritePart(values);
        writer.WritePart(otherFields);
    }

    public override object ReadHead(GraphReader reader)
    {
        Target target = reader.Bytes.ReadText() is { Length: > 0 } name ? Target.Of(TypeNames.Require(name)) : own;
        object instance = RuntimeHelpers.GetUninitializedObject(target.Type);
        target.Callbacks.Deserializing(instance);
        return new Received(instance, target, target == own, target.Callbacks.MakeLate || Type.IsValueType);
    }

    public override void ReadBody(GraphReader reader, object head) =>
        ((Received)head).Contents =
            new(reader.ReadPart<string>(), reader.ReadPart<object?>(), reader.ReadPart<object?>());

    // Some exceptions of the runtime name their base class, for the sake of older versions that lack them.
    private Type TypeToMake(SerializationInfo info) =>
        info.IsFullTypeNameSetExplicit || info.IsAssemblyNameSetExplicit
            ? TypeNames.Require($"{info.FullTypeName}, {info.AssemblyName}")
        : Type.IsSubclassOf(info.ObjectType) && Framework.Owns(Type) ? Type
        : info.ObjectType;

    private readonly record struct Contents(string[] Names, object?[] Values, object?[] OtherFields);

    private sealed class Received(object instance, Target target, bool isSendersType, bool isLate)
        : Unfinished(instance, target.Callbacks, isLate)
    {
        public Contents Contents { get; set; }

        public override bool HasConstructor => true;

        protected override void Construct(bool keysMayChange)
        {
            (string[] names, object?[] values, object?[] otherFields) = Contents;
            if (target.Constructor is not null)
            {
                var info = new SerializationInfo(target.Type, new FormatterConverter());
                for (int i = 0; i < names.Length; i++)
                {
                    info.AddValue(names[i], values[i]);
                }
                target.Constructor.Invoke(
                    Instance, BindingFlags.DoNotWrapExceptions, null, [info, Callbacks.Context], null);
            }
            for (int i = 0; i < target.OtherFields.Length; i++)
            {
                // A type that the sender named in its place gets the values that have the names of its fields.
                FieldInfo field = target.OtherFields[i];
                if (isSendersType)
                {
                    field.SetValue(Instance, otherFields[i]);
                }
                else if (Array.IndexOf(names, field.Name) is >= 0 and int index)
                {
                    field.SetValue(Instance, values[index]);
                }
            }
        }
    }

    /// <summary>A type that is made from names and values.</summary>
    private sealed class Target
    {
        private static readonly ConcurrentDictionary<Type, Target> Known = new();

        private Target(Type type)
        {
            // Most exceptions today have no such constructor of their own, so that of a base class serves.
            Type? giver = Callbacks.Implementer(type, typeof(ISerializable));
            Constructor = giver is null
                ? null
                : Fields.Lineage(type).Where(Framework.MayConstruct).Select(ConstructorOf)
                    .FirstOrDefault(constructor => constructor is not null);
            Type? taker = Constructor?.DeclaringType;
            bool IsLeftOut(Type owner) => taker is null || owner.IsSubclassOf(taker) ||
                (Framework.Owns(giver!) && !Framework.Owns(owner));

            Type = type;
            Callbacks = new(type, byFields: false);
            OtherFields =
                [.. Fields.All(type).Where(field => Fields.Travels(field) && IsLeftOut(field.DeclaringType!))];
            Fingerprint = TypeLayout.Hash($"{type.Name} {string.Join(' ', OtherFields.Select(field => field.Name))}");
        }

        public Type Type { get; }

        public Callbacks Callbacks { get; }

        public ConstructorInfo? Constructor { get; }

        /// <summary>The fields that <c>GetObjectData</c> cannot know, or that the constructor cannot.</summary>
        public FieldInfo[] OtherFields { get; }

        public uint Fingerprint { get; }

        public static Target Of(Type type) => Known.GetOrAdd(type, static type => new(type));
    }
}
