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

    public static TypeFacts Of(Type type) =>
        Known.GetOrAdd(type, static type => Generics.Make<TypeFacts>(typeof(TypeFacts<>), type));
}

internal sealed class TypeFacts<T> : TypeFacts
{
    public override int Size => Raw.SizeOf<T>();

    public override bool IsUnmanaged => !RuntimeHelpers.IsReferenceOrContainsReferences<T>();
}
