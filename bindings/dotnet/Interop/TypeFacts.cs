using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>What only generic code knows or can do, for a type that is known only at run time.</summary>
internal abstract class TypeFacts
{
    private static readonly ConcurrentDictionary<Type, TypeFacts> Known = new();

    /// <summary>The bytes of a field or an element of this type.</summary>
    public abstract int Size { get; }

    public abstract bool IsUnmanaged { get; }

    public static TypeFacts Of(Type type) => Known.GetOrAdd(type, static type =>
    {
        if (!Declarations.AreRequired)
        {
            return Generics.Make<TypeFacts>(typeof(TypeFacts<>), type);
        }
        throw Declarations.Missing(type);
    });

    /// <summary>Makes them known without reflection.</summary>
    public static void Learn<T>() => Known.TryAdd(typeof(T), new TypeFacts<T>());

    /// <summary>Unmanaged elements are left as they are found.</summary>
    public abstract Array NewUnclearedArray(int length);

    public abstract Array NewArray(int length);

    public abstract object? Box(ref byte place);

    public abstract void Unbox(object? box, ref byte place);
}

internal sealed class TypeFacts<T> : TypeFacts
{
    public override int Size => Raw.SizeOf<T>();

    public override bool IsUnmanaged => !RuntimeHelpers.IsReferenceOrContainsReferences<T>();

    public override Array NewUnclearedArray(int length) => GC.AllocateUninitializedArray<T>(length);

    public override Array NewArray(int length) => new T[length];

    public override object? Box(ref byte place) => Raw.As<byte, T>(ref place);

    public override void Unbox(object? box, ref byte place) => Raw.As<byte, T>(ref place) = (T)box!;
}
