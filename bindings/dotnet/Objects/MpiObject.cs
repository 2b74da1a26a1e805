namespace MPI;

/// <summary>How two groups or two communicators relate.</summary>
public enum Comparison
{
    /// <summary>The same communicator, or groups with the same members in the same order.</summary>
    Identical,

    /// <summary>Different communicators with the same members in the same order.</summary>
    Congruent,

    /// <summary>The same members in another order.</summary>
    Similar,

    /// <summary>Different members.</summary>
    Unequal,
}

/// <summary>The owner of a handle, which is freed on disposal or some time after the owner is collected.</summary>
public abstract class MpiObject : IDisposable, IOrphan
{
    private nint handle;
    private int id;

    private protected MpiObject()
    {
    }

    /// <summary>Leaves the handle for one of the program's own threads to free.</summary>
    ~MpiObject() => Orphans.Add(this);

    /// <summary>The C handle in the standard ABI, for native libraries. This object still owns it.</summary>
    public nint Handle
    {
        get
        {
            Environment.RequireRunning();
            ObjectDisposedException.ThrowIf(handle == 0, this);
            return handle;
        }
    }

    /// <summary>The handle's integer form, for <see cref="Unsafe"/> and Fortran. This object still owns it.</summary>
    public int Id
    {
        get
        {
            _ = Handle;
            return id;
        }
    }

    /// <summary>
    /// Frees the handle. That does nothing to a predefined one, a second time, or after MPI has stopped.
    /// </summary>
    public virtual void Dispose()
    {
        Native.Check(Release());
        GC.SuppressFinalize(this);
    }

    bool IOrphan.TryRelease()
    {
        _ = Release();
        return true;
    }

    /// <summary>Throws for an error code. It also keeps this object alive during the call that gave the code.</summary>
    internal void Check(int code)
    {
        GC.KeepAlive(this);
        Native.Check(code);
    }

    /// <summary>The same, for a call that used a second object.</summary>
    internal void Check(int code, MpiObject other)
    {
        GC.KeepAlive(other);
        Check(code);
    }

    private protected void Own(nint handle, int id)
    {
        (this.handle, this.id) = (handle, id);
        Orphans.Release();
    }

    /// <summary>Takes the handle away for a call that frees it.</summary>
    private protected nint Disown() => Interlocked.Exchange(ref handle, 0);

    private protected abstract int Free(ref int id);

    private int Release() =>
        Native.IsPredefined(handle) || Disown() == 0 || !Environment.IsRunning ? MPI_SUCCESS : Free(ref id);
}
