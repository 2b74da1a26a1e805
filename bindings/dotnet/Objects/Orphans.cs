using System.Collections.Concurrent;

namespace MPI;

/// <summary>Something that holds a handle or pinned memory, and that the program has dropped.</summary>
internal interface IOrphan
{
    /// <summary>Gives up what it holds without waiting. False means that MPI still uses it.</summary>
    bool TryRelease();
}

/// <summary>
/// The finalizer thread never calls MPI: it only adds to a lock-free stack. The program's own threads release the
/// orphans when they next make a handle or a request. So finalizers are safe at every level of threading, and after
/// MPI has stopped.
/// </summary>
internal static class Orphans
{
    private static readonly ConcurrentStack<IOrphan> Arrived = new();
    private static readonly List<IOrphan> Busy = [];
    private static readonly Lock Gate = new();

    public static void Add(IOrphan orphan) => Arrived.Push(orphan);

    public static void Release()
    {
        if (Arrived.IsEmpty || !Environment.IsRunning || Monitor.IsEntered(Gate) || !Monitor.TryEnter(Gate))
        {
            return;
        }
        try
        {
            while (Arrived.TryPop(out IOrphan? orphan))
            {
                Busy.Add(orphan);
            }
            Busy.RemoveAll(static orphan => orphan.TryRelease());
        }
        finally
        {
            Monitor.Exit(Gate);
        }
    }
}
