using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>
/// How the objects of one exact type are written and read, as a head and a body; see <see cref="GraphWriter"/>. Only a
/// body may refer to other objects. All threads share a format.
/// </summary>
internal abstract class ObjectFormat(Type type, uint fingerprint, bool hasBody = true)
{
    public Type Type { get; } = type;

    public string Name { get; } = TypeNames.Of(type);

    /// <summary>Differs, but for chance, between types whose heads or bodies differ.</summary>
    public uint Fingerprint { get; } = fingerprint;

    public bool HasBody { get; } = hasBody;

    /// <summary>Instances that every process has, which travel as their place in this list.</summary>
    public object?[] Constants { get; } = hasBody && !Declarations.AreRequired ? Framework.ConstantsOf(type) : [];

    /// <summary>Gives what <see cref="WriteBody"/> is to get, or null if there is no body.</summary>
    public virtual object? WriteHead(GraphWriter writer, object value) => value;

    /// <summary>Whether the receiver's object will be late; see <see cref="Unfinished"/>.</summary>
    public virtual bool IsLate(object contents) => false;

    public virtual void WriteBody(GraphWriter writer, object contents)
    {
    }

    /// <summary>Gives the object, or an <see cref="Unfinished"/> for it, which the body is read into.</summary>
    public abstract object ReadHead(GraphReader reader);

    public virtual void ReadBody(GraphReader reader, object head)
    {
    }
}

internal sealed class StringFormat() : ObjectFormat(typeof(string), TypeLayout.Hash("string"), hasBody: false)
{
    public override object? WriteHead(GraphWriter writer, object value)
    {
        writer.Bytes.WriteText((string)value);
        return null;
    }

    public override object ReadHead(GraphReader reader) => reader.Bytes.ReadText();
}

/// <summary>The commonest comparers, each the one instance of its class. They need no reflection.</summary>
internal sealed class ComparerFormat(object comparer)
    : ObjectFormat(comparer.GetType(), TypeLayout.Hash("comparer"), hasBody: false)
{
    public static object[] All { get; } = [StringComparer.Ordinal, StringComparer.OrdinalIgnoreCase];

    public override object? WriteHead(GraphWriter writer, object value) => null;

    public override object ReadHead(GraphReader reader) => comparer;
}

/// <summary>A <see cref="System.Type"/> travels as its name.</summary>
internal sealed class TypeFormat(Type type) : ObjectFormat(type, TypeLayout.Hash("type"), hasBody: false)
{
    public override object? WriteHead(GraphWriter writer, object value)
    {
        writer.Bytes.WriteText(TypeNames.Of((Type)value));
        return null;
    }

    public override object ReadHead(GraphReader reader) => TypeNames.Require(reader.Bytes.ReadText());
}

/// <summary>An object or a box travels as its fields. No constructor runs, and the callbacks do.</summary>
internal class FieldFormat(Type type, TypeLayout layout, string kind = "fields")
    : ObjectFormat(type, TypeLayout.Hash(kind, layout.Fingerprint))
{
    protected Callbacks Callbacks { get; } =
        Framework.IsBytes(type) ? Callbacks.None : new(type, byFields: true);

    public override bool IsLate(object contents) => Callbacks.MakeLate;

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override object WriteHead(GraphWriter writer, object value)
    {
        writer.Announce(Callbacks, value);
        return value;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override void WriteBody(GraphWriter writer, object contents) =>
        writer.Write(layout, ref TypeLayout.StartOf(contents));

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override object ReadHead(GraphReader reader) =>
        Callbacks.FollowReading || Callbacks.MakeLate
            ? new Unfinished(Allocate(), Callbacks, Callbacks.MakeLate)
            : Allocate();

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override void ReadBody(GraphReader reader, object head)
    {
        object instance = reader.Current?.Instance ?? head;
        reader.Read(layout, instance, ref TypeLayout.StartOf(instance));
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    [UnconditionalSuppressMessage("Trimming", "IL2072", Justification = Declarations.Kept)]
    protected object Allocate()
    {
        object instance = RuntimeHelpers.GetUninitializedObject(Type);
        if (!Callbacks.IsEmpty)
        {
            Callbacks.Deserializing(instance);
        }
        return instance;
    }
}
