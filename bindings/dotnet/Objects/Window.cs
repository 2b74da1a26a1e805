using System.Buffers;

namespace MPI;

/// <summary>Makes windows. Each method is collective, and processes may give different lengths.</summary>
public static unsafe class Window
{
    /// <summary>Makes a window over new memory, filled with zeroes.</summary>
    public static Window<T> Allocate<T>(Intracommunicator comm, int length)
        where T : unmanaged => Allocate<T>(comm, length, &Native.MPI_Win_allocate);

    /// <summary>The same, in memory that all the processes can reach with <see cref="Window{T}.SharedSpan"/>.</summary>
    public static Window<T> AllocateShared<T>(Intracommunicator comm, int length)
        where T : unmanaged => Allocate<T>(comm, length, &Native.MPI_Win_allocate_shared);

    /// <summary>Makes a window over the program's memory, which stays pinned until the window is disposed.</summary>
    public static Window<T> Create<T>(Intracommunicator comm, Memory<T> memory)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(comm);
        MemoryHandle pin = memory.Pin();
        try
        {
            comm.Check(Native.MPI_Win_create(
                pin.Pointer, (nint)memory.Length * sizeof(T), sizeof(T), MPI_INFO_NULL, comm.Handle, out nint window));
            return new(window, pin, memory.Length);
        }
        catch
        {
            pin.Dispose();
            throw;
        }
    }

    private static Window<T> Allocate<T>(
        Intracommunicator comm, int length, delegate*<nint, int, nint, nint, out void*, out nint, int> allocate)
        where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(comm);
        comm.Check(allocate(
            (nint)length * sizeof(T), sizeof(T), MPI_INFO_NULL, comm.Handle, out void* start, out nint handle));
        var window = new Window<T>(handle, new(start), length);
        window.Span.Clear();
        // Nobody may write to a part before its owner has cleared it.
        comm.Barrier();
        return window;
    }
}

