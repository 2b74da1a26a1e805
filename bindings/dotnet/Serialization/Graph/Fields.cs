using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>What the serializer asks of reflection about classes and their instance fields.</summary>
[UnconditionalSuppressMessage("Trimming", "IL2067", Justification = Declarations.Kept)]
[UnconditionalSuppressMessage("Trimming", "IL2070", Justification = Declarations.Kept)]
internal static class Fields
{
    public const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    /// <summary>The type and then its base classes.</summary>
    public static IEnumerable<Type> Lineage(Type type)
    {
        for (Type? each = type; each is not null; each = each.BaseType)
        {
            yield return each;
        }
    }

    /// <summary>As declared, those of base classes first, and none that <paramref name="omitted"/> has.</summary>
    public static IEnumerable<FieldInfo> All(Type type, Type? omitted = null) => Lineage(type)
        .TakeWhile(each => each != omitted)
        .Reverse()
        .SelectMany(each => each.GetFields(Declared));

#pragma warning disable SYSLIB0050 // The attribute has no successor.
    public static bool Travels(FieldInfo field) => !field.IsNotSerialized;
#pragma warning restore SYSLIB0050

    public static int SizeOf(Type type) => type.IsValueType ? TypeFacts.Of(type).Size : nint.Size;

    public static int[] Offsets(Type type, FieldInfo[] fields) =>
        Array.ConvertAll(fields, field => OffsetOf(type, field));

    /// <summary>The distance of a field from <see cref="TypeLayout.StartOf"/> an object or a box of the type.</summary>
    /// <remarks>The runtime does not tell, and a program compiled ahead of time cannot emit code that asks.</remarks>
    public static unsafe int OffsetOf(Type type, FieldInfo field)
    {
        // A Nullable has no box. Its flag comes first, and its value at the value's alignment.
        if (Nullable.GetUnderlyingType(type) is { } value)
        {
            return field.Name == "value" ? 1 << BitOperations.Log2((uint)(SizeOf(type) - SizeOf(value))) : 0;
        }

        object sample = RuntimeHelpers.GetUninitializedObject(type);
#pragma warning disable CA1816 // No constructor has run, so no finalizer may.
        GC.SuppressFinalize(sample);
#pragma warning restore CA1816
        ref byte start = ref TypeLayout.StartOf(sample);
        if (!field.FieldType.IsPrimitive)
        {
            TypedReference reference = TypedReference.MakeTypedReference(sample, [field]);
            return (int)Raw.ByteOffset(ref start, ref ((ReferenceLayout*)&reference)->Target);
        }

        // A primitive field can have no TypedReference, but a value in it shows among the zeroes.
        long ones = 0x0101_0101_0101_0101;
        field.SetValue(sample, TypeFacts.Of(field.FieldType).Box(ref Raw.As<long, byte>(ref ones)));
        int offset = 0;
        while (Raw.Add(ref start, offset) == 0)
        {
            offset++;
        }
        return offset;
    }

    /// <summary>A function that copies all fields of a class from its second argument to its first.</summary>
    public static Action<object, object> Copier(Type type)
    {
        (int Offset, int Length, bool IsReference)[] pieces = [.. Pieces(type, 0)];
        return (target, source) =>
        {
            foreach ((int offset, int length, bool isReference) in pieces)
            {
                ref byte to = ref Raw.Add(ref TypeLayout.StartOf(target), offset);
                ref byte from = ref Raw.Add(ref TypeLayout.StartOf(source), offset);
                if (isReference)
                {
                    Raw.As<byte, object?>(ref to) = Raw.As<byte, object?>(ref from);
                }
                else
                {
                    Raw.CopyBlockUnaligned(ref to, ref from, (uint)length);
                }
            }
        };
    }

    private static IEnumerable<(int Offset, int Length, bool IsReference)> Pieces(Type type, int start) =>
        All(type).SelectMany(field => field.FieldType is { IsValueType: true } inner && !TypeFacts.Of(inner).IsUnmanaged
            ? Pieces(inner, start + OffsetOf(type, field))
            : [(start + OffsetOf(type, field), SizeOf(field.FieldType), !field.FieldType.IsValueType)]);

    /// <summary>How a <see cref="TypedReference"/> begins, as the runtime's compilers require.</summary>
    [StructLayout(LayoutKind.Sequential)]
    private readonly ref struct ReferenceLayout(ref byte target)
    {
        public readonly ref byte Target = ref target;
    }
}
