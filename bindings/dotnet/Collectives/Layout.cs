namespace MPI;

/// <summary>Where the block of each rank lies in a buffer that holds them one after the other.</summary>
internal sealed class Layout
{
    public Layout(long[] counts)
    {
        Counts = counts;
        Starts = new nint[counts.Length];
        for (int rank = 0; rank < counts.Length; rank++)
        {
            ArgumentOutOfRangeException.ThrowIfNegative(counts[rank], nameof(counts));
            Starts[rank] = (nint)Total;
            Total += counts[rank];
        }
    }

    /// <summary>The layout of a process that has no such buffer.</summary>
    public static Layout None { get; } = new([]);

    public long[] Counts { get; }

    public nint[] Starts { get; }

    public long Total { get; }

    /// <summary>Checks a program's counts against the number of ranks and the length of its buffer.</summary>
    public static Layout Of(ReadOnlySpan<int> counts, int ranks, int length)
    {
        if (counts.Length < ranks)
        {
            throw new ArgumentException($"There are {counts.Length} counts for {ranks} ranks.", nameof(counts));
        }
        long[] wide = new long[ranks];
        for (int rank = 0; rank < ranks; rank++)
        {
            wide[rank] = counts[rank];
        }
        var layout = new Layout(wide);
        RequireRoom(length, layout.Total);
        return layout;
    }

    public static Layout Even(int count, int ranks) => new([.. Enumerable.Repeat<long>(count, ranks)]);

    /// <summary>MPI trusts its caller about the length of a buffer.</summary>
    public static void RequireRoom(int length, long needed)
    {
        if (length < needed)
        {
            throw new ArgumentException($"A buffer has {length} elements, but the collective needs {needed}.");
        }
    }

    public Range Block(int rank) => (int)Starts[rank]..(int)(Starts[rank] + Counts[rank]);
}
