// Times a ping-pong in C# beside the same in C. The two take turns in short bursts on the same buffer, since the cost
// of a message between two cores drifts more over a run than the languages differ. run.sh builds and starts it.

using System.Diagnostics;
using System.Runtime.InteropServices;
using MPI;

MPI.Environment.Run(world =>
{
    var small = Compare(world, args[0], bytes: 8, rounds: 5000);
    var large = Compare(world, args[0], bytes: 1 << 20, rounds: 20);
    if (world.Rank == 0)
    {
        Console.WriteLine(
            $"8-byte latency:  C {small.Median(t => t.C):F0} ns, C# {small.Median(t => t.CSharp):F0} ns, " +
            $"difference {small.Median(t => t.CSharp - t.C):F0} ns");
        Console.WriteLine(
            $"1 MiB bandwidth: C {large.Median(t => (1 << 20) / t.C):F2} GB/s, " +
            $"C# {large.Median(t => (1 << 20) / t.CSharp):F2} GB/s, ratio {large.Median(t => t.C / t.CSharp):P1}");
    }
});

// The first half of the bursts is dropped: it lets the JIT reach its last tier.
static unsafe Times[] Compare(Intracommunicator world, string library, int bytes, int rounds)
{
    var inC = (delegate* unmanaged<void*, int, int, int, void>)NativeLibrary.GetExport(
        NativeLibrary.Load(library), "pingpong");
    byte[] buffer = GC.AllocateArray<byte>(bytes, pinned: true);
    var times = new Times[400];
    for (int burst = 0; burst < times.Length; burst++)
    {
        long start = Stopwatch.GetTimestamp();
        fixed (byte* data = buffer)
        {
            inC(data, bytes, rounds, world.Rank);
        }
        long middle = Stopwatch.GetTimestamp();
        PingPong(world, buffer, rounds);
        double nanosecondsPerTrip = 1e9 / Stopwatch.Frequency / (2 * rounds);
        times[burst] = new(
            (middle - start) * nanosecondsPerTrip, (Stopwatch.GetTimestamp() - middle) * nanosecondsPerTrip);
    }
    return times[(times.Length / 2)..];
}

static void PingPong(Intracommunicator world, Span<byte> buffer, int rounds)
{
    for (int round = 0; round < rounds; round++)
    {
        if (world.Rank == 0)
        {
            world.Send(buffer, 1, 0);
        }
        world.Receive(1 - world.Rank, 0, buffer);
        if (world.Rank == 1)
        {
            world.Send(buffer, 0, 0);
        }
    }
}

/// <summary>The nanoseconds that one message took in a burst of each language.</summary>
internal readonly record struct Times(double C, double CSharp);

internal static class Statistics
{
    public static double Median(this Times[] bursts, Func<Times, double> figure) =>
        bursts.Select(figure).Order().ElementAt(bursts.Length / 2);
}
