using MPI;
using static Bench.Twin;

namespace Bench;

/// <summary>A small object, of which the rows on objects send a thousand.</summary>
internal sealed record Particle(int Id, double X, double Y, string Kind)
{
    /// <summary>About the doubles that have the size of <see cref="Thousand"/>.</summary>
    public const int Doubles = 4000;

    public static List<Particle> Thousand { get; } =
        [.. Enumerable.Range(0, 1000).Select(i => new Particle(i, i, -i, $"kind {i % 7}"))];
}

/// <summary>Point-to-point messages, blocking and not.</summary>
internal static class Messages
{
    private const int Batch = 64;

    /// <summary>1 MiB in 128 rows.</summary>
    public static double[][] Rows { get; } = [.. new double[Large].Chunk(Large / 128)];

    public static void Time(Table table)
    {
        table.Row("round trip: a value", C("round_trip"), _ => RoundTrip(1.0));
        table.Row("round trip: a span of 8 B", C("round_trip"), _ => RoundTrip(Received.AsSpan(0, 1)));
        table.Row("round trip: a span of 1 MiB", C("round_trip", Large), _ => RoundTrip(Received.AsSpan(0, Large)));
        table.Row("round trip: a new array of 8 B", C("probed_round_trip"), _ => RoundTripIntoNewArray(1));
        table.Row("round trip: a new array of 1 MiB", C("probed_round_trip", Large), _ => RoundTripIntoNewArray(Large));
        table.Row("no MPI: filling a new array of 1 MiB", Table.Repeat(_ => Array.Fill(Received, 0, 0, Large)), _ =>
            Array.Fill(GC.AllocateUninitializedArray<double>(Large), 0));
        table.Row("round trip: a string", C("probed_round_trip", 3), _ => RoundTrip("a string of 24 letters.."));
        table.Row("round trip: 1,000 objects", C("round_trip", Particle.Doubles), _ => RoundTrip(Particle.Thousand));
        table.Row("round trip: an array of arrays of 1 MiB", C("round_trip", Large), _ => RoundTrip<double[][]>(Rows));
        table.Row("SendReceive: a value", C("send_receive"), round => World.SendReceive(1.0, Peer, 0, out _));

        table.Row("requests: values", C("two_requests"), _ => Exchange(1.0));
        table.Row("requests: strings", C("two_requests", 3), _ => Exchange("a string of 24 letters.."));
        table.Row("requests: memory of 8 B", C("two_requests"), _ => ExchangeMemory(1));
        table.Row("requests: memory of 1 MiB", C("two_requests", Large), _ => ExchangeMemory(Large));
        table.Row("requests: WaitAll of 64", C("wait_all"), _ => StartBatch().WaitAll());
        table.Row("requests: WaitAny of 64", C("wait_any"), _ =>
        {
            for (RequestList list = StartBatch(); list.Count > 0;)
            {
                list.WaitAny();
            }
        });
    }

    private static void RoundTrip<T>(T value)
    {
        if (World.Rank == 0)
        {
            World.Send(value, Peer, 0);
        }
        value = World.Receive<T>(Peer, 0);
        if (World.Rank == 1)
        {
            World.Send(value, Peer, 0);
        }
    }

    private static void RoundTrip(Span<double> values)
    {
        if (World.Rank == 0)
        {
            World.Send<double>(values, Peer, 0);
        }
        World.Receive(Peer, 0, values);
        if (World.Rank == 1)
        {
            World.Send<double>(values, Peer, 0);
        }
    }

    private static void RoundTripIntoNewArray(int count)
    {
        if (World.Rank == 0)
        {
            World.Send<double>(Received.AsSpan(0, count), Peer, 0);
        }
        double[]? values = null;
        World.Receive(Peer, 0, ref values);
        if (World.Rank == 1)
        {
            World.Send(values, Peer, 0);
        }
    }

    private static void Exchange<T>(T value)
    {
        ReceiveRequest receive = World.ImmediateReceive<T>(Peer, 0);
        World.ImmediateSend(value, Peer, 0).Wait();
        receive.GetValue();
    }

    private static void ExchangeMemory(int count)
    {
        Request receive = World.ImmediateReceive(Peer, 0, Received.AsMemory(0, count));
        World.ImmediateSend(Sent.AsMemory(0, count), Peer, 0).Wait();
        receive.Wait();
    }

    private static RequestList StartBatch()
    {
        var list = new RequestList();
        for (int i = 0; i < Batch / 2; i++)
        {
            list.Add(World.ImmediateReceive(Peer, 0, Received.AsMemory(i, 1)));
            list.Add(World.ImmediateSend(Sent.AsMemory(0, 1), Peer, 0));
        }
        return list;
    }
}
