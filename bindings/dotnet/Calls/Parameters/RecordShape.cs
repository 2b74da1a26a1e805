using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI.Calls;

/// <summary>A record, a struct or a tuple whose fields travel one by one.</summary>
[UnconditionalSuppressMessage("Trimming", "IL2077", Justification = Declarations.Kept)]
internal sealed class RecordShape : Shape
{
    private readonly Type type;
    private readonly bool isClass;
    private readonly Member[] members;

    private RecordShape(Type type, Member[] members) =>
        (this.type, isClass, this.members) = (type, !type.IsValueType, members);

    private static ReadOnlySpan<byte> Zeroes => [0, 0, 0, 0, 0, 0, 0, 0];

    /// <summary>If all fields have a fixed size, they are padded as those of a C struct.</summary>
    public static Shape Of(Type type, string schema, Shape[] fields, int[] offsets)
    {
        bool isFixed = fields.All(field => field.Size > 0);
        bool isDirect = type.IsValueType;
        int alignment = isFixed ? fields.Max(field => field.Alignment) : 1;
        int size = 0;
        var members = new Member[fields.Length];
        for (int i = 0; i < fields.Length; i++)
        {
            isDirect &= fields[i].IsDirect && offsets[i] == size;
            int end = size + fields[i].Size;
            int next = i + 1 < fields.Length ? fields[i + 1].Alignment : alignment;
            size = isFixed ? (end + next - 1) / next * next : 0;
            members[i] = new(fields[i], offsets[i], isFixed ? size - end : 0);
        }
        int stride = RuntimeHelpers.SizeOf(type.TypeHandle);
        return isDirect && size == stride
            ? DirectShape.Of(schema, size, alignment)
            : new RecordShape(type, members) { Schema = schema, Size = size, Alignment = alignment, Stride = stride };
    }

    public override void Write(ref byte place, Stream stream)
    {
        ref byte start = ref isClass ? ref TypeLayout.StartOf(Exact(Reference(ref place))) : ref place;
        foreach ((Shape shape, int offset, int padding) in members)
        {
            shape.Write(ref Raw.Add(ref start, offset), stream);
            if (padding > 0)
            {
                stream.Write(Zeroes[..padding]);
            }
        }
    }

    public override unsafe void Read(ref byte place, ref ShapeReader reader)
    {
        ref byte start = ref isClass
            ? ref TypeLayout.StartOf(Reference(ref place) = RuntimeHelpers.GetUninitializedObject(type))
            : ref place;
        foreach ((Shape shape, int offset, int padding) in members)
        {
            shape.Read(ref Raw.Add(ref start, offset), ref reader);
            reader.Take(padding);
        }
    }

    private object Exact([NotNull] object? record) => record is not null && record.GetType() == type
        ? record
        : throw new ArgumentException(
            $"A {type.Name} that is {(record is null ? "null" : $"a {record.GetType().Name}")} cannot be sent in the " +
            "form that all languages share. Mark the record [Serializable] to send it through the serializer.");

    /// <summary>A field, its distance from the start of the object or struct, and the padding after it.</summary>
    private readonly record struct Member(Shape Shape, int Offset, int Padding);
}
