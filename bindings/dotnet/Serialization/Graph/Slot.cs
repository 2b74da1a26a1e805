using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>
/// A field or an element that refers to an object of the graph. A struct that cannot simply be copied counts as such
/// an object too, and travels in a box.
/// </summary>
internal sealed class Slot(int offset, Type type, FieldInfo? origin, TypeFacts? boxer = null)
{
    public int Offset => offset;

    /// <summary>The declared type.</summary>
    public Type Type => type;

    public bool IsString { get; } = type == typeof(string);

    /// <summary>The field, for messages about it. An array's element has none.</summary>
    public FieldInfo? Field => origin;

    /// <summary>That of the latest object here. The next is nearly always of the same type.</summary>
    public ObjectFormat? LastFormat { get; private set; }

    public static Slot ForStruct(int offset, Type type, FieldInfo? origin) =>
        new(offset, Nullable.GetUnderlyingType(type) ?? type, origin, TypeFacts.Of(type));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ObjectFormat FormatOf(Type actual) =>
        LastFormat is { } last && (object)last.Type == actual ? last : LastFormat = Formats.Of(actual);

    /// <summary>Whether an object of that type may come here. One that names another in its place may.</summary>
    public bool Admits(Type actual) => type.IsAssignableFrom(actual) || Callbacks.IsStandIn(actual);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public object? Load(ref byte place) => boxer is null ? Raw.As<byte, object?>(ref place) : boxer.Box(ref place);

    /// <summary>The runtime does not check such a store, so this keeps a wrong message out of the heap.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Store(ref byte place, object? value)
    {
        if (value is not null && (object)value.GetType() != type && !type.IsInstanceOfType(value))
        {
            Refuse(value);
        }
        if (boxer is null)
        {
            Raw.As<byte, object?>(ref place) = value;
        }
        else
        {
            boxer.Unbox(value, ref place);
        }
    }

    private void Refuse(object value) =>
        throw new SerializationException($"It holds a {value.GetType()} where a {type} is expected.");
}
