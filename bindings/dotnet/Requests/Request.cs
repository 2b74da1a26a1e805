using System.Runtime.CompilerServices;

namespace MPI;

/// <summary>
/// An operation that has been started. Its buffers stay pinned until it is complete, even if the request is dropped.
/// One thread at a time may wait for it or test it.
/// </summary>
public abstract class Request
{
    /// <summary>The native side, which a program's own kinds of request lack.</summary>
    internal virtual Transfer? Transfer => null;

    /// <summary>Waits until the operation is complete. Later calls give the same status.</summary>
    public abstract CompletedStatus Wait();

    /// <summary>The status if the operation is complete, and else null. It may be called again and again.</summary>
    public abstract CompletedStatus? Test();

    /// <summary>Asks for the operation to be withdrawn. <see cref="Status.Cancelled"/> tells whether it was.</summary>
    public abstract void Cancel();

    /// <summary>A task that ends with the operation. This needs <see cref="Threading.Multiple"/>.</summary>
    /// <param name="cancellationToken">Cancels the operation, and the task too if the operation was withdrawn.</param>
    public async Task<CompletedStatus> WaitAsync(CancellationToken cancellationToken = default)
    {
        if (!Watcher.IsAvailable)
        {
            throw new InvalidOperationException("WaitAsync needs MPI to be started with Threading.Multiple.");
        }
        Task completion = Transfer?.Watch() ?? Task.Run(Wait, CancellationToken.None);
        using (cancellationToken.Register(Cancel))
        {
            await completion.ConfigureAwait(false);
        }
        CompletedStatus status = Wait();
        return status.Cancelled && cancellationToken.IsCancellationRequested
            ? throw new OperationCanceledException(cancellationToken)
            : status;
    }

    /// <summary>
    /// Makes <c>await request</c> work. Below <see cref="Threading.Multiple"/> no other thread may call MPI, so there
    /// the awaiting thread waits in place.
    /// </summary>
    public ValueTaskAwaiter<CompletedStatus> GetAwaiter() =>
        (Watcher.IsAvailable ? new ValueTask<CompletedStatus>(WaitAsync()) : new(Wait())).GetAwaiter();
}

/// <summary>A receive that has been started.</summary>
public abstract class ReceiveRequest : Request
{
    /// <summary>Waits, and gives the value that arrived or the buffer that was filled.</summary>
    /// <exception cref="InvalidOperationException">The receive was cancelled.</exception>
    public abstract object GetValue();
}

internal sealed class PlainRequest(Transfer transfer) : Request
{
    internal override Transfer Transfer => transfer;

    public override CompletedStatus Wait() => transfer.Wait();

    public override CompletedStatus? Test() => transfer.Test();

    public override void Cancel() => transfer.Cancel();
}

/// <summary>A receive into a buffer, from which a function takes what <see cref="GetValue"/> gives.</summary>
internal sealed class ValueRequest<TBuffer>(Transfer transfer, TBuffer buffer, Func<TBuffer, object?> valueOf)
    : ReceiveRequest
{
    internal override Transfer Transfer => transfer;

    public override CompletedStatus Wait() => transfer.Wait();

    public override CompletedStatus? Test() => transfer.Test();

    public override void Cancel() => transfer.Cancel();

    public override object GetValue() =>
        Wait().Cancelled
            ? throw new InvalidOperationException("The receive was cancelled, so it has no value.")
            : valueOf(buffer)!;
}
