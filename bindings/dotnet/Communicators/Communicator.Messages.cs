using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace MPI;

// Blocking messages.
public abstract unsafe partial class Communicator
{
    /// <summary>Sends one value. It may wait until the receiver asks for it.</summary>
    public void Send<T>(T value, int dest, int tag)
    {
        if (Datatype<T>.IsObject)
        {
            SendObject(value, dest, tag);
            return;
        }
        Check(Native.MPI_Send_c(&value, 1, Datatype<T>.Handle, dest, tag, Handle));
    }

    /// <summary>Sends several values as one message. Unmanaged ones are sent from where they lie.</summary>
    public void Send<T>(ReadOnlySpan<T> values, int dest, int tag)
    {
        if (Datatype<T>.IsObject)
        {
            SendObject(values.ToArray(), dest, tag);
            return;
        }
        fixed (T* start = values)
        {
            Check(Native.MPI_Send_c(start, values.Length, Datatype<T>.Handle, dest, tag, Handle));
        }
    }

    /// <inheritdoc cref="Send{T}(ReadOnlySpan{T}, int, int)"/>
    public void Send<T>(T[] values, int dest, int tag) => Send(Required(values), dest, tag);

    /// <inheritdoc cref="Send{T}(ReadOnlySpan{T}, int, int)"/>
    public void Send<T>(Memory<T> values, int dest, int tag) => Send((ReadOnlySpan<T>)values.Span, dest, tag);

    /// <inheritdoc cref="Send{T}(ReadOnlySpan{T}, int, int)"/>
    public void Send<T>(ReadOnlyMemory<T> values, int dest, int tag) => Send(values.Span, dest, tag);

    /// <summary>Receives one value.</summary>
    public T Receive<T>(int source, int tag) => ReceiveOne<T>(source, tag, null);

    /// <inheritdoc cref="Receive{T}(int, int)"/>
    public void Receive<T>(int source, int tag, out T value) => value = ReceiveOne<T>(source, tag, null);

    /// <inheritdoc cref="Receive{T}(int, int)"/>
    public void Receive<T>(int source, int tag, out T value, out CompletedStatus status) =>
        status = new(ReceiveWithStatus(source, tag, out value));

    /// <summary>Receives several values into the start of a buffer. Unmanaged ones go straight into it.</summary>
    /// <exception cref="MessageTruncatedException">The buffer is too short.</exception>
    public MessageStatus Receive<T>(int source, int tag, Span<T> values)
    {
        MPI_Status raw;
        if (Datatype<T>.IsObject)
        {
            int count = Deliver(ReceiveObject<T[]>(source, tag, &raw), values);
            return new(raw, count);
        }
        fixed (T* start = values)
        {
            Check(Native.MPI_Recv_c(start, values.Length, Datatype<T>.Handle, source, tag, Handle, &raw));
        }
        return new(raw, Datatype<T>.Handle);
    }

    /// <summary>Receives several values into the start of an array. For null it makes an array that fits.</summary>
    /// <exception cref="MessageTruncatedException">The array is too short.</exception>
    public void Receive<T>(int source, int tag, [NotNull] ref T[]? values) => ReceiveArray(source, tag, ref values);

    /// <inheritdoc cref="Receive{T}(int, int, ref T[])"/>
    public void Receive<T>(int source, int tag, [NotNull] ref T[]? values, out CompletedStatus status) =>
        status = new(ReceiveArray(source, tag, ref values));

    /// <summary>Exchanges one value with a process. Neither waits for the other to receive first.</summary>
    public void SendReceive<T>(T inValue, int dest, int tag, out T outValue) =>
        Exchange(inValue, dest, tag, dest, tag, out outValue);

    /// <summary>Sends one value and receives one, with no danger of deadlock in a ring.</summary>
    public void SendReceive<T>(T inValue, int dest, int sendTag, int source, int recvTag, out T outValue) =>
        Exchange(inValue, dest, sendTag, source, recvTag, out outValue);

    /// <inheritdoc cref="SendReceive{T}(T, int, int, int, int, out T)"/>
    public void SendReceive<T>(
        T inValue, int dest, int sendTag, int source, int recvTag, out T outValue, out CompletedStatus status) =>
        status = new(Exchange(inValue, dest, sendTag, source, recvTag, out outValue));

    /// <summary>Exchanges several values with a process. Neither waits for the other to receive first.</summary>
    public void SendReceive<T>(T[] inValues, int dest, int tag, [NotNull] ref T[]? outValues) =>
        ExchangeArrays(inValues, dest, tag, dest, tag, ref outValues);

    /// <summary>Sends several values and receives several, with no danger of deadlock in a ring.</summary>
    public void SendReceive<T>(
        T[] inValues, int dest, int sendTag, int source, int recvTag, [NotNull] ref T[]? outValues) =>
        ExchangeArrays(inValues, dest, sendTag, source, recvTag, ref outValues);

    /// <inheritdoc cref="SendReceive{T}(T[], int, int, int, int, ref T[])"/>
    public void SendReceive<T>(
        T[] inValues, int dest, int sendTag, int source, int recvTag, [NotNull] ref T[]? outValues,
        out CompletedStatus status) =>
        status = new(ExchangeArrays(inValues, dest, sendTag, source, recvTag, ref outValues));

