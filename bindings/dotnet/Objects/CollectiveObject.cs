namespace MPI;

/// <summary>
/// The owner of a handle that only a collective call can free. It has no finalizer, so one that is not disposed lasts,
/// with its memory, until MPI stops.
/// </summary>
public abstract class CollectiveObject : IDisposable
{
    private nint handle;

    private protected CollectiveObject(nint handle) => this.handle = handle;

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

    /// <summary>Frees the handle. Collective. That does nothing a second time, or after MPI has stopped.</summary>
    public void Dispose()
    {
        if (handle != 0 && Environment.IsRunning)
        {
            Free(ref handle);
        }
        handle = 0;
        GC.SuppressFinalize(this);
    }

    private protected abstract void Free(ref nint handle);
}
