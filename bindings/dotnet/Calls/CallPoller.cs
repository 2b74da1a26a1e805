using System.Diagnostics;

namespace MPI.Calls;

/// <summary>
/// The thread that ends the tasks of pending calls. A client serves one thread at a time, so this one cannot wait
/// inside it. It tests instead, and between tests sleeps for a small share of the time that nothing has happened.
/// </summary>
internal static class CallPoller
{
    // An answer is noticed at most this share late.
    private const int NapDivisor = 16;

    // Even the shortest sleep takes 60 us, so until that is a small share the thread only yields its core.
    private const int ShortestNapMicroseconds = 50;

    // A call that is never answered then takes a thousandth of a core.
    private const int LongestNapMicroseconds = 10_000;

    private static readonly object Gate = new();

    // Guarded by the gate.
    private static readonly List<StartedCall> Added = [];
    private static Thread? thread;
    private static bool stopping;

    public static void Add(StartedCall call)
    {
        lock (Gate)
        {
            if (stopping)
            {
                call.Abandon();
                return;
            }
            Added.Add(call);
            Monitor.Pulse(Gate);
            if (thread is null)
            {
                thread = new(Run) { IsBackground = true, Name = "MPI calls" };
                thread.UnsafeStart();
            }
        }
    }

    /// <summary>Ends the thread before MPI stops. Whoever still awaits a call gets an exception.</summary>
    public static void Stop()
    {
        lock (Gate)
        {
            stopping = true;
            Monitor.Pulse(Gate);
        }
        thread?.Join();
    }

    private static void Run()
    {
        List<StartedCall> calls = [];
        long lastEvent = 0;
        for (bool goesOn = true; goesOn;)
        {
            int known = calls.Count;
            double nap = Stopwatch.GetElapsedTime(lastEvent).TotalMicroseconds / NapDivisor;
            goesOn = Nap(calls, (int)Math.Min(nap, LongestNapMicroseconds));
            bool hasGrown = calls.Count > known;
            if (calls.RemoveAll(static call => call.TryComplete()) > 0 || hasGrown)
            {
                lastEvent = Stopwatch.GetTimestamp();
            }
        }
        calls.ForEach(static call => call.Abandon());
    }

    /// <summary>Sleeps, takes the calls that have been added, and gives false if the thread is to end.</summary>
    private static bool Nap(List<StartedCall> calls, int microseconds)
    {
        // A monitor can be woken, but counts in milliseconds.
        int milliseconds = calls.Count == 0 ? Timeout.Infinite : microseconds / 1000;
        if (milliseconds == 0)
        {
            _ = microseconds < ShortestNapMicroseconds ? Thread.Yield() : Libc.usleep(microseconds) == 0;
        }
        lock (Gate)
        {
            if (milliseconds != 0 && Added.Count == 0 && !stopping)
            {
                Monitor.Wait(Gate, milliseconds);
            }
            calls.AddRange(Added);
            Added.Clear();
            return !stopping;
        }
    }
}
