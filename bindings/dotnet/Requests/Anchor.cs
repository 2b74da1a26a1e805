namespace MPI;

/// <summary>
/// Pins the buffers of a pending transfer, and notices if the program drops it. An object with a finalizer takes longer
/// to make than a message to arrive, so each thread keeps the anchors that it has released.
/// </summary>
internal sealed class Anchor
{
    public Pin First, Second;

    private const int SpareLimit = 1024;

    [ThreadStatic]
    private static Anchor? spares;

    private Transfer? owner;
    private Anchor? nextSpare;
    private int depth;

    ~Anchor()
    {
        if (owner is not null)
        {
            // The release of the orphan makes this a spare again.
            GC.ReRegisterForFinalize(this);
            Orphans.Add(owner);
            return;
        }
        First.Dispose();
        Second.Dispose();
    }

    public static Anchor Take(Transfer owner)
    {
        Anchor anchor = spares ?? new();
        (spares, anchor.nextSpare, anchor.owner) = (anchor.nextSpare, null, owner);
        return anchor;
    }

    public void Release()
    {
        First.Release();
        Second.Release();
        owner = null;
        Anchor? top = spares;
        depth = top is null ? 0 : top.depth + 1;
        if (depth < SpareLimit)
        {
            (nextSpare, spares) = (top, this);
        }
    }

    /// <summary>Leaves the buffers pinned for good.</summary>
    public void Abandon() => (First, Second, owner) = (default, default, null);
}
