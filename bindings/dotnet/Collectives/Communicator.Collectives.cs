namespace MPI;

// The blocking collectives on spans. All other forms of them end here, for both kinds of communicator.
public abstract unsafe partial class Communicator
{
    /// <summary>The number of ranks that a message can be sent to.</summary>
    private protected virtual int Peers => Size;

    /// <summary>Waits until all processes have called it.</summary>
    public void Barrier() => Check(Native.MPI_Barrier(Handle));

    /// <summary>Copies the root's values to the others, whose buffers have the same length.</summary>
    public void Broadcast<T>(Span<T> values, int root)
    {
        if (Datatype<T>.IsObject)
        {
            T[]? arrived = BroadcastObject(IsRoot(root) ? values.ToArray() : null, root);
            Deliver(IsRoot(root) ? [] : arrived, values);
            return;
        }
        fixed (T* start = values)
        {
            Check(Native.MPI_Bcast(start, values.Length, Datatype<T>.Handle, root, Handle));
        }
    }

    /// <summary>Collects equally many values from each process at the root, in rank order.</summary>
    public void Gather<T>(ReadOnlySpan<T> send, Span<T> receive, int root)
    {
        int count = BlockLength(send.Length, receive.Length, root);
        if (Datatype<T>.IsObject)
        {
            GatherObjects(send, receive, IsRoot(root) ? Layout.Even(count, Peers) : Layout.None, root);
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            Check(Native.MPI_Gather(from, count, Datatype<T>.Handle, to, count, Datatype<T>.Handle, root, Handle));
        }
    }

    /// <summary>
    /// Collects values at the root, in rank order. The root's counts say how many each process sends.
    /// </summary>
    public void Gather<T>(ReadOnlySpan<T> send, Span<T> receive, ReadOnlySpan<int> counts, int root)
    {
        Layout layout = RootLayout(counts, receive.Length, root);
        if (Datatype<T>.IsObject)
        {
            GatherObjects(send, receive, layout, root);
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            GatherBlocks(from, send.Length, to, layout, Datatype<T>.Handle, root);
        }
    }

    /// <summary>Collects equally many values from each process on every process, in rank order.</summary>
    public void Allgather<T>(ReadOnlySpan<T> send, Span<T> receive)
    {
        int count = AllgatherLength(send.Length, receive.Length);
        if (Datatype<T>.IsObject)
        {
            AllgatherObjects(send, receive, Layout.Even(count, Peers));
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            Check(Native.MPI_Allgather(from, send.Length, Datatype<T>.Handle, to, count, Datatype<T>.Handle, Handle));
        }
    }

    /// <summary>Collects values on every process, in rank order. The counts say how many each process sends.</summary>
    public void Allgather<T>(ReadOnlySpan<T> send, Span<T> receive, ReadOnlySpan<int> counts)
    {
        var layout = Layout.Of(counts, Peers, receive.Length);
        if (Datatype<T>.IsObject)
        {
            AllgatherObjects(send, receive, layout);
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            AllgatherBlocks(from, send.Length, to, layout, Datatype<T>.Handle);
        }
    }

    /// <summary>Deals the root's values out in rank order, to fill each process's buffer.</summary>
    public void Scatter<T>(ReadOnlySpan<T> send, Span<T> receive, int root)
    {
        int count = BlockLength(receive.Length, send.Length, root);
        if (Datatype<T>.IsObject)
        {
            ScatterObjects(send, IsRoot(root) ? Layout.Even(count, Peers) : Layout.None, receive, root);
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            Check(Native.MPI_Scatter(from, count, Datatype<T>.Handle, to, count, Datatype<T>.Handle, root, Handle));
        }
    }

    /// <summary>
    /// Deals the root's values out in rank order. The root's counts give the length of each process's buffer.
    /// </summary>
    public void Scatter<T>(ReadOnlySpan<T> send, ReadOnlySpan<int> counts, Span<T> receive, int root)
    {
        Layout layout = RootLayout(counts, send.Length, root);
        if (Datatype<T>.IsObject)
        {
            ScatterObjects(send, layout, receive, root);
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            ScatterBlocks(from, layout, to, receive.Length, Datatype<T>.Handle, root);
        }
    }

    /// <summary>
    /// Sends an equal share of the values to each process, and receives one from each, in rank order.
    /// </summary>
    public void Alltoall<T>(ReadOnlySpan<T> send, Span<T> receive)
    {
        int sent = Share(send.Length), received = AllgatherLength(sent, receive.Length);
        if (Datatype<T>.IsObject)
        {
            AlltoallObjects(send, Layout.Even(sent, Peers), receive, Layout.Even(received, Peers));
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            Check(Native.MPI_Alltoall(from, sent, Datatype<T>.Handle, to, received, Datatype<T>.Handle, Handle));
        }
    }

    /// <summary>Sends a block of values to each process, and receives one from each, in rank order.</summary>
    public void Alltoall<T>(
        ReadOnlySpan<T> send, ReadOnlySpan<int> sendCounts, Span<T> receive, ReadOnlySpan<int> receiveCounts)
    {
        var sent = Layout.Of(sendCounts, Peers, send.Length);
        var received = Layout.Of(receiveCounts, Peers, receive.Length);
        if (Datatype<T>.IsObject)
        {
            AlltoallObjects(send, sent, receive, received);
            return;
        }
        fixed (T* from = Apart(send, receive), to = receive)
        {
            AlltoallBlocks(from, sent, to, received, Datatype<T>.Handle);
        }
    }