/// <summary>
/// Memory that other processes read and write without its owner's part. Offsets count elements. An access is complete,
/// and its buffer unpinned, at the next fence, flush, unlock or <see cref="Complete"/> that covers its target.
/// </summary>
public sealed unsafe class Window<T> : CollectiveObject
    where T : unmanaged
{
    private const int AllTargets = AccessPins.AllTargets;

    private readonly MemoryHandle memory;
    private readonly int length;
    private readonly AccessPins pins = new();

    internal Window(nint handle, MemoryHandle memory, int length)
        : base(handle)
    {
        (this.memory, this.length) = (memory, length);
        Native.Check(Native.MPI_Win_set_errhandler(handle, MPI_ERRORS_RETURN));
    }

    /// <summary>This process's part. Do not keep it past <see cref="CollectiveObject.Dispose"/>.</summary>
    public Span<T> Span
    {
        get
        {
            _ = Handle;
            return new(memory.Pointer, length);
        }
    }

    private static nint Type => Datatype<T>.Handle;

    /// <summary>The part of any process, in a window from <see cref="Window.AllocateShared"/>.</summary>
    public Span<T> SharedSpan(int rank)
    {
        Native.Check(Native.MPI_Win_shared_query(Handle, rank, out nint size, out _, out void* start));
        return new(start, (int)(size / sizeof(T)));
    }

    /// <summary>Starts to write values into a process's part.</summary>
    public void Put(ReadOnlyMemory<T> values, int target, long offset)
    {
        AccessPins.Access access = Pin(values, target);
        pins.Started(access, Native.MPI_Put(
            access.Start, values.Length, Type, target, (nint)offset, values.Length, Type, Handle));
    }

    /// <summary>Starts to read values from a process's part.</summary>
    public void Get(Memory<T> values, int target, long offset)
    {
        AccessPins.Access access = Pin(values, target);
        pins.Started(access, Native.MPI_Get(
            access.Start, values.Length, Type, target, (nint)offset, values.Length, Type, Handle));
    }

    /// <summary>
    /// Starts to combine values into a process's part, each atomically, with one of <see cref="Operation{T}"/>.
    /// </summary>
    public void Accumulate(ReadOnlyMemory<T> values, int target, long offset, ReductionOperation<T> op)
    {
        nint operation = Predefined(op);
        AccessPins.Access access = Pin(values, target);
        pins.Started(access, Native.MPI_Accumulate(
            access.Start, values.Length, Type, target, (nint)offset, values.Length, Type, operation, Handle));
    }

    /// <summary>
    /// Combines a value into an element atomically, and gives the old one. The target must be locked.
    /// </summary>
    public T FetchAndOp(T value, int target, long offset, ReductionOperation<T> op) =>
        Fetch(value, target, offset, Predefined(op));

    /// <summary>Replaces an element atomically, and gives the old one. The target must be locked.</summary>
    public T Exchange(T value, int target, long offset) => Fetch(value, target, offset, MPI_REPLACE);

    /// <summary>
    /// Replaces an integer if it equals the comparand, and gives the old one. The target must be locked.
    /// </summary>
    public T CompareExchange(T value, T comparand, int target, long offset)
    {
        // The flush comes first too: outside a lock it fails, before MPI is given addresses on the stack.
        T old;
        Flush(target);
        Native.Check(Native.MPI_Compare_and_swap(&value, &comparand, &old, Type, target, (nint)offset, Handle));
        Flush(target);
        return old;
    }

    /// <summary>Completes all accesses, and allows new ones. Collective.</summary>
    public void Fence() => Synchronized(AllTargets, pins.Issued, Native.MPI_Win_fence(0, Handle));

    /// <summary>Allows accesses to one process's part, alone or beside other shared locks.</summary>
    public void Lock(int target, bool exclusive = true) =>
        Native.Check(Native.MPI_Win_lock(exclusive ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, target, 0, Handle));

    /// <summary>Completes the accesses to a process, and ends the lock.</summary>
    public void Unlock(int target) =>
        Synchronized(target, pins.Issued, Native.MPI_Win_unlock(target, Handle));

    /// <summary>Takes a shared lock on every process's part.</summary>
    public void LockAll() => Native.Check(Native.MPI_Win_lock_all(0, Handle));

    /// <summary>Completes all accesses, and ends <see cref="LockAll"/>.</summary>
    public void UnlockAll() => Synchronized(AllTargets, pins.Issued, Native.MPI_Win_unlock_all(Handle));

    /// <summary>Completes the accesses to a locked process.</summary>
    public void Flush(int target) =>
        Synchronized(target, pins.Issued, Native.MPI_Win_flush(target, Handle));

    /// <summary>Completes the accesses to all locked processes.</summary>
    public void FlushAll() => Synchronized(AllTargets, pins.Issued, Native.MPI_Win_flush_all(Handle));

    /// <summary>Orders this process's own reads and writes of the window, as a memory barrier does.</summary>
    public void Sync() => Native.Check(Native.MPI_Win_sync(Handle));

    /// <summary>Opens this process's part to a group, until <see cref="Wait"/>.</summary>
    public void Post(Group origins)
    {
        ArgumentNullException.ThrowIfNull(origins);
        origins.Check(Native.MPI_Win_post(origins.Handle, 0, Handle));
    }

    /// <summary>
    /// Allows accesses to a group whose processes call <see cref="Post"/>, until <see cref="Complete"/>.
    /// </summary>
    public void Start(Group targets)
    {
        ArgumentNullException.ThrowIfNull(targets);
        targets.Check(Native.MPI_Win_start(targets.Handle, 0, Handle));
    }

    /// <summary>Completes the accesses made since <see cref="Start"/>.</summary>
    public void Complete() => Synchronized(AllTargets, pins.Issued, Native.MPI_Win_complete(Handle));

    /// <summary>Waits until the group named to <see cref="Post"/> has completed its accesses.</summary>
    public void Wait() => Native.Check(Native.MPI_Win_wait(Handle));

    private protected override void Free(ref nint handle)
    {
        Synchronized(AllTargets, long.MaxValue, Native.MPI_Win_free(ref handle));
        pins.Dispose();
        memory.Dispose();
    }

    private static int Predefined(ReductionOperation<T> op) =>
        Operation<T>.GetPredefinedOperation(op) is var id and not MPI_OP_NULL
            ? id
            : throw new ArgumentException("A window takes only the operations of Operation<T>, on numbers.", nameof(op));

    private T Fetch(T value, int target, long offset, nint op)
    {
        T old;
        Flush(target);
        Native.Check(Native.MPI_Fetch_and_op(&value, &old, Type, target, (nint)offset, op, Handle));
        Flush(target);
        return old;
    }

    /// <summary>A window that cannot be used throws first, since nothing would unpin the buffer.</summary>
    private AccessPins.Access Pin(ReadOnlyMemory<T> values, int target)
    {
        _ = Handle;
        return pins.Hold(values, target);
    }

    private void Synchronized(int target, long issuedBefore, int code)
    {
        Native.Check(code);
        pins.Completed(target, issuedBefore);
    }
}
