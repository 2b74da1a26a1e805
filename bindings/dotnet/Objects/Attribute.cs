using System.Collections.Concurrent;
using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>What <see cref="Communicator.Clone"/> does with an attribute.</summary>
public enum AttributeDuplication
{
    /// <summary>The clone lacks the attribute.</summary>
    None,

    /// <summary>Both refer to the same object, or share the same structure. A primitive value is copied.</summary>
    Shallow,

    /// <summary>The clone gets a copy. A class must implement <see cref="ICloneable"/>.</summary>
    Deep,
}

/// <summary>A key under which communicators keep a value, in <see cref="Communicator.Attributes"/>.</summary>
public class Attribute : IDisposable
{
    /// <summary>What cloning a communicator does with the value.</summary>
    public readonly AttributeDuplication Duplication;

    private readonly Type type;
    private bool disposed;

    private Attribute(Type type, AttributeDuplication duplication) => (this.type, Duplication) = (type, duplication);

    /// <summary>Makes a key for values of one type.</summary>
    public static Attribute Create<T>(AttributeDuplication duplication)
    {
        if (duplication == AttributeDuplication.Deep && !typeof(T).IsValueType &&
            !typeof(T).IsAssignableTo(typeof(ICloneable)))
        {
            throw new ArgumentException($"A deep copy of {typeof(T)} needs ICloneable.", nameof(duplication));
        }
        return new(typeof(T), duplication);
    }

    /// <summary>Forbids new values under this key. Those that are set can still be read and removed.</summary>
    public virtual void Dispose()
    {
        disposed = true;
        GC.SuppressFinalize(this);
    }

    internal void Admit(object? value)
    {
        ObjectDisposedException.ThrowIf(disposed, this);
        if (value is not null && !type.IsInstanceOfType(value))
        {
            throw new ArgumentException($"The attribute holds {type}, not {value.GetType()}.", nameof(value));
        }
    }

    internal StrongBox<object?> Duplicate(StrongBox<object?> cell) => Duplication switch
    {
        AttributeDuplication.Deep when cell.Value is ICloneable original => new(original.Clone()),
        AttributeDuplication.Shallow when type is { IsValueType: true, IsPrimitive: false } => cell,
        _ => new(cell.Value),
    };
}

/// <summary>The values that a communicator keeps for the program, on this process alone.</summary>
public sealed class AttributeSet
{
    private readonly ConcurrentDictionary<Attribute, StrongBox<object?>> cells = new(1, 0);

    internal AttributeSet()
    {
    }

    /// <summary>The value under a key, or null if there is none.</summary>
    public object? this[Attribute attribute]
    {
        get => cells.GetValueOrDefault(attribute)?.Value;
        set
        {
            ArgumentNullException.ThrowIfNull(attribute);
            attribute.Admit(value);
            cells.GetOrAdd(attribute, static _ => new()).Value = value;
        }
    }

    /// <summary>Removes the value under a key, if there is one.</summary>
    public void Remove(Attribute attribute) => cells.TryRemove(attribute, out _);

    internal void CopyTo(AttributeSet clone)
    {
        foreach (var (attribute, cell) in cells.Where(entry => entry.Key.Duplication != AttributeDuplication.None))
        {
            clone.cells[attribute] = attribute.Duplicate(cell);
        }
    }
}
