namespace MPI;

// Collectives on objects. Each rank's block is serialized as an array; a first collective moves the blocks' lengths
// and a second their bytes. No point-to-point message is used, so none can meet the program's own.
public abstract unsafe partial class Communicator
{
    /// <summary>Combines two blocks, element by element.</summary>
    private protected static T[] Fold<T>(T[] lower, T[] higher, ReductionOperation<T> op) =>
        lower.Length == higher.Length
            ? [.. lower.Zip(higher, op.Invoke)]
            : throw new ArgumentException($"One rank reduces {lower.Length} values and another {higher.Length}.");

    /// <summary>Gives the root the block of each rank, and the other processes none.</summary>
    private protected T[][] GatherObjects<T>(ReadOnlySpan<T> send, int root)
    {
        using MessageBuffer sent = FacesRoot(root) ? Serialization.Pack(send.ToArray()) : new();
        long[] lengths = new long[IsRoot(root) ? Peers : 0];
        Gather<long>([sent.Length], lengths, root);
        var layout = new Layout(lengths);
        using var received = new MessageBuffer(layout.Total);
        GatherBlocks(sent.Start, sent.Length, received.Start, layout, MPI_BYTE, root);
        return UnpackBlocks<T>(received, layout);
    }

    /// <summary>
    /// Gives each rank its block. The root asks for them in rank order, and serializes each before the next.
    /// </summary>
    private protected T[] ScatterObjects<T>(Func<int, T[]> blockOf, int root)
    {
        using MessageBuffer sent = Serialization.Pack(IsRoot(root) ? Peers : 0, blockOf, out long[] lengths);
        long length = 0;
        Scatter(lengths, new Span<long>(ref length), root);
        using var received = new MessageBuffer(length);
        ScatterBlocks(sent.Start, new(lengths), received.Start, length, MPI_BYTE, root);
        return FacesRoot(root) ? Serialization.Unpack<T[]>(received.Start, length) : [];
    }

    private static void DeliverBlocks<T>(T[][] blocks, Span<T> receive, Layout layout)
    {
        for (int rank = 0; rank < blocks.Length; rank++)
        {
            Deliver(blocks[rank], receive[layout.Block(rank)]);
        }
    }

    private static Func<int, T[]> Blocks<T>(ReadOnlySpan<T> values, Layout layout)
    {
        T[] all = values[..(int)layout.Total].ToArray();
        return rank => all[layout.Block(rank)];
    }

    private T[][] UnpackBlocks<T>(MessageBuffer buffer, Layout layout) =>
        [.. layout.Counts.Select(
            (length, rank) => Serialization.Unpack<T[]>(buffer.Start + layout.Starts[rank], length))];

    /// <summary>Gives the root's value where it arrives, and the process's own elsewhere.</summary>
    private T BroadcastObject<T>(T value, int root)
    {
        using MessageBuffer? sent = IsRoot(root) ? Serialization.Pack(value) : null;
        long length = sent?.Length ?? 0;
        Broadcast(ref length, root);
        using MessageBuffer? received = IsRoot(root) || !FacesRoot(root) ? null : new(length);
        byte* start = (sent ?? received) is { } buffer ? buffer.Start : null;
        Check(Native.MPI_Bcast_c(start, length, MPI_BYTE, root, Handle));
        return received is null ? value : Serialization.Unpack<T>(received.Start, length);
    }

    private void GatherObjects<T>(ReadOnlySpan<T> send, Span<T> receive, Layout layout, int root) =>
        DeliverBlocks(GatherObjects(send, root), receive, layout);

    private void ScatterObjects<T>(ReadOnlySpan<T> send, Layout layout, Span<T> receive, int root) =>
        Deliver(ScatterObjects(Blocks(send, layout), root), receive);

    private void AllgatherObjects<T>(ReadOnlySpan<T> send, Span<T> receive, Layout layout) =>
        DeliverBlocks(AllgatherObjects(send), receive, layout);

    private T[][] AllgatherObjects<T>(ReadOnlySpan<T> send)
    {
        using MessageBuffer sent = Serialization.Pack(send.ToArray());
        var layout = new Layout(Allgather(sent.Length));
        using var received = new MessageBuffer(layout.Total);
        AllgatherBlocks(sent.Start, sent.Length, received.Start, layout, MPI_BYTE);
        return UnpackBlocks<T>(received, layout);
    }

    private void AlltoallObjects<T>(ReadOnlySpan<T> send, Layout sendLayout, Span<T> receive, Layout receiveLayout)
    {
        using MessageBuffer sent = Serialization.Pack(Peers, Blocks(send, sendLayout), out long[] lengths);
        var layout = new Layout(Alltoall(lengths));
        using var received = new MessageBuffer(layout.Total);
        AlltoallBlocks(sent.Start, new(lengths), received.Start, layout, MPI_BYTE);
        DeliverBlocks(UnpackBlocks<T>(received, layout), receive, receiveLayout);
    }

    private T[] ReduceObjects<T>(ReadOnlySpan<T> send, ReductionOperation<T> op, int root)
    {
        ArgumentNullException.ThrowIfNull(op);
        T[][] blocks = GatherObjects(send, root);
        return IsRoot(root) ? blocks.Aggregate((lower, higher) => Fold(lower, higher, op)) : [];
    }

    private T[] AllreduceObjects<T>(ReadOnlySpan<T> send, ReductionOperation<T> op)
    {
        ArgumentNullException.ThrowIfNull(op);
        return this is Intercommunicator
            ? AllgatherObjects(send).Aggregate((lower, higher) => Fold(lower, higher, op))
            : BroadcastObject(ReduceObjects(send, op, root: 0), root: 0);
    }
}
