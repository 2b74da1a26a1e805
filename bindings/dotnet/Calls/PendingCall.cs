using System.Runtime.CompilerServices;

namespace MPI.Calls;

/// <summary>A call that has been started. Wait for each one, in any order, or its memory is never freed.</summary>
public class PendingCall
{
    internal PendingCall(StartedCall call) => Call = call;

    private protected StartedCall Call { get; }

    /// <summary>Whether the servers' answer has arrived, or the call has been given up. It never waits.</summary>
    public bool Test() => Call.Test();

    /// <summary>Waits for the servers. It may be repeated.</summary>
    /// <exception cref="CallException">The call failed.</exception>
    public void Wait() => Call.Wait();

    /// <summary>
    /// A task that ends with the call. Below <see cref="Threading.Multiple"/> no other thread may call MPI, so there it
    /// has ended when it is returned.
    /// </summary>
    public Task AsTask() => Call.ResultAsync<object?>();

    /// <summary>Makes <c>await</c> work, as on <see cref="AsTask"/>.</summary>
    public TaskAwaiter GetAwaiter() => AsTask().GetAwaiter();
}

/// <summary>A call with results that has been started.</summary>
public sealed class PendingCall<TResult> : PendingCall
{
    internal PendingCall(StartedCall call) : base(call)
    {
    }

    /// <summary>Waits for the servers, and gives their results. It may be repeated.</summary>
    /// <exception cref="CallException">The call failed.</exception>
    public new TResult Wait() => (TResult)Call.Wait()!;

    /// <inheritdoc cref="PendingCall.AsTask"/>
    public new Task<TResult> AsTask() => Call.ResultAsync<TResult>();

    /// <inheritdoc cref="PendingCall.GetAwaiter"/>
    public new TaskAwaiter<TResult> GetAwaiter() => AsTask().GetAwaiter();
}
