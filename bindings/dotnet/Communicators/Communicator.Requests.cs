using System.Runtime.CompilerServices;

namespace MPI;

// Nonblocking messages.
public abstract unsafe partial class Communicator
{
    /// <summary>Starts to send a copy of one value.</summary>
    public Request ImmediateSend<T>(T value, int dest, int tag) => new PlainRequest(Datatype<T>.IsObject
        ? StartObjectSend(new Transfer(), value, dest, tag)
        : StartSend<T>(new Transfer(), new[] { value }, dest, tag));

    /// <summary>
    /// Starts to send several values as one message. Leave them unchanged until the request is complete.
    /// </summary>
    public Request ImmediateSend<T>(ReadOnlyMemory<T> values, int dest, int tag) =>
        new PlainRequest(StartSend(new Transfer(), values, dest, tag));

    /// <inheritdoc cref="ImmediateSend{T}(ReadOnlyMemory{T}, int, int)"/>
    public Request ImmediateSend<T>(Memory<T> values, int dest, int tag) =>
        ImmediateSend((ReadOnlyMemory<T>)values, dest, tag);

    /// <inheritdoc cref="ImmediateSend{T}(ReadOnlyMemory{T}, int, int)"/>
    public Request ImmediateSend<T>(T[] values, int dest, int tag)
    {
        ArgumentNullException.ThrowIfNull(values);
        return ImmediateSend(new ReadOnlyMemory<T>(values), dest, tag);
    }

    /// <summary>Starts to receive one value, which <see cref="ReceiveRequest.GetValue"/> gives.</summary>
    public ReceiveRequest ImmediateReceive<T>(int source, int tag) => ImmediateReceive<T>(source, tag, action: null);

    /// <summary>
    /// Starts to receive one value. The action gets it when a wait or a test finds the request complete.
    /// </summary>
    public ReceiveRequest ImmediateReceive<T>(int source, int tag, Action<T>? action)
    {
        var transfer = new Transfer { HasAction = action is not null };
        var value = new T[1];
        int Arrived(T arrived)
        {
            value[0] = arrived;
            if (action is not null)
            {
                AsyncLoop.Invoke(action, arrived);
            }
            return 1;
        }

        if (Datatype<T>.IsObject)
        {
            StartObjectReceive<T>(transfer, source, tag, Arrived);
        }
        else
        {
            StartReceive<T>(transfer, source, tag, value);
            transfer.Unpack = _ => source == MPI_PROC_NULL ? 0 : Arrived(value[0]);
        }
        return new ValueRequest<T[]>(transfer, value, static one => one[0]);
    }

    /// <summary>
    /// Starts to receive one value. The wait or test that finds the request complete runs the action to its end.
    /// </summary>
    [OverloadResolutionPriority(1)]
    public ReceiveRequest ImmediateReceive<T>(int source, int tag, Func<T, Task> asyncAction)
    {
        ArgumentNullException.ThrowIfNull(asyncAction);
        return ImmediateReceive<T>(source, tag, action: value => AsyncLoop.Run(() => asyncAction(value)));
    }

    /// <inheritdoc cref="ImmediateReceive{T}(int, int, Func{T, Task})"/>
    public ReceiveRequest ImmediateReceive<T>(int source, int tag, Func<T, ValueTask> asyncAction) =>
        ImmediateReceive(source, tag, AsyncLoop.AsTask(asyncAction));

    /// <summary>Starts to receive several values into a buffer. Leave it alone until the request is complete.</summary>
    public ReceiveRequest ImmediateReceive<T>(int source, int tag, Memory<T> values) =>
        new ValueRequest<Memory<T>>(StartReceive(new Transfer(), source, tag, values), values, static all => all);

    /// <inheritdoc cref="ImmediateReceive{T}(int, int, Memory{T})"/>
    public ReceiveRequest ImmediateReceive<T>(int source, int tag, T[] values)
    {
        ArgumentNullException.ThrowIfNull(values);
        return new ValueRequest<T[]>(StartReceive<T>(new Transfer(), source, tag, values), values, static all => all);
    }

    /// <summary>
    /// Starts to send several values. For unmanaged ones nothing is copied or allocated. Await the task once; below
    /// <see cref="Threading.Multiple"/> that waits in place.
    /// </summary>
    public ValueTask SendAsync<T>(ReadOnlyMemory<T> values, int dest, int tag)
    {
        var transfer = PooledTransfer.Rent();
        StartSend(transfer, values, dest, tag);
        return new(transfer, transfer.Token);
    }

    /// <summary>Starts to receive several values into a buffer, in the manner of <see cref="SendAsync"/>.</summary>
    public ValueTask<MessageStatus> ReceiveAsync<T>(int source, int tag, Memory<T> values)
    {
        var transfer = PooledTransfer.Rent();
        StartReceive(transfer, source, tag, values);
        return new(transfer, transfer.Token);
    }

    private Transfer Started(Transfer transfer, int code)
    {
        GC.KeepAlive(this);
        transfer.Started(code);
        return transfer;
    }

    private Transfer StartSend<T>(Transfer transfer, ReadOnlyMemory<T> values, int dest, int tag) =>
        Datatype<T>.IsObject
            ? StartObjectSend(transfer, values.ToArray(), dest, tag)
            : Started(transfer, Native.MPI_Isend_c(
                transfer.Pin(values), values.Length, Datatype<T>.Handle, dest, tag, Handle, out transfer.Handle));

    private Transfer StartReceive<T>(Transfer transfer, int source, int tag, Memory<T> values)
    {
        if (Datatype<T>.IsObject)
        {
            return StartObjectsReceive(transfer, source, tag, values);
        }
        transfer.Counted = Datatype<T>.Handle;
        return Started(transfer, Native.MPI_Irecv_c(
            transfer.Pin<T>(values), values.Length, transfer.Counted, source, tag, Handle, out transfer.Handle));
    }

    private Transfer StartObjectSend<T>(Transfer transfer, T value, int dest, int tag)
    {
        MessageBuffer buffer = transfer.Hold(Serialization.Pack(value));
        return Started(
            transfer,
            Native.MPI_Isend_c(buffer.Start, buffer.Length, MPI_BYTE, dest, tag, Handle, out transfer.Handle));
    }

    // Apart from StartReceive, which would otherwise allocate this closure for unmanaged values too.
    private Transfer StartObjectsReceive<T>(Transfer transfer, int source, int tag, Memory<T> values) =>
        StartObjectReceive<T[]>(transfer, source, tag, arrived => Deliver(arrived, values.Span));

    private Transfer StartObjectReceive<T>(Transfer transfer, int source, int tag, Func<T, int> deliver)
    {
        Reservation room = transfer.Hold(Reservation.Take(Serialization.ImmediateReceiveLimit));
        transfer.Unpack = status =>
        {
            room.Length = Status.CountOf(status, MPI_BYTE);
            return source == MPI_PROC_NULL ? 0 : deliver(Serialization.Unpack<T>(room.Start, room.Length));
        };
        return Started(
            transfer,
            Native.MPI_Irecv_c(room.Start, room.Capacity, MPI_BYTE, source, tag, Handle, out transfer.Handle));
    }
}
