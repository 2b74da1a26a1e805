namespace MPI;

// Nonblocking collectives, on unmanaged values. Each does what its blocking form does; the buffers are the request's
// until it is complete, and must not overlap.
public abstract unsafe partial class Communicator
{
    /// <summary>Starts a barrier.</summary>
    public Request ImmediateBarrier()
    {
        var transfer = new Transfer();
        return Collective(transfer, Native.MPI_Ibarrier(Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Broadcast{T}(Span{T}, int)"/>.</summary>
    public Request ImmediateBroadcast<T>(Memory<T> values, int root)
        where T : unmanaged
    {
        var transfer = new Transfer();
        return Collective(transfer, Native.MPI_Ibcast(
            transfer.Pin<T>(values), values.Length, Datatype<T>.Handle, root, Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Gather{T}(ReadOnlySpan{T}, Span{T}, int)"/>.</summary>
    public Request ImmediateGather<T>(ReadOnlyMemory<T> send, Memory<T> receive, int root)
        where T : unmanaged
    {
        int count = BlockLength(send.Length, receive.Length, root);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(
            transfer, Native.MPI_Igather(from, count, type, to, count, type, root, Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Gather{T}(ReadOnlySpan{T}, Span{T}, ReadOnlySpan{int}, int)"/>.</summary>
    public Request ImmediateGather<T>(ReadOnlyMemory<T> send, Memory<T> receive, ReadOnlySpan<int> counts, int root)
        where T : unmanaged
    {
        Layout layout = RootLayout(counts, receive.Length, root);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(transfer, Native.MPI_Igatherv_c(
            from, send.Length, type, to, transfer.PinArray(layout.Counts), transfer.PinArray(layout.Starts), type, root,
            Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Allgather{T}(ReadOnlySpan{T}, Span{T})"/>.</summary>
    public Request ImmediateAllgather<T>(ReadOnlyMemory<T> send, Memory<T> receive)
        where T : unmanaged
    {
        int count = AllgatherLength(send.Length, receive.Length);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(
            transfer, Native.MPI_Iallgather(from, send.Length, type, to, count, type, Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Allgather{T}(ReadOnlySpan{T}, Span{T}, ReadOnlySpan{int})"/>.</summary>
    public Request ImmediateAllgather<T>(ReadOnlyMemory<T> send, Memory<T> receive, ReadOnlySpan<int> counts)
        where T : unmanaged
    {
        var layout = Layout.Of(counts, Peers, receive.Length);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(transfer, Native.MPI_Iallgatherv_c(
            from, send.Length, type, to, transfer.PinArray(layout.Counts), transfer.PinArray(layout.Starts), type,
            Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Scatter{T}(ReadOnlySpan{T}, Span{T}, int)"/>.</summary>
    public Request ImmediateScatter<T>(ReadOnlyMemory<T> send, Memory<T> receive, int root)
        where T : unmanaged
    {
        int count = BlockLength(receive.Length, send.Length, root);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(
            transfer, Native.MPI_Iscatter(from, count, type, to, count, type, root, Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Scatter{T}(ReadOnlySpan{T}, ReadOnlySpan{int}, Span{T}, int)"/>.</summary>
    public Request ImmediateScatter<T>(ReadOnlyMemory<T> send, ReadOnlySpan<int> counts, Memory<T> receive, int root)
        where T : unmanaged
    {
        Layout layout = RootLayout(counts, send.Length, root);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(transfer, Native.MPI_Iscatterv_c(
            from, transfer.PinArray(layout.Counts), transfer.PinArray(layout.Starts), type, to, receive.Length, type,
            root, Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Alltoall{T}(ReadOnlySpan{T}, Span{T})"/>.</summary>
    public Request ImmediateAlltoall<T>(ReadOnlyMemory<T> send, Memory<T> receive)
        where T : unmanaged
    {
        int sent = Share(send.Length), received = AllgatherLength(sent, receive.Length);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(
            transfer, Native.MPI_Ialltoall(from, sent, type, to, received, type, Handle, out transfer.Handle));
    }

    /// <summary>
    /// Starts <see cref="Alltoall{T}(ReadOnlySpan{T}, ReadOnlySpan{int}, Span{T}, ReadOnlySpan{int})"/>.
    /// </summary>
    public Request ImmediateAlltoall<T>(
        ReadOnlyMemory<T> send, ReadOnlySpan<int> sendCounts, Memory<T> receive, ReadOnlySpan<int> receiveCounts)
        where T : unmanaged
    {
        var sent = Layout.Of(sendCounts, Peers, send.Length);
        var received = Layout.Of(receiveCounts, Peers, receive.Length);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(transfer, Native.MPI_Ialltoallv_c(
            from, transfer.PinArray(sent.Counts), transfer.PinArray(sent.Starts), type, to,
            transfer.PinArray(received.Counts), transfer.PinArray(received.Starts), type, Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Reduce{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T}, int)"/>.</summary>
    public Request ImmediateReduce<T>(ReadOnlyMemory<T> send, Memory<T> receive, ReductionOperation<T> op, int root)
        where T : unmanaged
    {
        int count = ReducedLength(send.Length, receive.Length, root);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(
            transfer, Native.MPI_Ireduce(from, to, count, type, transfer.Keep(op), root, Handle, out transfer.Handle));
    }

    /// <summary>Starts <see cref="Allreduce{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T})"/>.</summary>
    public Request ImmediateAllreduce<T>(ReadOnlyMemory<T> send, Memory<T> receive, ReductionOperation<T> op)
        where T : unmanaged
    {
        Layout.RequireRoom(receive.Length, send.Length);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(transfer, Native.MPI_Iallreduce(
            IsInPlace(send.Span, receive.Span) ? Native.InPlace : from, to, send.Length, type, transfer.Keep(op),
            Handle, out transfer.Handle));
    }

    /// <summary>
    /// Starts <see cref="ReduceScatter{T}(ReadOnlySpan{T}, Span{T}, ReductionOperation{T}, ReadOnlySpan{int})"/>.
    /// </summary>
    public Request ImmediateReduceScatter<T>(
        ReadOnlyMemory<T> send, Memory<T> receive, ReductionOperation<T> op, ReadOnlySpan<int> counts)
        where T : unmanaged
    {
        Layout.RequireRoom(receive.Length, Layout.Of(counts, Size, send.Length).Counts[Rank]);
        Transfer transfer = Pin(send, receive, out void* from, out void* to, out nint type);
        return Collective(transfer, Native.MPI_Ireduce_scatter(
            from, to, transfer.PinArray(counts.ToArray()), type, transfer.Keep(op), Handle, out transfer.Handle));
    }

    private protected static Transfer Pin<T>(
        ReadOnlyMemory<T> send, Memory<T> receive, out void* from, out void* to, out nint type)
    {
        var transfer = new Transfer();
        from = transfer.Pin(send);
        to = transfer.PinSecond<T>(receive);
        type = Datatype<T>.Handle;
        return transfer;
    }

    private protected Request Collective(Transfer transfer, int code) => new PlainRequest(Started(transfer, code));
}
