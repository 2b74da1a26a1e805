namespace MPI;

/// <summary>A thread's reader or writer between two messages, whose tables then need not grow again.</summary>
internal static class Spare<T>
    where T : class
{
    // About 3 MiB of tables. Larger ones are kept only until the collector wants their memory.
    private const int MostKeptEntries = 1 << 16;

    [ThreadStatic]
    private static T? small;

    [ThreadStatic]
    private static WeakReference<T>? large;

    /// <summary>A callback may send a message of its own, so the spare is taken away while it works.</summary>
    public static T? Take()
    {
        T? spare = small;
        if (spare is null)
        {
            large?.TryGetTarget(out spare);
        }
        (small, large) = (null, null);
        return spare;
    }

    public static void Keep(T spare, long entries) =>
        (small, large) = entries <= MostKeptEntries ? (spare, null) : ((T?)null, new WeakReference<T>(spare));
}