    /// <inheritdoc cref="SendReceive{T}(T[], int, int, int, int, ref T[])"/>
    public MessageStatus SendReceive<T>(
        ReadOnlySpan<T> inValues, int dest, int sendTag, int source, int recvTag, Span<T> outValues)
    {
        if (Datatype<T>.IsObject || inValues.Overlaps(outValues))
        {
            Request send = ImmediateSend(inValues.ToArray(), dest, sendTag);
            MessageStatus status = Receive(source, recvTag, outValues);
            send.Wait();
            return status;
        }
        MPI_Status raw;
        nint datatype = Datatype<T>.Handle;
        fixed (T* sent = inValues, received = outValues)
        {
            Check(Native.MPI_Sendrecv_c(
                sent, inValues.Length, datatype, dest, sendTag, received, outValues.Length, datatype, source, recvTag,
                Handle, &raw));
        }
        return new(raw, datatype);
    }

    /// <summary>Waits for a message and describes it, without receiving it.</summary>
    public Status Probe(int source, int tag)
    {
        Check(MPI_Probe(source, tag, Id, out MPI_Status status));
        return new(status);
    }

    /// <summary>Describes a message that has arrived, without receiving it. Gives null if there is none.</summary>
    public Status? ImmediateProbe(int source, int tag)
    {
        Check(MPI_Iprobe(source, tag, Id, out int found, out MPI_Status status));
        return found != 0 ? new(status) : null;
    }

    /// <summary>A null array would become an empty span.</summary>
    private protected static ReadOnlySpan<T> Required<T>(
        [NotNull] T[]? array, [CallerArgumentExpression(nameof(array))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(array, name);
        return array;
    }

    /// <summary>Copies objects that have arrived to the start of a buffer, and gives their number.</summary>
    private static int Deliver<T>(ReadOnlySpan<T> arrived, Span<T> buffer) => arrived.TryCopyTo(buffer)
        ? arrived.Length
        : throw new MessageTruncatedException($"{arrived.Length} objects came, but there is room for {buffer.Length}.");

    private T ReceiveOne<T>(int source, int tag, MPI_Status* status)
    {
        if (Datatype<T>.IsObject)
        {
            MPI_Status unused;
            return ReceiveObject<T>(source, tag, status is null ? &unused : status);
        }
        T value = default!;
        Check(Native.MPI_Recv_c(&value, 1, Datatype<T>.Handle, source, tag, Handle, status));
        return value;
    }

    private MessageStatus ReceiveArray<T>(int source, int tag, [NotNull] ref T[]? values)
    {
        if (values is not null)
        {
            return Receive(source, tag, values.AsSpan());
        }
        MPI_Status raw;
        if (Datatype<T>.IsObject)
        {
            values = ReceiveObject<T[]>(source, tag, &raw) ?? [];
            return new(raw, count: values.Length);
        }
        Check(Native.MPI_Mprobe(source, tag, Handle, out nint message, &raw));
        values = GC.AllocateUninitializedArray<T>(checked((int)Math.Max(0, Status.CountOf(raw, Datatype<T>.Handle))));
        fixed (T* start = values)
        {
            Check(Native.MPI_Mrecv_c(start, values.Length, Datatype<T>.Handle, ref message, &raw));
        }
        return new(raw, count: values.Length);
    }

    private void SendObject<T>(T value, int dest, int tag)
    {
        using MessageBuffer buffer = Serialization.Pack(value);
        Check(Native.MPI_Send_c(buffer.Start, buffer.Length, MPI_BYTE, dest, tag, Handle));
    }

    // A matched probe takes the message out of the queue, so no other thread or request can get it.
    private T ReceiveObject<T>(int source, int tag, MPI_Status* status)
    {
        Check(Native.MPI_Mprobe(source, tag, Handle, out nint message, status));
        using var buffer = new MessageBuffer(Status.CountOf(*status, MPI_BYTE));
        Check(Native.MPI_Mrecv_c(buffer.Start, buffer.Length, MPI_BYTE, ref message, status));
        return source == MPI_PROC_NULL ? default! : Serialization.Unpack<T>(buffer.Start, buffer.Length);
    }

    private MessageStatus ReceiveWithStatus<T>(int source, int tag, out T value)
    {
        MPI_Status raw;
        value = ReceiveOne<T>(source, tag, &raw);
        return new(raw, count: raw.MPI_SOURCE == MPI_PROC_NULL ? 0 : 1);
    }

    private MessageStatus Exchange<T>(T inValue, int dest, int sendTag, int source, int recvTag, out T outValue)
    {
        if (Datatype<T>.IsObject)
        {
            Request send = ImmediateSend(inValue, dest, sendTag);
            MessageStatus status = ReceiveWithStatus(source, recvTag, out outValue);
            send.Wait();
            return status;
        }
        outValue = default!;
        return SendReceive(new ReadOnlySpan<T>(in inValue), dest, sendTag, source, recvTag, new Span<T>(ref outValue));
    }

    private MessageStatus ExchangeArrays<T>(
        T[] inValues, int dest, int sendTag, int source, int recvTag, [NotNull] ref T[]? outValues)
    {
        if (outValues is not null)
        {
            return SendReceive(Required(inValues), dest, sendTag, source, recvTag, outValues.AsSpan());
        }
        Request send = ImmediateSend(inValues, dest, sendTag);
        MessageStatus status = ReceiveArray(source, recvTag, ref outValues);
        send.Wait();
        return status;
    }
}
