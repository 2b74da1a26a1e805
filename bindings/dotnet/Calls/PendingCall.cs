using System.Runtime.CompilerServices;

namespace MPI.Calls;

/// <summary>A call that has been started. Wait for each one, in any order, or its memory is never freed.</summary>
public class PendingCall
{
    private readonly StartedCall call;

    internal PendingCall(StartedCall call) => this.call = call;

    /// <summary>Whether the servers' answer has arrived. It never waits.</summary>
    public bool Test() => call.Test();

    /// <summary>Waits for the servers. It may be repeated.</summary>
    /// <exception cref="CallException">The call failed.</exception>
    public void Wait() => call.Wait();

    /// <summary>
    /// Makes <c>await</c> work, by testing about once a millisecond. Below <see cref="Threading.Multiple"/> no other
    /// thread may call MPI, so there the awaiting thread waits in place.
    /// </summary>
    public TaskAwaiter GetAwaiter() => ((Task)WaitAsync<object?>()).GetAwaiter();

    private protected TResult Result<TResult>() => (TResult)call.Wait()!;

    private protected async Task<TResult> WaitAsync<TResult>()
    {
        while (Environment.Threading == Threading.Multiple && !Test())
        {
            await Task.Delay(1).ConfigureAwait(false);
        }
        return Result<TResult>();
    }
}

/// <summary>A call with results that has been started.</summary>
public sealed class PendingCall<TResult> : PendingCall
{
    internal PendingCall(StartedCall call) : base(call)
    {
    }

    /// <summary>Waits for the servers, and gives their results. It may be repeated.</summary>
    /// <exception cref="CallException">The call failed.</exception>
    public new TResult Wait() => Result<TResult>();

    /// <inheritdoc cref="PendingCall.GetAwaiter"/>
    public new TaskAwaiter<TResult> GetAwaiter() => WaitAsync<TResult>().GetAwaiter();
}

/// <summary>
/// The library's pending call, which is waited for once. The outcome is kept, even if it is an exception.
/// </summary>
internal sealed unsafe class StartedCall(Lock gate, nint pending, Signature signature)
{
    private Lazy<object?>? outcome;

    public Signature Signature => signature;

    public bool Test()
    {
        lock (gate)
        {
            if (outcome is not null)
            {
                return true;
            }
            Environment.RequireRunning();
            return Library.dunlin_test(pending);
        }
    }

    public object? Wait()
    {
        lock (gate)
        {
            if (outcome is null)
            {
                Environment.RequireRunning();
                outcome = new(() => signature.Receive(results => Library.dunlin_wait(pending, results)));
            }
            return outcome.Value;
        }
    }
}
