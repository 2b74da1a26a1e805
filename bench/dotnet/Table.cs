using System.Diagnostics;
using System.Runtime;
using System.Text.RegularExpressions;
using MPI;

namespace Bench;

/// <summary>Does one operation so many times.</summary>
internal delegate void Burst(int rounds);

/// <summary>
/// Times operations beside their twins and prints a row for each. The two take turns in short bursts, since the cost
/// of a message between two cores drifts more over a run than the languages differ.
/// </summary>
/// <param name="Timers">The ranks that run the bursts.</param>
/// <param name="Chosen">The names of the rows to time.</param>
internal sealed record Table(Intracommunicator Timers, Regex Chosen)
{
    private const double BurstMicroseconds = 1000;

    private const int Bursts = 31;

    // The bursts are repeated until the JIT has nothing more to compile, but at most so often.
    private const int MostTrials = 40;

    public static Burst Repeat(Action<int> operation) => rounds =>
    {
        for (int round = 0; round < rounds; round++)
        {
            operation(round);
        }
    };

    public void Row(string name, Burst twin, Action<int> operation) => Compare(name, twin, Repeat(operation));

    public void Compare(string name, Burst twin, Burst burst)
    {
        if (!Chosen.IsMatch(name))
        {
            return;
        }
        int rounds = 2;
        var times = new (double Twin, double Own)[Bursts];
        for (int trial = 0; trial < MostTrials; trial++)
        {
            long compiled = JitInfo.GetCompiledMethodCount();
            for (int i = 0; i < Bursts; i++)
            {
                times[i] = (Microseconds(twin, rounds), Microseconds(burst, rounds));
                rounds = 2 * (int)Math.Ceiling(BurstMicroseconds / 2 / Math.Max(times[i].Twin, times[i].Own));
                Timers.Broadcast(ref rounds, root: 0);
            }
            if (Timers.Allreduce(JitInfo.GetCompiledMethodCount() - compiled, Operation<long>.Max) == 0)
            {
                break;
            }
        }
        if (Communicator.world.Rank == 0)
        {
            Console.WriteLine(
                $"{name,-52}{Median(times.Select(time => time.Own)),10:F3}" +
                $"{Median(times.Select(time => time.Twin)),10:F3}" +
                $"{Median(times.Select(time => time.Own / time.Twin)),8:F2}");
        }
    }

    private static double Median(IEnumerable<double> figures) => figures.Order().ElementAt(Bursts / 2);

    private double Microseconds(Burst burst, int rounds)
    {
        Timers.Barrier();
        long start = Stopwatch.GetTimestamp();
        burst(rounds);
        return Stopwatch.GetElapsedTime(start).TotalMicroseconds / rounds;
    }
}
