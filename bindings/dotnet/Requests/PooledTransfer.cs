using System.Threading.Tasks.Sources;

namespace MPI;

/// <summary>A transfer behind a <see cref="ValueTask"/>. It is awaited once and then used again.</summary>
internal sealed class PooledTransfer : Transfer, IValueTaskSource, IValueTaskSource<MessageStatus>
{
    private const int PoolLimit = 1024;
    private static readonly Stack<PooledTransfer> Pool = new();

    private ManualResetValueTaskSourceCore<bool> signal = new() { RunContinuationsAsynchronously = true };
    private bool asked, awaited;

    public short Token => signal.Version;

    public static PooledTransfer Rent()
    {
        PooledTransfer? transfer;
        lock (Pool)
        {
            Pool.TryPop(out transfer);
        }
        transfer?.Reset();
        return transfer ?? new();
    }

    public ValueTaskSourceStatus GetStatus(short token)
    {
        ValueTaskSourceStatus status = signal.GetStatus(token);
        if (awaited)
        {
            return status;
        }
        if (!Watcher.IsAvailable)
        {
            Complete();
        }
        // A program that asks again and again has other work to do in between.
        bool isComplete = asked ? Poll() : PollBriefly();
        asked = true;
        return !isComplete ? ValueTaskSourceStatus.Pending
            : HasFailed ? ValueTaskSourceStatus.Faulted
            : ValueTaskSourceStatus.Succeeded;
    }

    public void OnCompleted(
        Action<object?> continuation, object? state, short token, ValueTaskSourceOnCompletedFlags flags)
    {
        signal.OnCompleted(continuation, state, token, flags);
        awaited = true;
        if (IsComplete || !Watcher.IsAvailable)
        {
            Complete();
            Announce();
            return;
        }
        Watcher.Add(this);
    }

    public override void Announce() => signal.SetResult(true);

    public MessageStatus GetResult(short token)
    {
        // GetStatus also throws for a task that was used before.
        if (signal.GetStatus(token) == ValueTaskSourceStatus.Pending && awaited)
        {
            throw new InvalidOperationException("The task is being awaited already.");
        }
        Complete();
        try
        {
            return Finish();
        }
        finally
        {
            Recycle();
        }
    }

    void IValueTaskSource.GetResult(short token) => GetResult(token);

    private void Recycle()
    {
        signal.Reset();
        (asked, awaited) = (false, false);
        lock (Pool)
        {
            if (Pool.Count < PoolLimit)
            {
                Pool.Push(this);
            }
        }
    }
}
