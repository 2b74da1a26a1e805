using Raw = System.Runtime.CompilerServices.Unsafe;

namespace MPI;

/// <summary>
/// A received object that takes more than setting its fields: it must be built from its contents, or has callbacks.
/// Most are built in place, so references to them are stored at once. A <i>late</i> one exists only when it has been
/// built: an <c>IObjectReference</c>, whose real object takes its place, or a struct, which is copied to its place.
/// </summary>
internal class Unfinished(object instance, Callbacks callbacks, bool isLate)
{
    private Place? places;
    private List<Unfinished>? waiters;

    // The objects that must be built before this one, and one more until its turn has come.
    private int awaited = 1;

    public object Instance { get; protected set; } = instance;

    public Callbacks Callbacks => callbacks;

    public bool IsLate => isLate;

    public bool IsBuilt { get; private set; }

    /// <summary>Whether it is empty until a constructor of the program has run.</summary>
    public virtual bool HasConstructor => false;

    public void StoreLater(Slot slot, object holder, nint offset) => places = new(slot, holder, offset, places);

    public void WaitFor(Unfinished other)
    {
        (other.waiters ??= []).Add(this);
        awaited++;
    }

    /// <summary>Says that its turn has come, or that one it waits for is built. True if it can be built.</summary>
    public bool Release() => --awaited == 0;

    /// <summary>Builds it, and adds to <paramref name="ready"/> those that waited for nothing else.</summary>
    public void Build(bool keysMayChange, Stack<Unfinished> ready)
    {
        Construct(keysMayChange);
        IsBuilt = true;
        if (isLate)
        {
            callbacks.Deserialized(Instance);
            callbacks.GraphDeserialized(Instance);
            object? real = callbacks.RealObject(Instance);
            for (Place? place = places; place is not null; place = place.Next)
            {
                place.Slot.Store(ref Raw.Add(ref TypeLayout.StartOf(place.Holder), place.Offset), real);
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
    protected virtual void Construct(bool keysMayChange)
    {
    }

    private sealed record Place(Slot Slot, object Holder, nint Offset, Place? Next);
}

/// <summary>A hash table, which is right only if its keys were finished when it was filled.</summary>
internal abstract class UnfinishedTable(object instance, Callbacks callbacks, bool isLate)
    : Unfinished(instance, callbacks, isLate)
{
    // The keys' hash codes when it was last filled.
    private int? filledWith;

    /// <summary>Why the latest attempt to fill it failed, or null.</summary>
    public Exception? Failure { get; private set; }

    /// <summary>A late one has been copied elsewhere, and numbers and strings cannot change.</summary>
    public bool CanRefresh => !IsLate && !HasConstantHashes;

    protected abstract bool HasConstantHashes { get; }

    /// <summary>Fills it anew, unless its keys' hash codes are as they were. Gives whether it did.</summary>
    /// <param name="mustFill">Whether its keys have had their own constructors and callbacks.</param>
    public bool Refresh(bool mustFill)
    {
        Failure = null;
        try
        {
            if (filledWith is not null)
            {
                if (HashKeys(out _) == filledWith)
                {
                    return false;
                }

                // A callback may have added, removed or replaced entries since.
                TakeEntries();
            }

            // Many keys with one hash code have most likely yet to get their own, and would take quadratic time.
            int hashes = HashKeys(out bool allCollide);
            if (allCollide && !mustFill)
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

    protected sealed override void Construct(bool keysMayChange)
    {
        if (keysMayChange && CanRefresh)
        {
            Refresh(mustFill: false);
        }
        else
        {
            Fill();
        }
    }

    protected abstract int HashKeys(out bool allCollide);

    protected abstract void TakeEntries();

    protected abstract void Fill();
}
