using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>
/// A received object that takes more than setting its fields: it must be built from its contents, or has callbacks.
/// Most are built in place, so references to them are stored at once. A <i>late</i> one exists only when it has been
/// built: an <c>IObjectReference</c>, whose real object takes its place, or a struct, which is copied to its place.
/// </summary>
internal class Unfinished(object instance, Callbacks callbacks, bool isLate)
{
    private List<(Slot Slot, object Holder, nint Offset)>? places;
    private List<Unfinished>? waiters;

    // The objects that must be built before this one, and one more until its turn has come.
    private int awaited = 1;

    public object Instance { get; protected set; } = instance;

    public Callbacks Callbacks => callbacks;

    public bool IsLate => isLate;

    public bool IsBuilt { get; private set; }

    /// <summary>Whether it is empty until a constructor of the program has run.</summary>
    public virtual bool HasConstructor => false;

    public void StoreLater(Slot slot, object holder, nint offset) => (places ??= []).Add((slot, holder, offset));

    public void WaitFor(Unfinished other)
    {
        (other.waiters ??= []).Add(this);
        awaited++;
    }

    /// <summary>Says that its turn has come, or that one it waits for is built. True if it can be built.</summary>
    public bool Release() => --awaited == 0;

    /// <summary>Builds it, and adds to <paramref name="ready"/> those that waited for nothing else.</summary>
    public void Build(bool isInCycle, Stack<Unfinished> ready)
    {
        Construct(isInCycle);
        IsBuilt = true;
        if (isLate)
        {
            callbacks.Deserialized(Instance);
            callbacks.GraphDeserialized(Instance);
            object? real = callbacks.RealObject(Instance);
            foreach ((Slot slot, object holder, nint offset) in places!)
            {
                slot.Store(ref Raw.Add(ref TypeLayout.StartOf(holder), offset), real);
            }
        }
        for (int i = 0; i < waiters?.Count; i++)
        {
            if (waiters[i].Release())
            {
                ready.Push(waiters[i]);
            }
        }
    }

    /// <summary>Makes <see cref="Instance"/> from its contents. In a cycle, some of those are not finished.</summary>
    protected virtual void Construct(bool isInCycle)
    {
    }
}

/// <summary>A hash table, which is right only if its keys were finished when it was filled.</summary>
internal abstract class UnfinishedTable(object instance, Callbacks callbacks, bool isLate)
    : Unfinished(instance, callbacks, isLate)
{
    // The keys' hash codes when it was last filled.
    private int? filledWith;

    /// <summary>Why the latest attempt to fill it failed, or null.</summary>
    public Exception? Failure { get; private set; }

    /// <summary>Fills it anew, unless its keys' hash codes are as they were. Gives whether it did.</summary>
    /// <param name="keysAreFinal">Whether no code that could change a key is still to run.</param>
    public bool Refresh(bool keysAreFinal)
    {
        Failure = null;
        try
        {
            // Many keys with one hash code have most likely yet to get their own, and would take quadratic time.
            int hashes = HashKeys(out bool allCollide);
            if (hashes == filledWith || (allCollide && !keysAreFinal))
            {
                return false;
            }
            Fill();
            filledWith = hashes;
            return true;
        }
        catch (Exception failure)
        {
            // A key that is not finished may throw, or equal another.
            Failure = failure;
            return false;
        }
    }

    protected sealed override void Construct(bool isInCycle)
    {
        if (isInCycle && !IsLate)
        {
            Refresh(keysAreFinal: false);
        }
        else
        {
            Fill();
        }
    }

    protected abstract int HashKeys(out bool allCollide);

    protected abstract void Fill();
}
