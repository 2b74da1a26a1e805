using System.Diagnostics;

namespace MPI;

/// <summary>
/// Lets an <c>await</c> poll for a moment before it suspends. Suspending wakes two threads, which takes a hundred times
/// as long as a small message.
/// </summary>
/// <remarks>
/// A spin is in vain if the answer depends on what the caller does next, or is slow. So spins are paid from a credit
/// that only the time which they have saved fills up: no program loses more than <see cref="Allowance"/> an await.
/// </remarks>
internal static class AwaitSpin
{
    // All in nanoseconds. What an awaited 8-byte message takes if it suspends.
    private const long Saving = 10_000;

    // Beyond this, suspending adds less than a tenth.
    private const long LongestSpin = 200_000;

    private const long Allowance = 500;

    // A few stalls of the machine in a row do not use it up.
    private const long MostCredit = 5 * LongestSpin;

    // Reading the clock takes as long as two polls.
    private const int PollsPerLook = 32;

    // An estimate, so threads may lose each other's updates.
    private static long credit = MostCredit;

    /// <summary>Whether <paramref name="isDone"/> gave true. It is called at least once.</summary>
    public static bool Until<TState>(Func<TState, bool> isDone, TState state)
    {
        if (isDone(state))
        {
            return true;
        }
        // The work that waits for a context or a scheduler cannot be seen from here.
        if (credit < 0 || SynchronizationContext.Current is not null || TaskScheduler.Current != TaskScheduler.Default)
        {
            Earn(Allowance);
            return false;
        }
        long start = Stopwatch.GetTimestamp(), spent = 0;
        while (spent < LongestSpin && ThreadPool.PendingWorkItemCount == 0)
        {
            for (int poll = 0; poll < PollsPerLook; poll++)
            {
                if (isDone(state))
                {
                    Earn(Saving);
                    return true;
                }
            }
            spent = (long)Stopwatch.GetElapsedTime(start).TotalNanoseconds;
        }
        Earn(-Math.Min(spent, LongestSpin));
        return false;
    }

    private static void Earn(long time) => credit = Math.Min(credit + time, MostCredit);
}
