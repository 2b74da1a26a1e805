using MPI;
using static Bench.Twin;

namespace Bench;

/// <summary>Awaited messages and collectives, beside the blocking ones of C.</summary>
internal static class Awaits
{
    public static void Time(Table table)
    {
        table.Compare("await: round trip of 8 B", C("round_trip"), InPool(rounds => RoundTripsAsync(1, rounds)));
        table.Compare(
            "await: round trip of 1 MiB", C("round_trip", Large), InPool(rounds => RoundTripsAsync(Large, rounds)));
        table.Compare("await: round trip of requests", C("round_trip"), InPool(RoundTripsOfRequestsAsync));
        table.Compare("await: allreduce of 8 B", C("allreduce"), InPool(rounds => AllreduceAsync(1, rounds)));
        table.Compare(
            "await: allreduce of 1 MiB", C("allreduce", Large), InPool(rounds => AllreduceAsync(Large, rounds)));

        Task listener = World.ImmediateReceive<int>(Peer, tag: 1).WaitAsync();
        table.Compare(
            "await: round trip of 8 B beside an idle await", C("round_trip"),
            InPool(rounds => RoundTripsAsync(1, rounds)));
        World.Barrier();
        World.Send(0, Peer, tag: 1);
        listener.Wait();
    }

    /// <summary>Where an asynchronous program finds itself after its first await.</summary>
    public static Burst InPool(Func<int, Task> burst) => rounds => Task.Run(() => burst(rounds)).Wait();

    private static async Task RoundTripsAsync(int count, int rounds)
    {
        Memory<double> values = Received.AsMemory(0, count);
        for (int turn = World.Rank; turn < (2 * rounds) + World.Rank; turn++)
        {
            if (turn % 2 == 0)
            {
                await World.SendAsync<double>(values, Peer, 0);
            }
            else
            {
                await World.ReceiveAsync(Peer, 0, values);
            }
        }
    }

    private static async Task RoundTripsOfRequestsAsync(int rounds)
    {
        for (int turn = World.Rank; turn < (2 * rounds) + World.Rank; turn++)
        {
            await (turn % 2 == 0 ? World.ImmediateSend(1.0, Peer, 0) : World.ImmediateReceive<double>(Peer, 0));
        }
    }

    private static async Task AllreduceAsync(int count, int rounds)
    {
        for (int round = 0; round < rounds; round++)
        {
            await World.ImmediateAllreduce(Sent.AsMemory(0, count), Received.AsMemory(0, count), Operation<double>.Add);
        }
    }
}
