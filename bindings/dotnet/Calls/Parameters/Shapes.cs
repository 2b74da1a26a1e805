using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace MPI.Calls;

/// <summary>Finds out whether a type can cross to other languages, and as what.</summary>
internal static class Shapes
{
    // Also what stops the search in a type that contains itself.
    private const int DeepestNesting = 16;

    private static readonly Dictionary<Type, Shape> Simple = new()
    {
        [typeof(bool)] = Number("bool", 1),
        [typeof(byte)] = Number("byte", 1),
        [typeof(sbyte)] = Number("byte", 1),
        [typeof(char)] = Number("uint16", 2),
        [typeof(short)] = Number("int16", 2),
        [typeof(ushort)] = Number("uint16", 2),
        [typeof(int)] = Number("int32", 4),
        [typeof(uint)] = Number("uint32", 4),
        [typeof(long)] = Number("int64", 8),
        [typeof(ulong)] = Number("uint64", 8),
        [typeof(float)] = Number("float32", 4),
        [typeof(double)] = Number("float64", 8),
        [typeof(Complex)] = DirectShape.Of("complex128", 16, 8),
        [typeof(string)] = new TextShape { Schema = "string" },
    };

    /// <summary>Null if no schema describes the type.</summary>
    public static Shape? Of(Type type, int depth = 0) =>
        Simple.TryGetValue(type.IsEnum ? type.GetEnumUnderlyingType() : type, out Shape? simple) ? simple
        : depth == DeepestNesting ? null
        : type.IsArray ? List(type, depth + 1)
        : IsRecord(type) ? Record(type, depth + 1)
        : null;

    public static bool IsTuple(Type type) => type.IsValueType && type.IsAssignableTo(typeof(ITuple));

    private static DirectShape Number(string name, int size) => DirectShape.Of(name, size, size);

    private static ListShape? List(Type type, int depth) => Of(type.GetElementType()!, depth) is Shape item
        ? new(type, item) { Schema = $"{item.Schema}[{new string(',', type.GetArrayRank() - 1)}]" }
        : null;

    // Other classes may be derived from, shared or null, which only the serializer keeps.
    private static bool IsRecord(Type type) =>
        (type.IsValueType ? IsPlainStruct(type) : IsRecordClass(type)) && !Formats.HasItsOwnSay(type);

    // The private fields of the runtime's structs mean nothing to another language.
    private static bool IsPlainStruct(Type type) => !type.IsPrimitive &&
        (type.Namespace?.Split('.')[0] != "System" || Fields.All(type).All(field => field.IsPublic));

    // Only the compiler can give a method this name.
    [UnconditionalSuppressMessage("Trimming", "IL2070", Justification = Declarations.Kept)]
    private static bool IsRecordClass(Type type) =>
        type.GetMethod("<Clone>$", Fields.Declared) is not null && !type.IsAbstract &&
        !type.IsDefined(typeof(SerializableAttribute), inherit: false);

    private static Shape? Record(Type type, int depth)
    {
        FieldInfo[] fields = [.. Fields.All(type)];
        var shapes = new Shape[fields.Length];
        for (int i = 0; i < fields.Length; i++)
        {
            if (!Fields.Travels(fields[i]) || !NameOf(fields[i]).All(IsNameLetter) ||
                Of(fields[i].FieldType, depth) is not Shape shape)
            {
                return null;
            }
            shapes[i] = shape;
        }
        if (shapes is [Shape item] && IsInlineArray(type))
        {
            int size = RuntimeHelpers.SizeOf(type.TypeHandle);
            return item.IsDirect ? DirectShape.Of($"{item.Schema}[{size / item.Size}]", size, item.Alignment) : null;
        }
        string members = string.Join(", ", fields.Zip(shapes, (field, shape) => $"{NameOf(field)}: {shape.Schema}"));
        return fields is [] ? null : RecordShape.Of(type, $"{{{members}}}", shapes, Fields.Offsets(type, fields));
    }

    // The compiler marks the struct behind a fixed-size buffer as unsafe.
    private static bool IsInlineArray(Type type) =>
        type.IsDefined(typeof(InlineArrayAttribute)) || type.IsDefined(typeof(UnsafeValueTypeAttribute));

    // The field behind a property is named "<Name>k__BackingField".
    private static string NameOf(FieldInfo field) =>
        field.Name[0] == '<' ? field.Name[1..field.Name.IndexOf('>')] : field.Name;

    private static bool IsNameLetter(char letter) => char.IsAsciiLetterOrDigit(letter) || letter == '_';
}
