using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace MPI;

/// <summary>
/// A native request and all that must stay in place while it is pending. It ends in two steps: whichever thread sees
/// MPI complete it records the outcome, and the program's first look at the result unpacks and releases.
/// </summary>
internal unsafe class Transfer : IOrphan
{
    /// <summary>The native request. MPI writes it when the operation starts.</summary>
    public nint Handle = MPI_REQUEST_NULL;

    private Anchor? anchor;
    private List<IDisposable>? held;
    private MPI_Status outcome;
    private ExceptionDispatchInfo? failure;
    private volatile bool complete;
    private volatile bool cancelling;
    private CompletedStatus? result;
    private TaskCompletionSource? watch;

    public Transfer()
    {
        Orphans.Release();
        anchor = Anchor.Take(this);
    }

    /// <summary>The datatype in which the result counts elements, for receives and reads.</summary>
    public nint Counted { get; set; }

    /// <summary>
    /// Delivers what arrived, and gives the number of objects. It is not called after a cancellation.
    /// </summary>
    public Func<MPI_Status, int>? Unpack { get; set; }

    /// <summary>Whether unpacking runs code of the program.</summary>
    public bool HasAction { get; init; }

    /// <summary>A mark for <see cref="TransferSet"/>.</summary>
    public bool IsListed { get; set; }

    public bool IsComplete => complete;

    protected bool HasFailed => failure is not null;

    /// <summary>Whether the watcher has the native request, so that no other thread may touch it.</summary>
    public bool IsWatched => watch is not null;

    /// <summary>Pins an operation's buffer, without allocating.</summary>
    public void* Pin<T>(ReadOnlyMemory<T> memory) => anchor!.First.Hold(memory);

    public void* PinSecond<T>(ReadOnlyMemory<T> memory) => anchor!.Second.Hold(memory);

    public T* PinArray<T>(T[] array)
        where T : unmanaged => (T*)Hold(array.AsMemory().Pin()).Pointer;

    /// <summary>Gives a handle for the operation, which lives as long as the request.</summary>
    public nint Keep<T>(ReductionOperation<T> op) =>
        Operation<T>.GetPredefinedOperation(op) is var id and not MPI_OP_NULL ? id : Hold(new Reduction<T>(op)).Handle;

    public TResource Hold<TResource>(TResource resource)
        where TResource : IDisposable
    {
        (held ??= []).Add(resource);
        return resource;
    }

    /// <summary>Takes the code of the call that was to start the operation.</summary>
    public void Started(int code)
    {
        if (code != MPI_SUCCESS)
        {
            Record(code, default);
            Finish();
        }
    }

    public CompletedStatus Wait()
    {
        Complete();
        return Result();
    }

    public CompletedStatus? Test() => Poll() ? Result() : null;

    public void Cancel()
    {
        if (complete)
        {
            return;
        }
        Environment.RequireRunning();
        cancelling = true;
        if (IsWatched)
        {
            Watcher.Cancel(this);
            return;
        }
        Native.Check(CancelNatively());
    }

    public int CancelNatively()
    {
        nint request = Handle;
        return request == MPI_REQUEST_NULL ? MPI_SUCCESS : Native.MPI_Cancel(ref request);
    }

    /// <summary>Hands the request to the watcher, and gives a task that ends when it is complete.</summary>
    public Task Watch()
    {
        lock (this)
        {
            if (!IsWatched && !PollBriefly())
            {
                watch = new(TaskCreationOptions.RunContinuationsAsynchronously);
                Watcher.Add(this);
            }
            return watch?.Task ?? Task.CompletedTask;
        }
    }

    /// <summary>
    /// Tells whoever awaits the transfer that it is complete. Runs on the watcher, and must not block.
    /// </summary>
    public virtual void Announce() => watch!.SetResult();

    /// <summary>Ends a watched transfer that cannot complete any more.</summary>
    public void Abandon(Exception reason)
    {
        // MPI may still hold the buffer's address, so the pins are left for good.
        anchor?.Abandon();
        (anchor, held, Handle) = (null, null, MPI_REQUEST_NULL);
        failure = ExceptionDispatchInfo.Capture(reason);
        complete = true;
    }

    public bool TryRelease()
    {
        if (Handle != MPI_REQUEST_NULL && !Poll())
        {
            return false;
        }
        Release();
        return true;
    }

    public bool Poll()
    {
        if (!complete && !IsWatched)
        {
            Environment.RequireRunning();
            MPI_Status status;
            int code = Native.MPI_Test(ref Handle, out int flag, &status);
            if (code != MPI_SUCCESS || flag != 0)
            {
                Record(code, status);
            }
        }
        return complete;
    }

    public void Complete()
    {
        watch?.Task.Wait();
        if (!complete)
        {
            Environment.RequireRunning();
            MPI_Status status;
            Record(Native.MPI_Wait(ref Handle, &status), status);
        }
    }

    public void Record(int code, in MPI_Status status)
    {
        // The words of an error belong to the thread that met it.
        failure = code == MPI_SUCCESS
            ? null
            : ExceptionDispatchInfo.Capture(Environment.TranslateErrorIntoException(code));
        (outcome, Handle) = (status, MPI_REQUEST_NULL);
        complete = true;
    }

    protected bool PollBriefly() => AwaitSpin.Until(static transfer => transfer.Poll(), this);

    /// <summary>The outcome of a complete transfer. One that failed throws at every call.</summary>
    protected MessageStatus Finish()
    {
        MessageStatus status = Counted != 0 ? new(outcome, Counted) : new(outcome, count: 0);
        try
        {
            if (failure is null && Unpack is not null && !WasCancelled())
            {
                status = new(outcome, Unpack(outcome));
            }
        }
        catch (Exception exception)
        {
            failure = ExceptionDispatchInfo.Capture(exception);
        }
        Release();
        failure?.Throw();
        return status;
    }

    /// <summary>Makes a finished transfer ready for another operation.</summary>
    protected void Reset()
    {
        (complete, failure, Counted, Unpack) = (false, null, 0, null);
        anchor ??= Anchor.Take(this);
    }

    private CompletedStatus Result()
    {
        if (Volatile.Read(ref result) is CompletedStatus known)
        {
            return known;
        }
        lock (this)
        {
            return result ??= new(Finish(), WasCancelled());
        }
    }

    private bool WasCancelled() =>
        cancelling && MPI_Test_cancelled(ref outcome, out int flag) == MPI_SUCCESS && flag != 0;

    private void Release()
    {
        anchor?.Release();
        anchor = null;
        foreach (IDisposable resource in CollectionsMarshal.AsSpan(held))
        {
            try
            {
                resource.Dispose();
            }
            catch (Exception exception)
            {
                failure ??= ExceptionDispatchInfo.Capture(exception);
            }
        }
        held = null;
    }
}
