using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Serialization;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>
/// Where the data of an object or of an array's element lies in memory: runs of bytes, which are copied, and slots,
/// which refer to objects. The fields of nested structs are listed with those of their holder.
/// </summary>
internal sealed class TypeLayout
{
    private TypeLayout(Builder built, int size)
    {
        Runs = built.MergedRuns();
        Slots = [.. built.Slots];
        Size = size;
        IsBytes = Slots is [] && Runs is [(0, int length)] && length == size;
        Fingerprint = built.Fingerprint;
    }

    public (int Offset, int Length)[] Runs { get; }

    public Slot[] Slots { get; }

    /// <summary>The distance between elements.</summary>
    public int Size { get; }

    /// <summary>Whether an array of these is one run.</summary>
    public bool IsBytes { get; }

    /// <summary>A hash of the fields' names, types and places, which is the same in every process.</summary>
    public uint Fingerprint { get; }

    /// <summary>Where offsets within an object count from.</summary>
    public static ref byte StartOf(object instance) => ref Raw.As<StrongBox<byte>>(instance).Value;

    public static TypeLayout Of<T>() => Cache<T>.Layout ??= OfElement(typeof(T));

    public static TypeLayout OfElement(Type type)
    {
        var builder = new Builder();
        builder.AddValue(type, 0, null);
        return new(builder, Fields.SizeOf(type));
    }

    /// <summary>That of an instance or a box, without the fields of its base <paramref name="omitted"/>.</summary>
    public static TypeLayout OfContents(Type type, Type? omitted = null)
    {
        var builder = new Builder();
        builder.AddContents(type, 0, omitted);
        return new(builder, 0);
    }

    /// <summary>FNV-1a. Unlike the runtime's hash codes, it has no random seed.</summary>
    public static uint Hash(string text, uint hash = 2166136261) =>
        text.Aggregate(hash, static (sum, letter) => (sum ^ letter) * 16777619);

    /// <summary>Whether a value is all in its bytes.</summary>
    private static bool IsPlain(Type type) =>
        type.IsPrimitive || type.IsEnum ||
        (type.IsValueType && !Formats.TravelsBoxed(type) &&
            (Framework.IsOpaque(type) ? AllTravel(type) : Fields.All(type).All(IsPlain)));

    private static bool IsPlain(FieldInfo field) =>
        Fields.Travels(field) && Refusal(field) is null && IsPlain(field.FieldType);

    // The types inside the runtime's struct are not declared, and need not be.
    private static bool AllTravel(Type opaque) => opaque.IsPrimitive ||
        Fields.All(opaque).All(field => Fields.Travels(field) && Refusal(field) is null && AllTravel(field.FieldType));

    private static string? Refusal(FieldInfo field) => field.FieldType.IsPointer || field.FieldType.IsFunctionPointer
        ? "is a pointer"
        : Framework.Refusal(field);

    private static class Cache<T>
    {
        public static TypeLayout? Layout;
    }

    private sealed class Builder
    {
        private readonly List<(int Offset, int Length)> runs = [];

        public List<Slot> Slots { get; } = [];

        public uint Fingerprint { get; private set; } = Hash("");

        public void AddValue(Type type, int offset, FieldInfo? origin)
        {
            if (type.IsPointer || type.IsFunctionPointer)
            {
                throw new SerializationException($"A {type} is a pointer, which has no meaning in another process.");
            }
            if (type.IsValueType && !Formats.TravelsBoxed(type))
            {
                AddContents(type, offset, null);
                return;
            }
            Slots.Add(type.IsValueType ? Slot.ForStruct(offset, type, origin) : new(offset, type, origin));
            Fingerprint = Hash($"object at {offset};", Fingerprint);
        }

        public void AddContents(Type type, int offset, Type? omitted)
        {
            if (IsPlain(type))
            {
                runs.Add((offset, Fields.SizeOf(type)));
                Fingerprint = Hash($"{Describe(type)} {runs[^1]};", Fingerprint);
                return;
            }
            int repeats = type.GetCustomAttribute<InlineArrayAttribute>()?.Length ?? 1;
            foreach (FieldInfo field in Fields.All(type, omitted).Where(Fields.Travels))
            {
                if (Refusal(field) is string reason)
                {
                    throw new SerializationException(
                        $"{field.DeclaringType}.{field.Name} {reason}, which has no meaning in another process.");
                }
                Fingerprint = Hash(field.Name, Fingerprint);
                int start = offset + Fields.OffsetOf(type, field);
                for (int i = 0; i < repeats; i++)
                {
                    AddValue(field.FieldType, start + (i * Fields.SizeOf(field.FieldType)), field);
                }
            }
        }

        public (int Offset, int Length)[] MergedRuns()
        {
            List<(int Offset, int Length)> merged = [];
            foreach ((int offset, int length) in runs.OrderBy(run => run.Offset))
            {
                if (merged is [.., var last] && offset <= last.Offset + last.Length)
                {
                    merged[^1] = (last.Offset, Math.Max(last.Length, offset + length - last.Offset));
                }
                else
                {
                    merged.Add((offset, length));
                }
            }
            return [.. merged];
        }

        private static string Describe(Type plain) =>
            plain.IsEnum ? Enum.GetUnderlyingType(plain).Name
            : Framework.IsOpaque(plain) ? plain.Name
            : string.Join(',', Fields.All(plain).Select(field =>
                $"{Describe(field.FieldType)} {field.Name} at {Fields.OffsetOf(plain, field)}"));
    }
}
