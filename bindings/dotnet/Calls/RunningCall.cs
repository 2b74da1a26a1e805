namespace MPI.Calls;

/// <summary>The call that a server's method is running. Any thread may use it; once disposed it does nothing.</summary>
internal sealed unsafe class RunningCall(Library.Invocation* call) : IDisposable
{
    private static readonly TimeSpan PollPeriod = TimeSpan.FromMilliseconds(10);

    private CancellationTokenSource? source;
    private Timer? timer;
    private bool hasEnded;

    /// <summary>The token for the method.</summary>
    public CancellationToken WatchForCancelling()
    {
        source = new();
        timer = Watcher.IsAvailable ? new(_ => PollCancelled(), null, PollPeriod, PollPeriod) : null;
        return source.Token;
    }

    public bool PollCancelled()
    {
        lock (this)
        {
            if (hasEnded || !Library.dunlin_cancelled(call))
            {
                return false;
            }
        }
        // The token's callbacks are the program's. Here they could hold up the caller, or end the process by throwing.
        _ = source?.CancelAsync();
        return true;
    }

    public void ChooseAgain()
    {
        lock (this)
        {
            if (!hasEnded)
            {
                Library.dunlin_choose_again(call);
            }
        }
    }

    // The source holds no resource, and a late poll may still cancel it.
    public void Dispose()
    {
        timer?.Dispose();
        lock (this)
        {
            hasEnded = true;
        }
    }
}