    /// <summary>Combines the processes' values at the root, element by element and in rank order.</summary>
    public void Reduce<T>(ReadOnlySpan<T> send, Span<T> receive, ReductionOperation<T> op, int root)
    {
        int count = ReducedLength(send.Length, receive.Length, root);
        if (Datatype<T>.IsObject)
        {
            Deliver(ReduceObjects(send, op, root), receive);
            return;
        }
        using var reduction = new Reduction<T>(op);
        fixed (T* from = Apart(send, receive), to = receive)
        {
            Check(Native.MPI_Reduce(from, to, count, Datatype<T>.Handle, reduction.Handle, root, Handle));
        }
    }

    /// <summary>Combines the processes' values on every process. The two buffers may be the same.</summary>
    public void Allreduce<T>(ReadOnlySpan<T> send, Span<T> receive, ReductionOperation<T> op)
    {
        Layout.RequireRoom(receive.Length, send.Length);
        if (Datatype<T>.IsObject)
        {
            Deliver(AllreduceObjects(send, op), receive);
            return;
        }
        using var reduction = new Reduction<T>(op);
        bool inPlace = IsInPlace(send, receive);
        fixed (T* from = inPlace ? send : Apart(send, receive), to = receive)
        {
            Check(Native.MPI_Allreduce(
                inPlace ? Native.InPlace : from, to, send.Length, Datatype<T>.Handle, reduction.Handle, Handle));
        }
    }

    /// <summary>Combines the processes' values and deals the results out: process i gets counts[i] of them.</summary>
    public void ReduceScatter<T>(
        ReadOnlySpan<T> send, Span<T> receive, ReductionOperation<T> op, ReadOnlySpan<int> counts)
    {
        var layout = Layout.Of(counts, Size, send.Length);
        Layout.RequireRoom(receive.Length, counts[Rank]);
        if (Datatype<T>.IsObject)
        {
            Deliver(AllreduceObjects(send[..(int)layout.Total], op).AsSpan(layout.Block(Rank)), receive);
            return;
        }
        using var reduction = new Reduction<T>(op);
        fixed (T* from = Apart(send, receive), to = receive)
        fixed (int* shares = counts)
        {
            Check(Native.MPI_Reduce_scatter(from, to, shares, Datatype<T>.Handle, reduction.Handle, Handle));
        }
    }

    /// <summary>MPI forbids a collective's buffers to overlap, so values that would are sent from a copy.</summary>
    private protected static ReadOnlySpan<T> Apart<T>(ReadOnlySpan<T> send, ReadOnlySpan<T> receive) =>
        send.Overlaps(receive) ? send.ToArray() : send;

    /// <summary>Whether this process is the root that a collective names.</summary>
    private protected virtual bool IsRoot(int root) => root == Rank;

    /// <summary>
    /// Whether this process sends to the root or receives from it. On its side of an intercommunicator none does.
    /// </summary>
    private protected virtual bool FacesRoot(int root) => true;

    private bool IsInPlace<T>(ReadOnlySpan<T> send, ReadOnlySpan<T> receive) =>
        this is not Intercommunicator && send.Overlaps(receive, out int offset) && offset == 0;

    private Layout RootLayout(ReadOnlySpan<int> counts, int length, int root) =>
        IsRoot(root) ? Layout.Of(counts, Peers, length) : Layout.None;

    /// <summary>
    /// The length of each block of a gather or a scatter, from the process's own block and the root's buffer.
    /// </summary>
    private int BlockLength(int own, int all, int root)
    {
        int count = FacesRoot(root) ? own : all / Peers;
        Layout.RequireRoom(all, IsRoot(root) ? (long)count * Peers : 0);
        return count;
    }

    /// <summary>
    /// The length of each block that arrives. The two sides of an intercommunicator may differ in it.
    /// </summary>
    private int AllgatherLength(int sent, int room)
    {
        int count = this is Intercommunicator ? room / Peers : sent;
        Layout.RequireRoom(room, (long)count * Peers);
        return count;
    }

    private int ReducedLength(int sent, int room, int root)
    {
        int count = FacesRoot(root) ? sent : room;
        Layout.RequireRoom(room, IsRoot(root) ? count : 0);
        return count;
    }

    private int Share(int length) => length % Peers == 0
        ? length / Peers
        : throw new ArgumentException($"{length} values cannot be shared equally among {Peers} ranks.");

    private void GatherBlocks(void* from, long count, void* to, Layout layout, nint datatype, int root)
    {
        fixed (long* counts = layout.Counts)
        fixed (nint* starts = layout.Starts)
        {
            Check(Native.MPI_Gatherv_c(from, count, datatype, to, counts, starts, datatype, root, Handle));
        }
    }

    private void AllgatherBlocks(void* from, long count, void* to, Layout layout, nint datatype)
    {
        fixed (long* counts = layout.Counts)
        fixed (nint* starts = layout.Starts)
        {
            Check(Native.MPI_Allgatherv_c(from, count, datatype, to, counts, starts, datatype, Handle));
        }
    }

    private void ScatterBlocks(void* from, Layout layout, void* to, long count, nint datatype, int root)
    {
        fixed (long* counts = layout.Counts)
        fixed (nint* starts = layout.Starts)
        {
            Check(Native.MPI_Scatterv_c(from, counts, starts, datatype, to, count, datatype, root, Handle));
        }
    }

    private void AlltoallBlocks(void* from, Layout sent, void* to, Layout received, nint datatype)
    {
        fixed (long* sendCounts = sent.Counts, receiveCounts = received.Counts)
        fixed (nint* sendStarts = sent.Starts, receiveStarts = received.Starts)
        {
            Check(Native.MPI_Alltoallv_c(
                from, sendCounts, sendStarts, datatype, to, receiveCounts, receiveStarts, datatype, Handle));
        }
    }
}
