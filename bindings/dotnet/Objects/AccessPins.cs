namespace MPI;

/// <summary>The buffers of a window's accesses, pinned until a synchronization covers their target.</summary>
internal sealed unsafe class AccessPins : IDisposable
{
    public const int AllTargets = MPI_ANY_SOURCE;

    private const long NotIssued = long.MaxValue;

    // The first `count` are in use, and the rest are spare.
    private readonly List<Access> accesses = [];
    private readonly bool isShared = Environment.Threading == Threading.Multiple;
    private int count;
    private long issued;

    /// <summary>The number of accesses that MPI has been given.</summary>
    public long Issued => Volatile.Read(ref issued);

    public Access Hold<T>(ReadOnlyMemory<T> buffer, int target)
    {
        using var turn = new Turn(this);
        if (count == accesses.Count)
        {
            accesses.Add(new());
        }
        Access access = accesses[count];
        access.Start = access.Pin.Hold(buffer);
        (access.Target, access.Number) = (target, NotIssued);
        count++;
        return access;
    }

    /// <summary>Takes the code of the call that was to start the access.</summary>
    public void Started(Access access, int code)
    {
        using (new Turn(this))
        {
            access.Number = issued++;
            if (code != MPI_SUCCESS)
            {
                access.Pin.Release();
            }
        }
        Native.Check(code);
    }

    /// <summary>
    /// Unpins what a call has completed. That leaves out accesses that other threads made after it began.
    /// </summary>
    public void Completed(int target, long issuedBefore)
    {
        using var turn = new Turn(this);
        int kept = 0;
        for (int i = 0; i < count; i++)
        {
            Access access = accesses[i];
            if (access.Number < issuedBefore && (target == AllTargets || target == access.Target))
            {
                access.Pin.Release();
            }
            else
            {
                (accesses[i], accesses[kept]) = (accesses[kept], access);
                kept++;
            }
        }
        count = kept;
    }

    public void Dispose() => accesses.ForEach(access => access.Pin.Dispose());

    internal sealed class Access
    {
        public Pin Pin;
        public void* Start;
        public int Target;
        public long Number;
    }

    /// <summary>A lock, but only where threads may call MPI at once: it takes longer than a small put.</summary>
    private readonly ref struct Turn
    {
        private readonly AccessPins? locked;

        public Turn(AccessPins pins)
        {
            if (pins.isShared)
            {
                Monitor.Enter(locked = pins);
            }
        }

        public void Dispose()
        {
            if (locked is not null)
            {
                Monitor.Exit(locked);
            }
        }
    }
}
