using System.Runtime.ExceptionServices;

namespace MPI.Calls;

/// <summary>
/// The library's pending call, which is waited for once. The outcome is kept, even if it is an exception.
/// </summary>
internal sealed class StartedCall
{
    private readonly CallClient client;
    private readonly nint pending;
    private readonly CancellationToken[] tokens;
    private readonly CancellationTokenRegistration[] registrations;
    private TaskCompletionSource? polled;
    private object? results;
    private ExceptionDispatchInfo? failure;
    private volatile bool hasEnded;

    public StartedCall(CallClient client, nint pending, Signature signature, CancellationToken[] tokens)
    {
        (this.client, this.pending, this.tokens, Signature) = (client, pending, tokens, signature);
        registrations = Array.Exists(tokens, token => token.CanBeCanceled) ? Array.ConvertAll(tokens, Register) : [];
    }

    public Signature Signature { get; }

    public bool IsCancellable => registrations is not [];

    public bool Test() => Poll(collects: false);

    /// <summary>A wait that a token can end. The caller holds the client's gate.</summary>
    public void TestUntilAnswered() => Library.dunlin_test_for(pending, double.PositiveInfinity);

    public object? Wait()
    {
        // Waiting in the library would keep the poller from this client's other calls.
        if (!hasEnded && Volatile.Read(ref client.PolledCalls) > 0)
        {
            Watch().GetAwaiter().GetResult();
        }
        if (!hasEnded)
        {
            lock (client.Gate)
            {
                Collect();
            }
        }
        failure?.Throw();
        return results;
    }

    public async Task<TResult> ResultAsync<TResult>()
    {
        if (Watcher.IsAvailable)
        {
            await Watch().ConfigureAwait(false);
        }
        return (TResult)Wait()!;
    }

    /// <summary>For the poller: ends the call and its task if the answer has come.</summary>
    public bool TryComplete()
    {
        if (!Poll(collects: true))
        {
            return false;
        }
        Interlocked.Decrement(ref client.PolledCalls);
        polled!.SetResult();
        return true;
    }

    /// <summary>For the poller, when MPI stops.</summary>
    public void Abandon() =>
        polled!.SetException(new InvalidOperationException("MPI was finalized before this call ended."));

    private CancellationTokenRegistration Register(CancellationToken token) =>
        token.UnsafeRegister(_ => Library.dunlin_cancel(pending), null);

    private Task Watch()
    {
        if (polled is null && AwaitSpin.Until(static call => call.Poll(collects: true), this))
        {
            return Task.CompletedTask;
        }
        TaskCompletionSource source = new(TaskCreationOptions.RunContinuationsAsynchronously);
        if (Interlocked.CompareExchange(ref polled, source, null) is null)
        {
            Interlocked.Increment(ref client.PolledCalls);
            CallPoller.Add(this);
        }
        return polled.Task;
    }

    /// <summary>Gives false while another thread has the client.</summary>
    private bool Poll(bool collects)
    {
        if (hasEnded || !Monitor.TryEnter(client.Gate))
        {
            return hasEnded;
        }
        try
        {
            Environment.RequireRunning();
            bool isAnswered = hasEnded || Library.dunlin_test(pending);
            if (isAnswered && collects)
            {
                Collect();
            }
            return isAnswered;
        }
        finally
        {
            Monitor.Exit(client.Gate);
        }
    }

    private unsafe void Collect()
    {
        if (hasEnded)
        {
            return;
        }
        Environment.RequireRunning();
        if (client.MayBeCancelled)
        {
            TestUntilAnswered();

            // No token may touch the call once the library's wait has begun.
            Array.ForEach(registrations, registration => registration.Dispose());
        }
        Library.Received* received = stackalloc Library.Received[Signature.Results.Count];
        try
        {
            results = Signature.Receive(Library.dunlin_wait(pending, received), received);
        }
        catch (Exception exception)
        {
            failure = ExceptionDispatchInfo.Capture(AsCancellation(exception) ?? exception);
        }
        client.Finished(this);
        hasEnded = true;
    }

    private OperationCanceledException? AsCancellation(Exception exception)
    {
        CancellationToken token = Array.Find(tokens, each => each.IsCancellationRequested);
        return token.IsCancellationRequested &&
            exception is CallException { Failures: [{ Cause: FailureCause.Cancelled }, ..] }
            ? new(exception.Message, exception, token)
            : null;
    }
}
